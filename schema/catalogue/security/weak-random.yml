title: Predictable secret
severity: medium
cwe: 330
finds: A predictable number that becomes a token, key, salt or cookie.
why: Whoever sees a few outputs can work out the next.
fix: Use the platform's cryptographic random generator.
flow:
  from: {random: medium}
  names: [token, secret, password, passwd, passphrase, nonce, salt, otp, csrf, xsrf, iv, pin, cvv, cookie, remember-me, session-id, session-key, api-key, apikey, secret-key, private-key, reset-code, verification-code, auth-code]
  not_near: [index, idx, count, length, len, size, delay, jitter, timeout, expiry, ttl, mask, revoke, delete, remove, fake, dummy, mock, by, from, with, name, label, file, path, element, input, field, event, log, request-id, trace-id]
  message: which should be impossible to guess.
fails:
  head:
    app.py: |
      import random
      import secrets


      def reset(user):
          user.token = random.getrandbits(128)
passes:
  head:
    app.py: |
      import random
      import secrets


      def reset(user):
          user.token = secrets.token_hex(16)
