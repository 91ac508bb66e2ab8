title: Import of private code
severity: medium
varies: High in Go; low for a third party's.
finds: An import of another package's `_names`, `internal/` folder or unexported files.
why: Its owners change it without notice.
fix: Use the package's public interface, or make this part of it.
fails:
  base:
    billing/__init__.py: |
      from ._rates import RATE
    billing/_rates.py: |
      RATE = 2
    shop/__init__.py: ""
  head:
    shop/app.py: |
      from billing._rates import RATE

      print(RATE)
passes:
  base:
    billing/__init__.py: |
      from ._rates import RATE
    billing/_rates.py: |
      RATE = 2
    shop/__init__.py: ""
  head:
    shop/app.py: |
      from billing import RATE

      print(RATE)
