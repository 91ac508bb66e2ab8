title: What a function's name suggests, in any language

# These apply to libraries, and to the repository's own functions only where they loop over their input.
sanitisers:
  - call: ["*{encode,escape,sanitize,strip}*{html,xml,script}*", "*html*{encode,escape}*", "*strip*tags*", "*purify*", "*purify*.sanitize"]
    for: xss
  - {call: ["*{escape,quote,sanitize}*{shell,arg,cmd}*", "*shell*{escape,quote}*"], for: command-injection}
  - {call: ["*{escape,quote,sanitize}*{sql,ident}*", "*sql*{escape,quote}*"], for: sql-injection}
  - {call: ["*{sanitize,secure}*{file,path}*"], for: [path-traversal, archive-extraction]}
  - {call: ["*escape*regex*", "*regex*escape*"], for: [code-injection]}
  - call: ["*escape*", "*sanitize*", "*sanitise*", "*slugify*"]

guards:
  - call: ["is*valid*", "is*safe*", "is*allowed*", "is*trusted*", "is*whitelisted*", "is*local*url*", "is*within*", "is*inside*",
           "is*subpath*", "valid_*", "safe_*?", "allowed_*"]
    argument: [0]
  - call: ["validate*", "assert*valid*", "ensure*safe*", "ensure*valid*", "check*safe*", "check*valid*"]
    test: returns
    argument: [0]

propagators:
  - call: ["*unescape*", "*urldecode*"]
    does: decode
  - call: "*.{split,rsplit,splitlines,partition,slice,substring,substr,removeprefix,removesuffix,group}"
    does: part
    argument: receiver

examples:
  - path: example.py
    failing: |
      import os
      from flask import request
      from vendor import unescape_text
      os.system("ls " + unescape_text(request.args["d"]))  # finding: command-injection
    passing: |
      import os
      from flask import request
      from vendor import is_valid_folder, sanitize_name
      os.system("ls " + sanitize_name(request.args["d"]))
      if is_valid_folder(request.args["e"]):
          os.system("ls " + request.args["e"])
