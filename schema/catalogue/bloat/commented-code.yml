title: Commented-out code
severity: low
finds: Three or more lines of new comments that parse as code.
why: Readers cannot tell whether it is meant to come back.
fix: Delete it; git keeps the history.
fails:
  head:
    app.py: |
      # total = add(1, 2)
      # total = total * rate(3)
      # print(total)
      print(3)
passes:
  head:
    app.py: |
      # The sum is fixed by the price list.
      print(3)
