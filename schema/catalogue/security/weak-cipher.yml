title: Weak cipher
severity: medium
cwe: 327
finds: DES, RC4, Blowfish, or any cipher in ECB mode.
why: What they encrypt can be recovered, or shows its patterns.
fix: Use AES-GCM or ChaCha20-Poly1305.
flow:
  from: {}
  message: uses a broken cipher or mode.
fails:
  head:
    app.py: |
      from Crypto.Cipher import AES


      def cipher(key):
          return AES.new(key, AES.MODE_ECB)
passes:
  head:
    app.py: |
      from Crypto.Cipher import AES


      def cipher(key):
          return AES.new(key, AES.MODE_GCM)
