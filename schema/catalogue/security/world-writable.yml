title: File that anyone may write
severity: medium
cwe: 732
finds: A file whose mode is set to 777 or 666.
why: Any account on the machine can replace its contents.
fix: Give write access only to the owner, or to a group.
flow:
  from: {}
  only_in_production: true
  message: lets every account on the machine change the file.
fails:
  head:
    app.py: |
      import os

      os.chmod("/srv/app/run.sh", 0o777)
passes:
  head:
    app.py: |
      import os

      os.chmod("/srv/app/run.sh", 0o755)
