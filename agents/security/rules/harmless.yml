title: When checked data can do no harm, in any language

# A check or a replacement shows that data lacks some text. What it must lack depends on where it is put.
# `^` stands for the start of the data, and `x` for a letter.
harmless:
  - {for: &quoted [sql-injection, xpath-injection, code-injection], in: single-quotes, without: ["'"]}
  - {for: [sql-injection, xpath-injection], in: double-quotes, without: ['"']}
  - {for: code-injection, in: double-quotes, without: ['"', "{"]}
  # Data that starts with a quote counts as lacking "unquoted". With no other inside, it is one literal.
  - {for: code-injection, outside: [single-quotes, double-quotes], without: ["'", unquoted]}
  - {for: *quoted, without: ["'", '"', "(", "x x"]}
  - {for: *quoted, without: ["'", '"', "[", x]}

  - {for: command-injection, in: single-quotes, without: ["'"]}
  - {for: command-injection, in: double-quotes, without: ['"', "$", "`"]}
  - {for: command-injection, without: [";", "&", "|", "$", "`", "<", ">", "\n"]}

  - {for: ldap-injection, without: [")", "*"]}

  - {for: &paths [path-traversal, archive-extraction], without: ["/"]}
  - {for: *paths, without: ["/../", "^../", "^/"]}
  - {for: *paths, in: tail, without: ["/../", "^../"]}

  - {for: xss, outside: [tag, script], without: ["<"]}
  - {for: xss, in: [tag, single-quotes], outside: link, without: ["'"]}
  - {for: xss, in: [tag, double-quotes], outside: link, without: ['"']}
  - {for: xss, in: [link, single-quotes], without: ["'", "^javascript:"]}
  - {for: xss, in: [link, double-quotes], without: ['"', "^javascript:"]}
  - {for: xss, in: [script, single-quotes], without: ["<", "'"]}
  - {for: xss, in: [script, double-quotes], without: ["<", '"']}
  - {for: xss, outside: link, without: ["<", ">", "'", '"', "(", "x x"]}
  - {for: xss, without: ["<", ">", "'", '"', "(", "x x", "^javascript:"]}

  - {for: [ssrf, open-redirect], without: ["//", "x.x", "@"]}
  - {for: open-redirect, in: tail, without: ["^/", "^\\"]}
  - {for: [ssrf, open-redirect], outside: tail, without: ["^//", "^https://", "^ftp://"]}

examples:
  - path: example.py
    failing: |
      import os
      from flask import request
      name = request.args["name"].replace("'", "")
      os.system("ls " + name)  # finding: command-injection
    passing: |
      import os
      from flask import request
      name = request.args["name"].replace("'", "")
      os.system("ls '" + name + "'")
