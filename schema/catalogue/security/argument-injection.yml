title: Argument injection
severity: high
cwe: 88
finds: Untrusted data that starts an argument of a program such as git, ssh, tar or curl, with no `--` before it.
why: It can be an option, and those programs have options that run commands or write files.
fix: Put `--` before it, or refuse a value that starts with `-`.
flow:
  markers: ["^-"]
  message: where a value that starts with `-` is read as an option.
  safeguards:
    settings: [--end-of-options, --]
    beside: [git, exec, command, cmd, subprocess, spawn, popen]
    attacks: [argument-injection, option-injection, flag-injection]
fails:
  head:
    app.py: |
      import subprocess
      from flask import request


      def clone():
          subprocess.run(["git", "clone", request.args["url"]])
passes:
  head:
    app.py: |
      import subprocess
      from flask import request


      def clone():
          subprocess.run(["git", "clone", "--", request.args["url"]])
