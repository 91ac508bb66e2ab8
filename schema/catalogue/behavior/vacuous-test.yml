title: Vacuous test
severity: low
finds: New tests that come with a change to the code, and all pass without that change.
why: They would not notice if the fix were undone.
fix: Give one of them an input on which the old code goes wrong.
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
    test_fee.py: |
      from fee import fee


      def test_small():
          assert fee(1) == 5


      def test_free():
          assert fee(99) == 5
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
