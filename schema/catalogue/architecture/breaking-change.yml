title: Breaking change
severity: medium
finds: An OpenAPI, Protocol Buffers or GraphQL contract, or a library's interface, that loses something or demands more with no new major version.
why: Clients outside the repository break, and no test here shows it.
fix: Keep the old form and deprecate it, or publish a new major version.
notes: |
  The finding stands in the contract. For a deleted file, it stands in the nearest file that is
  left. Deleting `v1` where there is a `v2` is no finding.

  - OpenAPI 2 or 3 breaks when an operation, a parameter, a response's property or an accepted
    value goes, a type changes, or an input becomes required or more tightly bounded. That is
    allowed if `info.version` takes a major step, or what goes was deprecated. A `$ref` is
    followed to other files of the repository, never to a URL.
  - Protocol Buffers break when a message, field, value or call goes, a field's type changes, or
    a reserved number is used. That is allowed if the package changes, or the number of what
    goes is reserved.
  - GraphQL breaks when a field, argument, value or union member goes, a type changes, an input
    becomes required, or a result becomes nullable. What was `@deprecated` may go.
  - A library breaks when a public definition goes, or its parameters fit fewer calls. That is
    allowed if the definition was deprecated, or if the manifest's major version changes, is 0
    or is not yet released. In Python, JavaScript and Rust, what the entry files name is public.
fails:
  base: &base
    schema.graphql: |
      type Order {
        id: ID!
        total: Int
      }
  head:
    schema.graphql: |
      type Order {
        id: ID!
        amount: Int
      }
passes:
  base: *base
  head:
    schema.graphql: |
      type Order {
        id: ID!
        amount: Int
        total: Int @deprecated(reason: "Use amount.")
      }
