title: New host in a lock file
severity: high
varies: Medium for GitHub.
cwe: 829
finds: A lock file that fetches over HTTP, or from a new host that is neither a public registry nor named in the target branch's settings.
why: Few people read a lock file's diff, and it decides what is installed.
fix: Generate the lock file again against the usual registry, unless this host is intended.
notes: |
  It reads the lock files of npm, Yarn, pnpm, Poetry, uv, PDM, Pipenv, Cargo, Bundler and Composer,
  and `pylock.toml`. To allow a host, name it in the target branch's `.npmrc` or the like.
fails:
  base:
    package-lock.json: |
      {"lockfileVersion": 3, "packages": {"node_modules/tool": {
        "version": "1.0.0",
        "resolved": "https://registry.npmjs.org/tool/-/tool-1.0.0.tgz"}}}
  head:
    package-lock.json: |
      {"lockfileVersion": 3, "packages": {"node_modules/tool": {
        "version": "1.1.0",
        "resolved": "https://mirror.elsewhere.example/tool/-/tool-1.1.0.tgz"}}}
passes:
  base:
    package-lock.json: |
      {"lockfileVersion": 3, "packages": {"node_modules/tool": {
        "version": "1.0.0",
        "resolved": "https://registry.npmjs.org/tool/-/tool-1.0.0.tgz"}}}
  head:
    package-lock.json: |
      {"lockfileVersion": 3, "packages": {"node_modules/tool": {
        "version": "1.1.0",
        "resolved": "https://registry.npmjs.org/tool/-/tool-1.1.0.tgz"}}}
