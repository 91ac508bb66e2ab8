title: Swapped arguments
severity: medium
varies: Low when an argument passes over an optional parameter with a like name.
finds: An argument that stands in another parameter's place, going by their names, or a constant where a library expects the text to examine.
why: The call runs, and does the wrong thing.
fix: Put the arguments in the order of the parameters.
notes: |
  Recursion is not reported, nor a reply, nor a function that tries both orders.
fails:
  head:
    app.py: |
      def send(address, subject):
          print(address, subject)


      def greet(address, subject):
          send(subject, address)
passes:
  head:
    app.py: |
      def send(address, subject):
          print(address, subject)


      def greet(address, subject):
          send(address, subject)
