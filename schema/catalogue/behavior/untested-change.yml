title: Untested change
severity: low
finds: Changed lines of a function that no test runs, by the ecosystem's own coverage tool.
why: The tests would pass whatever those lines did.
fix: Add a test that reaches them.
fails:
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
