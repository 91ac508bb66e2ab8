rank: 1
marks: Cargo.toml
image: rust
sources: "*.rs"
manifests: Cargo.toml Cargo.lock

# `rust-version` is only the oldest that will do, and the tests' own dependencies often need more.
version:
  - {in: rust-toolchain.toml /rust-toolchain.toml, find: '^toolchain\.channel=(1\.\d+)', says: "Rust {{}}"}
  - {in: rust-toolchain /.tool-versions, find: '^(?:rust |channel *= *")?(1\.\d+)', says: "Rust {{}}"}
conda:
  - {if: version, value: "rust={{version}}"}
  - value: rust
debian: cargo rustc
system: gcc g++ libc6-dev pkgconf

registry: |
  [ -z "$REGISTRY_CARGO" ] || {
    export CARGO_HOME=~/.cache/cargo
    mkdir -p "$CARGO_HOME"
    printf '[source.crates-io]\nreplace-with = "host"\n[source.host]\nregistry = "sparse+%s/"\n' "$REGISTRY_CARGO" > "$CARGO_HOME/config.toml"
  }
environment: |
  export CARGO_HOME=~/.cache/cargo CARGO_TARGET_DIR=~/.cache/cargo-target CARGO_PROFILE_DEV_DEBUG=0 CARGO_INCREMENTAL=0 \
    CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=gcc

setup: cargo fetch --quiet --target x86_64-unknown-linux-gnu
refresh: "{{setup}} --offline"
test: cargo test --offline --workspace --no-fail-fast
declares: '^[ \t]*#\[(?:\w+::)?test\]\s*(?:#\[.*\]\s*)*(?:async )?fn (\w+)'
skips: '#\[ignore\b'
