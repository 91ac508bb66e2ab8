title: Weak test
severity: low
finds: A small mutation of a changed line, such as `>` for `>=`, that the tests run and do not notice.
why: The line counts as covered, yet a mistake in it would pass.
fix: Add an assertion that tells the line from its mutation.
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
          assert fee(500) == 0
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
