title: Templates, in any language

# A template prints by assigning to these names; see agents/lang/template/template.h.
sinks:
  - {flaw: xss, call: __output, fix: "Let the template escape the value, or sanitise it if it must hold markup."}
  - flaw: xss
    call: __escaped
    fix: Escaping for HTML is not enough here. Put an attribute in quotes, check a link's scheme, and give a script its data as JSON.
  - {flaw: sql-injection, call: __statement, fix: "Bind the value with `#{...}`, or choose it from a fixed list."}
  - {flaw: xss, call: link_to, argument: 1, shape: link, unless: {argument: 1, is: [merge, permit, "<object>"]},
     fix: Check that the address is a path or starts with `https:`.}
  - {flaw: xss, assign: "*.href", shape: link, files: ["*.jsx", "*.tsx"], fix: Check that the address is a path or starts with `https:`.}

sources:
  - {value: "?.{param,paramValues,header,cookie}", text: true, files: ["*.jsp", "*.jspf", "*.tag"]}
  - {value: "?.param", text: true, mentions: [th], files: "*.html"}
  - {value: "app.request.{query,request,cookies,headers,get}", text: true, files: "*.twig"}
  - {call: old, text: true, files: "*.blade.php"}
  - {value: ["{$route,route,useRoute}.{query,params,hash}", "{$page,page}.{params,url.searchParams,url.hash}"], text: true, files: ["*.vue", "*.svelte"]}

sanitisers:
  - {call: __escape, for: xss}
  # These make text fit for a script.
  - {call: [json.dumps, json_encode, json.Marshal, Json.Serialize, JsonSerializer.Serialize, "*.to_json", j, "*{escape,encode}*{js,javascript,ecmascript}*", "*js*escape*", "*.forJavaScript*"],
     for: [xss, code-injection]}

propagators:
  - does: render
    call: ["*render*", include, "*.{ExecuteTemplate,HTML,Success,TemplateResponse,display,view,getRequestDispatcher,setViewName}",
           TemplateResponse, view, View.make, ModelAndView, erb, "*.layout.*"]
  - does: expose
    call: "*.{addAttribute,addObject,setAttribute,assign,with,Set}"

unsafe:
  # With no source in sight, such a field still holds what a user typed.
  - flaw: xss
    call: ["*.bypassSecurityTrustHtml", "*.{mark_safe,Markup}", template.HTML]
    assign: ["*.__html"]
    when: {holds: ["*.username", "*.userName", "*.Username", "*.first_name", "*.firstName", "*.last_name", "*.lastName", "*.nickname", "*.email", "*.Email",
                   "*.bio", "*.Bio", "*.comment", "*.Comment"]}
    severity: medium
    message: marks what a user typed as safe HTML.

examples:
  - path: app.py
    files:
      templates/hello.html: |
        <h1>{{ name }}</h1> <a href="/search?q={{ name }}" title="{{ name }}">
        {{ name|safe }} {# finding: xss #}
        <a href="{{ name }}"> {# finding: xss #}
    failing: |
      from flask import render_template, request
      render_template("hello.html", name=request.args["name"])
