title: Dependency on a URL
severity: medium
varies: High without TLS. Low if pinned to a commit, or in development requirements.
cwe: 829
finds: A dependency that comes from a git repository or a URL.
why: Its content can change with no change here, and no advisory covers it.
fix: Use a release from the registry, or pin a full commit id or a hash, over HTTPS.
notes: |
  It reads `package.json`, requirements files, `pyproject.toml`, `setup.py`, `Pipfile`,
  `Cargo.toml` and `Gemfile`.
fails:
  head:
    requirements.txt: |
      tool @ git+https://git.shop.example/tool.git@main
passes:
  head:
    requirements.txt: |
      tool==1.4.0
      other @ https://other.dev/other.whl \
          --hash=sha256:4afe8287e042d03443f7aafff8acb4d83c3b370d5a693e52d4abbd541bb45c16
