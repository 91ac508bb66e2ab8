title: Unused dependency
severity: medium
varies: Low where a use could be hidden.
finds: A dependency that is added and never used, or whose last import was removed.
why: It is still installed, updated and trusted.
fix: Remove it from the manifest.
notes: |
  A dependency is used if code or a notebook imports it, or if a script, a settings file or a
  string names it. Type packages, plugins, servers, database drivers and common tools always count
  as used. So do peer, optional and indirect dependencies, and the pins of a compiled or frozen
  list.

  A development dependency is reported only when its last import goes. A new one in Java, C#,
  Ruby or PHP is low, since their frameworks load code that nothing names.

  It reads `pyproject.toml`, `setup.py`, `setup.cfg`, `Pipfile`, `requirements*.txt`,
  `package.json`, `go.mod`, `Cargo.toml`, `pom.xml`, `build.gradle`, `build.gradle.kts`,
  `gradle/libs.versions.toml`, `*.csproj`, `Gemfile`, `*.gemspec` and `composer.json`.
fails:
  base:
    package.json: |
      {"name": "shop", "dependencies": {"left-pad": "1.3.0"}}
    index.js: |
      console.log(require("left-pad")("a", 2));
  head:
    index.js: |
      console.log("a".padStart(2));
passes:
  base:
    package.json: |
      {"name": "shop", "dependencies": {"left-pad": "1.3.0"}}
    index.js: |
      console.log(require("left-pad")("a", 2));
  head:
    index.js: |
      console.log("a".padStart(2));
    package.json: |
      {"name": "shop"}
