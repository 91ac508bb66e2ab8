title: Vulnerable dependency
severity: high
varies: As severe as the advisory; critical for a malicious package.
cwe: 1395
finds: A newly pinned version that one of the operator's advisories covers.
why: Its flaw is public, and so often is an exploit.
fix: Use a version that the advisory does not cover.
notes: |
  The operator must set `advisories`. Only packages from a registry are matched, and an advisory
  that covered the old version too is not reported. Versions come from:

  - lock files, `gradle.lockfile` and `*.versions.toml`, where an npm alias counts as the package
    behind it;
  - exact pins in `package.json` and requirements files, overrides included;
  - `*.csproj`, `Directory.Packages.props`, `packages.config` and `packages.lock.json`, through
    the file's own properties, taking the lowest of a range;
  - `go.mod`, after `replace` and `exclude`;
  - `pom.xml`, through its own properties and not a parent's, in Maven's order of versions.

  An advisory that its database rates high or critical is high, and one that is rated low or is
  informational is low. Without a rating, a CVSS 2, 3 or 4 base score of 7.0 or more is high, and
  one under 4.0 is low. Any other is medium.
fails:
  advisory:
    id: GHSA-0000-0000-0000
    database_specific: {severity: HIGH}
    affected: [{package: {ecosystem: PyPI, name: tool}, versions: [1.4.0]}]
  head:
    requirements.txt: |
      tool==1.4.0
passes:
  advisory:
    id: GHSA-0000-0000-0000
    database_specific: {severity: HIGH}
    affected: [{package: {ecosystem: PyPI, name: tool}, versions: [1.4.0]}]
  head:
    requirements.txt: |
      tool==1.5.0
