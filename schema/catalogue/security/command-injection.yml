title: Command injection
severity: critical
varies: At most medium for a command's arguments or environment. A public function's parameter is medium inside a longer string, and low when passed on whole.
cwe: 78
finds: Untrusted data that reaches a shell, or names the program to run.
why: The sender can run any command on the server.
fix: Run a fixed program with a list of arguments and no shell, or quote the value for the shell.
notes: |
  Quoting protects data, and so does refusing every separator. Refusing only `;` does not.
flow:
  from: {request: critical, archive: high, local: medium, parameter: medium}
  markers: ['''', ;, $, '`']
  message: where it can run other commands.
  safeguards:
    of: [shell, command, cmd]
    names: [escapeshellarg, escapeshellcmd, shellescape, shell-quote, shellquote, shell-escape]
    attacks: [command-injection, shell-injection]
fails:
  head:
    app.py: |
      import subprocess
      from flask import request


      def view():
          subprocess.run("host " + request.args["name"], shell=True)
passes:
  head:
    app.py: |
      import subprocess
      from flask import request


      def view():
          subprocess.run(["host", "--", request.args["name"]])
