title: Committed secret
severity: high
varies: Medium or low where the value is less certainly a live key.
cwe: 798
finds: A credential that any commit of the change adds, in any text file.
why: Everyone who can read the repository, now or later, can use it.
fix: Revoke it, and read its replacement from the environment or a secret store.
notes: |
  A secret that was added and then removed has still leaked, so its finding names the commit. A
  value that the base's changed files already held is not reported, and a repeat within one file
  is low. The value is never shown, and no key is tried against its provider.

  - A provider's format is high, even in tests, examples and docs. Google's API keys and
    short-lived tokens are medium.
  - A PEM, OpenSSH or PGP private key with a body is high, also inside a string. It is low if it
    is encrypted, or in tests, examples or docs.
  - A password in a URL is high for a real host, and medium for a local one if it looks random. In
    tests, examples and docs it is medium, if it looks random and the host is real.

  The rest are quiet in tests, examples, docs and minified build output:

  - Signed JSON Web Tokens, webhook signing secrets and temporary AWS key ids are medium.
  - A random-looking value for a name that ends in `password`, `secret`, `token`, `api_key` or the
    like is medium. It may be in an assignment, a connection string, a URL's query, a flag, XML,
    escaped JSON, or a `name` and `value` pair.
  - So is one in a password's place, as in `curl -u`, `mysql -p` or `login(user, ...)`.
  - A GitHub or npm token whose checksum is wrong is low. GitLab's and Grafana's checksums are not
    verified.

  These are never reported:

  - values that say `example`, `test`, `your`, `changeme` or the like, or are mostly repeats and
    sequences, unless their checksum is valid;
  - templates, paths, URLs, password hashes and `vault:` references;
  - assigned values under 16 characters (10 for a password), or made mostly of pronounceable words;
  - names that say `public`, `csrf`, `page`, `hash` and the like.

  So `Summer2024` is left to `hardcoded-password`. No secret is found that is encoded, split in
  two, or in a binary file or a commit message.

  The formats cover GitHub, GitLab, npm, PyPI, RubyGems, Docker Hub, AWS, Google, Azure, Alibaba,
  DigitalOcean, Vault, Pulumi, Doppler, Databricks, PlanetScale, Supabase, Tailscale, age, Slack,
  Discord, Telegram, Stripe, Square, Shopify, SendGrid, Brevo, Anthropic, OpenAI, OpenRouter,
  Hugging Face, Groq, Atlassian, Linear, Postman, Grafana, New Relic, Sentry and SonarQube.
fails:
  head:
    db.py: |
      import os

      URL = "postgres://shop:Tr7kq2Zp9w@db.shop-prod.net/shop"
passes:
  head:
    db.py: |
      import os

      URL = os.environ["DATABASE_URL"]
