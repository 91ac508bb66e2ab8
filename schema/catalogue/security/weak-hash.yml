title: Weak hash
severity: medium
varies: Low in other code that handles a request.
cwe: 328
finds: MD5 or SHA-1 in a function that speaks of passwords, secrets or signatures.
why: Such hashes are quick to guess, and can be made to collide.
fix: Hash passwords with Argon2, scrypt or bcrypt, and anything else with SHA-256 or better.
flow:
  from: {request: medium}
  near: [password, passwords, passwd, pwd, pw, passphrase, secret, credential, credentials, signature, sign, token, otp, salt]
  not_near: [etag, cache, checksum, gravatar, fingerprint, websocket, hmac]
  message: uses a broken hash, which is quick to guess and can be made to collide.
fails:
  head:
    app.py: |
      import hashlib


      def store(password, salt):
          return hashlib.md5(salt + password).digest()
passes:
  head:
    app.py: |
      import hashlib


      def store(password, salt):
          return hashlib.scrypt(password, salt=salt, n=16384, r=8, p=1)
