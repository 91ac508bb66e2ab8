title: The JavaScript language and the browser
languages: [javascript, typescript]

sources:
  - {value: ["location.{hash,search}", "document.{URL,documentURI}", window.name], text: true, for: [ssrf, redos]}
  - {value: [location.href, document.referrer], text: true, for: [ssrf, open-redirect, redos]}
  - {value: "snapshot.{queryParams,params,fragment}", text: true, for: [ssrf, redos]}
  - {value: ["*.useSearchParams", "{useRoute,useRouter,$route}.query"], text: true, for: [ssrf, redos]}
  - {call: Math.random, origin: random}
  - {value: MessageEvent.data, not_mentions: [origin, source, WebSocket, Worker, EventSource], mentions: [window, document], text: true, for: [ssrf, redos]}

sinks:
  - {flaw: code-injection, call: JSON.parse, role: safe-way}
  - {flaw: xss, assign: "*.{textContent,innerText}", role: safe-way}
  - {flaw: xss, call: ["{$,jQuery}.text", "*.createTextNode"], role: safe-way}
  - {flaw: xss, assign: return, shape: markup, role: watched}
  - {flaw: code-injection, call: [eval, "{window,global,globalThis}.eval"]}
  - {flaw: code-injection, call: Function, argument: last}
  - {flaw: code-injection, call: [setTimeout, setInterval], shape: built}
  - {flaw: xss, assign: "*.{innerHTML,outerHTML,__html}"}
  - {flaw: xss, call: ["document.{write,writeln}", "*.{bypassSecurityTrustHtml,createContextualFragment}", "{$,jQuery}.html"]}
  - {flaw: xss, call: "*.insertAdjacentHTML", argument: 1}
  - {flaw: open-redirect, assign: [location.href, "{window,document}.location"]}
  - {flaw: open-redirect, call: "location.{assign,replace}"}
  - {flaw: prototype-pollution, assign: "[][]"}
  - {flaw: xss, call: "{$,jQuery}.{append,prepend,before,after,replaceWith}", shape: html}
  - {flaw: xss, call: [$, jQuery], shape: markup}
  - {flaw: xss, assign: "*.srcdoc"}
  - {flaw: xss, call: "*.setAttribute", when: {is: ["on*", srcdoc]}, argument: 1}
  - {flaw: xss, call: ["*.bypassSecurityTrust{Script,Url,ResourceUrl}", "*.setHTMLUnsafe", $sce.trustAsHtml]}
  - {flaw: open-redirect, call: window.open}

sanitisers:
  - {call: Segments.pop, argument: receiver, without: [/]}
  - {call: "crypto.{randomBytes,randomInt}", for: weak-random}
  - call: [parseInt, parseFloat, Number, Boolean, BigInt, Date, isNaN, "Number.{parseInt,parseFloat}", "Math.{floor,round,ceil,abs,min,max,trunc}",
           "*.{toFixed,toISOString,getTime,includes,indexOf,startsWith,endsWith}"]
  - value: "*.length"
  - {call: encodeURIComponent, for: [xss, ssrf, open-redirect, path-traversal, template-injection, prototype-pollution]}
  - {call: [encodeURI], for: xss}
  - {call: JSON.stringify, for: [xss, code-injection, nosql-injection]}
  - {call: [String, "*.toString"], for: nosql-injection}
  # A server's answer is other data than what was sent to it.
  - {call: fetch, when: {argument: body}}

guards:
  - {call: ["Number.{isInteger,isFinite,isSafeInteger}", isFinite]}
  - {call: [isNaN, Number.isNaN], test: fails}
  - {call: "*.{includes,has,hasOwnProperty}", test: contains, argument: receiver, other: 0}
  - {call: [Object.hasOwn, hasOwnProperty.call], test: contains, argument: 0, other: 1}
  - {call: "*.indexOf", test: position, argument: receiver, other: 0}
  - {call: "*.startsWith", test: prefix, argument: receiver, other: 0}
  - {call: "*.endsWith", test: suffix, argument: receiver, other: 0}
  - {call: "*.{test,exec}", test: pattern, argument: 0, other: receiver}
  - {call: "*.match", test: pattern, argument: receiver, other: 0}

parts:
  - {value: "*.{host,hostname,origin}", for: [ssrf, open-redirect]}

