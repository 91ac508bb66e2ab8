title: Token read without its signature check
severity: high
cwe: 347
finds: A JSON Web Token whose signature or expiry is not checked, in a file that checks none.
why: Anyone can write such a token, with any claims.
fix: Verify the signature with your key and a fixed list of algorithms.
flow:
  from: {}
  only_in_production: true
  message: accepts a token's claims without checking its signature.
fails:
  head:
    app.py: |
      import jwt


      def claims(token, key):
          return jwt.decode(token, options={"verify_signature": False})
passes:
  head:
    app.py: |
      import jwt


      def claims(token, key):
          return jwt.decode(token, key, algorithms=["HS256"])
