title: Vulnerable dependency
severity: high
varies: As severe as the advisory; critical for a malicious package.
cwe: 1395
finds: A newly pinned version that one of the operator's advisories covers.
why: Its flaw is public, and so often is an exploit.
fix: Use a version that the advisory does not cover.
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
