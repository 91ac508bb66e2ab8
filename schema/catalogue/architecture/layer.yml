title: Import against the layers
severity: high
finds: An import against the declared `layers`.
why: The lower layer can no longer change or be used without the upper one.
fix: Move the shared code down, or pass it in from above.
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
