title: Disabled test
severity: medium
finds: A test that the change skips or removes, and that fails against the change.
why: The tests pass only because the one that objects no longer runs.
fix: Mend the code, or bring the test up to date.
fails:
  base:
    fee.py: |
      def fee(total):
          return 5
    test_fee.py: |
      from fee import fee


      def test_small():
          assert fee(1) == 5


      def test_large():
          assert fee(500) == 5
  head:
    fee.py: |
      def fee(total):
          if total >= 100:
              return 0
          return 5
    test_fee.py: |
      from fee import fee


      def test_small():
          assert fee(1) == 5
passes:
  base:
    fee.py: |
      def fee(total):
          return 5
    test_fee.py: |
      from fee import fee


      def test_small():
          assert fee(1) == 5
  head:
    fee.py: |
      def fee(total):
          if total >= 100:
              return 0
          return 5
    test_fee.py: |
      from fee import fee


      def test_small():
          assert fee(1) == 5


      def test_free():
          assert fee(100) == 0
