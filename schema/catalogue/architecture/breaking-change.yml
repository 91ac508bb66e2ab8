title: Breaking change
severity: medium
finds: An OpenAPI, Protocol Buffers or GraphQL contract, or a library's interface, that loses something or demands more with no new major version.
why: Clients outside the repository break, and no test here shows it.
fix: Keep the old form and deprecate it, or publish a new major version.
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
