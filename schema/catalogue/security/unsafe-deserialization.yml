title: Unsafe deserialisation
severity: critical
cwe: 502
finds: Request data that reaches a loader that builds objects.
why: Building an object of the sender's choice runs code of the sender's choice.
fix: Use a format that holds only data, such as JSON, or the library's safe loader.
flow:
  message: which can build any object and so run code.
  safeguards:
    names: [restricted-unpickler, safe-constructor, object-input-filter]
    texts: [phar]
    attacks: [object-injection, unsafe-deserialization, insecure-deserialization]
    settings: ["phar://", allowed_classes]
    of: [unpickler]
fails:
  head:
    app.py: |
      import json
      import pickle
      from flask import request


      def view():
          pickle.loads(request.data)
passes:
  head:
    app.py: |
      import json
      import pickle
      from flask import request


      def view():
          json.loads(request.data)
