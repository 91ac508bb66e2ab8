title: Import against the layers
severity: high
finds: An import against the declared `layers`.
why: The lower layer can no longer change or be used without the upper one.
fix: Move the shared code down, or pass it in from above.
notes: |
  Declare the layers in `.bulkhead.yml`, top first: `layers: [[server], [git, vault], [base]]`.

  A folder may import from itself and from lower layers, but not from another folder of its own
  layer. The longest folder that matches a file wins, and `*` stands for any name, as in
  `packages/*/ui`. Tests and files in no layer are free. A file that already broke the rule with
  an import is not reported for that import again.
fails:
  base:
    .bulkhead.yml: |
      layers: [[web], [core]]
    web/views.py: |
      PAGE = 1
    core/prices.py: |
      RATE = 2
  head:
    core/prices.py: |
      from web.views import PAGE

      RATE = PAGE
passes:
  base:
    .bulkhead.yml: |
      layers: [[web], [core]]
    web/views.py: |
      PAGE = 1
    core/prices.py: |
      RATE = 2
  head:
    web/views.py: |
      from core.prices import RATE

      PAGE = RATE