propagators:
  - {value: "RegExp.{$*,lastMatch,lastParen}", does: last-match}
  - {call: "*.exec", does: capture, argument: 0, other: receiver}
  - {call: "*.{match,matchAll}", does: capture, argument: receiver, other: 0}
  - {call: [typeof, String, encodeURI, btoa, JSON.stringify, "Object.{values,entries,fromEntries,groupBy}", Array.from, Promise.all, structuredClone]}
  - {call: ["Promise.resolve", "Object.freeze", RegExp], does: same, argument: 0}
  - {call: "*.{trim,trimStart,trimEnd,toLowerCase,toUpperCase,toString,normalize,flat,sort,reverse}", argument: receiver}
  - {call: [decodeURIComponent, decodeURI, atob, JSON.parse], does: decode}
  - {call: [keys, Object.keys, Object.getOwnPropertyNames], does: keys, argument: 0}
  - {call: "*.replace", does: replace, argument: receiver, other: 0, once: true}
  - {call: "*.replaceAll", does: replace, argument: receiver, other: 0}
  - {call: "*.concat", when: {argument: receiver, is: "<list>"}, does: merge}
  - {call: "*.concat", does: concat}
  - {call: "*.join", when: {argument: receiver, is: "<list>"}, does: join, argument: receiver, other: 0}
  - {call: [Set], does: list, argument: 0}
  - {call: [Map], does: map, argument: 0}
  - {call: "*.{push,add}", does: append, argument: [receiver, all], to: receiver}
  - {call: "*.unshift", does: merge, argument: [receiver, all], to: receiver}
  - {call: Map.set, does: put, argument: [receiver, all], to: receiver}
  - {call: "*.{get,at,charAt}", does: get, argument: [receiver, 0]}
  - {call: "*.{pop,shift}", does: remove, argument: receiver}
  - {call: Object.assign, does: merge, argument: all, to: [0, result]}
  - {call: "*.forEach", does: each, argument: receiver}
  - {call: "*.{map,flatMap}", does: transform, argument: receiver, other: 0}
  - {call: "*.{split,match,slice,substring,substr}", unless: {argument: receiver, is: "<list>"}, does: part, argument: receiver}
  - {call: "*.reduce", does: fold, argument: receiver}
  - {call: "*.every", does: all, argument: receiver}
  - {call: "*.some", does: any, argument: receiver}
  - {call: "*.filter", does: filter, argument: receiver}
  - {call: [Promise, "*.then"], does: promise, argument: receiver}
  - {call: [vue.computed, react.useMemo], does: fold, argument: 0}
  - {call: "*.find", when: {is: <function>}, does: find, argument: receiver}

opaque:
  - call: [html, "*.{html,t}", t, $t]

plain:
  - value: [boolean]

handlers:
  # Any page can send a message to a window whose listener does not ask where it came from.
  - {call: [window.addEventListener, addEventListener], when: {is: message}, not_mentions: [origin, source, acquireVsCodeApi], parameters: [MessageEvent]}

unsafe:
  - flaw: xss
    call: "{$,jQuery,parent,find}.{append,prepend,html}"
    assign: "*.innerHTML"
    when: [{is: "*<*>*"}, {holds: [err, err.message, error.message, e.message]}]
    severity: medium
    message: puts an error's text, which often quotes the input, in the page as HTML.
  - {flaw: xss, assign: "*.{innerHTML,__html}", when: {is: [marked, marked.parse, makeHtml]}, not_mentions: [DOMPurify, sanitize, sanitizeHtml, xss, renderer], severity: medium,
     message: "puts rendered Markdown, which may hold any HTML, in the page.", fix: Sanitise the rendered HTML.}
  - {flaw: xss, call: "*.bypassSecurityTrustHtml", when: [{is: "*<*>*"}, {is: "<variable>"}], not_near: [escape, escaped, sanitize, sanitized, purify, encode], severity: medium,
     message: marks markup as safe that has a value built into it unescaped., fix: "Bind the value in the template, which escapes it."}

examples:
  - failing: |
      const name = new URLSearchParams(location.search).get('name');
      box.innerHTML = `<b>${name}</b>`; // finding: xss
      eval(location.hash.slice(1)); // finding: code-injection
      location.assign(location.origin + location.pathname + location.search);
      location.assign(location.hash.slice(1) + location.pathname); // finding: open-redirect
      const token = Math.random().toString(36); // finding: weak-random
      function merge(target, source) {
        for (const key in source) {
          if (typeof source[key] === 'object') merge(target[key], source[key]);
          else target[key] = source[key]; // finding: prototype-pollution
        }
      }
      app.post('/settings', (req, res) => merge(settings, req.body));
    passing: |
      const name = new URLSearchParams(location.search).get('name');
      box.textContent = name;
      const token = require('node:crypto').randomBytes(24 + Math.random() * 8).toString('hex');
      box.innerHTML = name.replace(/[<>&]/g, '');
      function merge(target, source) {
        for (const key in source) {
          if (key === '__proto__' || key === 'constructor') continue;
          if (typeof source[key] === 'object') merge(target[key], source[key]);
          else target[key] = source[key];
        }
      }
      app.post('/settings', (req, res) => merge(settings, req.body));
  - path: index.html
    failing: |
      <a title="<!--"></a><script src="library.js"></script>
      <script>// first</script><script type="">eval(location.hash)</script> finding: code-injection
      <SCRIPT type="module">
        document.body.innerHTML = location.hash.slice(1); // finding: xss
      </SCRIPT>
    passing: |
      <p>Never write eval(location.hash).</p>
      <script type="text/plain">eval(location.hash)</script>
      <script>document.body.textContent = location.hash</script>
  - path: Notice.vue
    failing: |
      <template><p ref="notice"></p></template>
      <script setup lang="ts">
      import { useRoute } from 'vue-router';
      const text: string = useRoute().query.text;
      notice.value.innerHTML = text; // finding: xss
      </script>
