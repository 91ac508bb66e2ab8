title: Install script
severity: medium
varies: High if it fetches or decodes something.
cwe: 829
finds: A new or changed script that runs when the package is installed, other than routine ones such as `husky`.
why: It runs on the machine of everyone who installs the package.
fix: Move it to a script that people run on purpose.
notes: |
  It covers npm's `preinstall`, `install` and `postinstall`. `prepare` and Composer's install
  scripts are reported only if they fetch or decode something.
fails:
  head:
    package.json: |
      {"scripts": {"postinstall": "node setup.js"}}
passes:
  head:
    package.json: |
      {"scripts": {"setup": "node setup.js"}}
