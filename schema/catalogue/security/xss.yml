title: Cross-site scripting
severity: high
cwe: 79
finds: Untrusted data that reaches a page as HTML.
why: The sender's script runs in other users' browsers, with their sessions.
fix: Escape the value for HTML, render it through a template that escapes, or send it as JSON or plain text.
notes: |
  A handler's values are followed into the template that it renders, and on into those that it
  includes. That holds when only the template changes. The finding stands in the template, where
  one of these prints the value unescaped:

  - Jinja, Django and Nunjucks (`.html`, `.jinja`, `.j2`, `.njk`): `safe`, `autoescape false`
  - Twig: `raw`
  - Handlebars (`.hbs`, `.mustache`): `{{{ }}}`
  - EJS: `<%- %>`
  - ERB: `raw`, `html_safe`, `<%== %>`; outside Rails, every tag
  - Go (`.tmpl`, `.gohtml`, `.html`): functions named as `safeHTML` is
  - JSP (`.jsp`, `.tag`): `${}`, `<%= %>`, `escapeXml="false"`
  - Razor (`.cshtml`, `.razor`): `Html.Raw`, `HtmlString`, `MarkupString`
  - Thymeleaf (`.html`): `th:utext`, `[( )]`
  - Blade and PHP (`.php`, `.phtml`): `{!! !!}`, `echo`
  - Vue, Svelte and JSX: `v-html`, `{@html}`, `dangerouslySetInnerHTML`

  Escaping protects data in text or a quoted attribute. It does not in an attribute without
  quotes, at the start of a link, in an event handler, or in a script outside quotes. Removing
  only `<` and `>` does not protect an attribute.

  With no source in sight, printing a value unescaped is medium if it was escaped before the
  change, is escaped elsewhere in the template, is an attribute's value, or is a field such as
  `username`. So is a field such as `name` that code builds into HTML or takes for HTML, and
  Markdown or a form's field that is printed with no sanitiser. So is a text field that the nearest
  files escape more than twice as often as they do not.

  A template's name must be constant text. In Jinja and its like, every branch counts as taken,
  and data is not followed through a project's own filters. Go's `text/template` is taken to
  escape as `html/template` does. Other engines, such as FreeMarker, Haml and Pug, are listed as
  not read, and so is a template with a tag that is not closed. Of those engines, only a line that
  loses its escape is reported.
flow:
  markers: [<]
  message: where a browser reads it as HTML.
  safeguards:
    names: [xss, purify, purifier, dompurify, sanitize-html, html-sanitizer, sanitize-svg, bleach, kses, sanitize-url,
      sanitize-href, clean-html, html-clean, sanitize-link, sanitize-markdown, sanitize-uri, sanitize-css, safe-href,
      safe-link, antisamy, filter-protocols, unsafe-html, valid-uri-scheme, valid-scheme, allowed-scheme, safe-scheme,
      valid-protocol, allowed-protocol, safe-protocol]
    texts: ["javascript:", image/svg+xml, javascript, "vbscript:", "<script", "&lt;", "&quot;", "&#39;"]
    attacks: [xss, cross-site-scripting, html-injection, script-injection]
    tests: [match, test, starts-with, start-with, startswith, has-prefix, in, includes, include, contains]
    values: [scheme, protocol, href]
    beside: [href, link, html, src]
    entries: [svg, .svg, image/svg+xml, text/html, application/xhtml+xml, script, iframe, javascript, "javascript:",
      vbscript, onerror, onload, onclick, srcdoc, foreignObject]
    settings: [Content-Security-Policy, nosniff, FILTER_SANITIZE_SPECIAL_CHARS, FILTER_SANITIZE_FULL_SPECIAL_CHARS,
      JSON_HEX_TAG, Content-Disposition, escape=true, escapehtml=true, htmlescape=true, sanitize=true,
      sanitizehtml=true, safemode=true, filterhtml=true, safelinksonly=true, asattachment=true, html=false,
      allowhtml=false, enablehtml=false, unsafehtml=false, allowdangeroushtml=false, allowunsafelinks=false,
      dangerouslyusehtmlstring=false]
fails:
  head:
    hello.php: |
      <?php
      echo "Hello " . $_GET["name"];
passes:
  head:
    hello.php: |
      <?php
      echo "Hello " . htmlspecialchars($_GET["name"]);
