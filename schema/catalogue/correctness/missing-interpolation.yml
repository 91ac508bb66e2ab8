title: Missing interpolation
severity: medium
finds: A placeholder for a variable in a string that fills in nothing, such as one that lacks its `f`.
why: The reader sees the variable's name in place of its value.
fix: Use the kind of string that interpolates.
notes: |
  A template that is filled in later is not reported.
fails:
  head:
    app.py: |
      def greet(name):
          print('Hello, {name}')
passes:
  head:
    app.py: |
      def greet(name):
          print(f'Hello, {name}')
