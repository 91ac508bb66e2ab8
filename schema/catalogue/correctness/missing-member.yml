title: Missing attribute, method or export
severity: high
varies: Medium when the line only reads or sets an empty value, or when the evidence is the spelling alone. Low in tests, where a mock may have it.
overlaps: architecture/stale-caller
finds: An attribute, method or export that its class, module or type does not have.
why: The line fails when it runs, or reads or sets a value that nothing else knows.
fix: Use the member's real name, or define it.
notes: |
  It checks the project's own classes and modules, and the types of literals. A type may come from a
  comment or a collection, or be the one class that has all else that is asked of the object. It
  keeps quiet on unknown bases, mixins, `method_missing`, `type: ignore`, and members that a subclass
  or another file adds. Where no library makes the object, a member that nothing defines is still
  reported. On any other object, only a misspelling that no other file has is. It also finds a
  callback that loses its `this`.
fails:
  head:
    cart.py: |
      class Cart:
          def __init__(self):
              self.items = []

          def size(self):
              return len(self.item)
passes:
  head:
    cart.py: |
      class Cart:
          def __init__(self):
              self.items = []

          def size(self):
              return len(self.items)
