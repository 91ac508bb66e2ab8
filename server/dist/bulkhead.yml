# Bulkhead's settings. `bulkhead init` writes such a file for you, `bulkhead config check` validates
# it, and `bulkhead config schema` describes every key. What is commented out is optional.

# Webhooks arrive at /webhooks/NAME. Put a proxy that ends TLS in front, or set `tls`.
listen: 127.0.0.1:8080
# tls: {certificate: /etc/bulkhead/chain.pem, key: "vault:tls-key"}

# The console, the API and /metrics.
admin: {listen: "127.0.0.1:8081", token: "vault:admin"}

data_dir: /var/lib/bulkhead

# Secrets are never written here. Store each with `bulkhead secret set NAME --config FILE`.
vault: {key_file: /etc/bulkhead/vault.key}

sandbox:
  backend: auto             # Firecracker if it is installed, else QEMU
  allow_emulation: false    # true runs without KVM, and without a hardware boundary
  lifecycle: ephemeral      # pause keeps each VM, encrypted, for the next push

forges:
  - name: main
    kind: gitea             # github, gitlab or gitea
    url: https://git.example.org
    token: vault:main-token # a GitHub App has app_id and private_key instead
    webhook_secret: vault:main-hook

# A language model for the agents to consult; see model.md.
# model: {protocol: anthropic, url: "https://api.anthropic.com/v1", name: MODEL, key: "vault:model"}

# What every repository starts from, and which of it they cannot change.
# defaults:
#   shadow: true            # review, but post nothing
#   gate: {enabled: true, severity: high}
# locked: [gate]
