title: The flaws that the other files name

flaws:
  - name: sql-injection
    title: SQL injection
    cwe: 89
    severity: high
    markers: ["'"]
    message: where it can change the SQL statement.
    fix: Keep the statement constant and pass values as bound parameters. Choose table and column names from a fixed list.
  - name: nosql-injection
    title: NoSQL injection
    cwe: 943
    severity: high
    markers: ["$ne"]
    message: where it can change the database query.
    fix: Convert each value to a string or number before it goes into the query, or compare with `$eq`. Do not build `$where` from data.
  - name: command-injection
    title: Command injection
    cwe: 78
    severity: critical
    from: {request: critical, archive: high, local: medium, parameter: medium}
    markers: ["'", ";", "$", "`"]
    message: where it can run other commands.
    fix: Run a fixed program with a list of arguments and no shell, or quote the value for the shell.
  - name: code-injection
    title: Code injection
    cwe: 94
    severity: critical
    from: {request: critical, local: medium, parameter: medium}
    markers: ["("]
    message: where it is run as code.
    fix: Parse the data instead of evaluating it, or choose the code from a fixed table.
  - name: template-injection
    title: Template injection
    cwe: 1336
    severity: critical
    markers: ["{"]
    message: where it is compiled as a template and can run code.
    fix: Keep the template constant and pass the data as a variable of it.
  - name: ldap-injection
    title: LDAP injection
    cwe: 90
    severity: high
    markers: ["(", "*"]
    message: where it can change the LDAP filter.
    fix: Escape the value with the LDAP library's filter escaping, or pass it as a filter argument.
  - name: xpath-injection
    title: XPath injection
    cwe: 643
    severity: high
    markers: ["'"]
    message: where it can change the XPath expression.
    fix: Keep the expression constant and pass the value as an XPath variable.
  - name: path-traversal
    title: Path traversal
    cwe: 22
    severity: high
    from: {request: high, local: low}
    markers: ["..", "/"]
    message: where it can name a file outside the intended folder.
    fix: Keep only the file's base name, or resolve the path and check that it is still inside the folder.
  - name: archive-extraction
    title: Archive extraction outside its folder
    cwe: 22
    severity: high
    from: {archive: high}
    markers: ["..", "/"]
    message: where it can write outside the folder that the archive is extracted to.
    fix: Resolve each entry's path and check that it is inside the destination before writing.
  - name: xss
    title: Cross-site scripting
    cwe: 79
    severity: high
    markers: ["<"]
    message: where a browser reads it as HTML.
    fix: Escape the value for HTML, render it through a template that escapes, or send it as JSON or plain text.
  - name: ssrf
    title: Server-side request forgery
    cwe: 918
    severity: high
    at_start: true
    markers: ["//", "@"]
    message: where it chooses the host that the server contacts.
    fix: Check the URL's host against a fixed list, or put the value only after a constant host and path.
  - name: open-redirect
    title: Open redirect
    cwe: 601
    severity: medium
    at_start: true
    markers: ["//"]
    message: where it can send the user to another site.
    fix: Redirect only to paths of this site, or check the host against a fixed list.
  - name: unsafe-deserialization
    title: Unsafe deserialisation
    cwe: 502
    severity: critical
    message: which can build any object and so run code.
    fix: Use a format that holds only data, such as JSON, or the library's safe loader.
  - name: xxe
    title: XML external entities
    cwe: 611
    severity: high
    message: whose XML parser resolves external entities and so can read local files.
    fix: Turn off DTDs and external entities in the parser.
  - name: prototype-pollution
    title: Prototype pollution
    cwe: 1321
    severity: high
    markers: [__proto__]
    message: where the key `__proto__` changes every object.
    fix: Refuse the keys `__proto__`, `constructor` and `prototype`, or use a Map.
  - name: format-string
    title: Format string injection
    cwe: 134
    severity: high
    from: {request: high, local: high}
    markers: ["%"]
    message: where it is read as a format string and can read or write memory.
    fix: Use a constant format, such as "%s", and pass the data as an argument.
  - name: buffer-overflow
    title: Unbounded copy
    cwe: 120
    severity: high
    from: {request: critical, local: high}
    markers: [length]
    message: which copies it without a bound on its length.
    fix: Check the length first, or use a bounded function such as snprintf.
  - name: trust-boundary
    title: Request data kept in the session
    cwe: 501
    severity: low
    message: so later code may take it for trusted session state.
    fix: Validate the value before storing it in the session.
  - name: weak-random
    title: Predictable secret
    cwe: 330
    severity: medium
    from: {random: medium}
    names: [token, secret, password, passwd, passphrase, nonce, salt, otp, csrf, xsrf, iv, pin, cookie, session-id,
            session-key, api-key, apikey, secret-key, private-key, reset-code, verification-code, auth-code]
    not_near: [index, idx, count, length, len, size, delay, jitter, timeout, expiry, ttl, mask, fake, dummy, mock]
    message: which should be impossible to guess.
    fix: Use the platform's cryptographic random generator.
  - name: weak-hash
    title: Weak hash
    cwe: 328
    severity: medium
    from: {}
    near: [password, passwords, passwd, pwd, passphrase, secret, credential, credentials, signature, sign, token, otp, salt]
    not_near: [etag, cache, checksum, gravatar, fingerprint, websocket, hmac]
    message: uses a broken hash in code that handles passwords, secrets or signatures.
    fix: Hash passwords with Argon2, scrypt or bcrypt, and anything else with SHA-256 or better.
  - name: weak-cipher
    title: Weak cipher
    cwe: 327
    severity: medium
    from: {}
    message: uses a broken cipher or mode.
    fix: Use AES-GCM or ChaCha20-Poly1305.
  - name: tls-verification
    title: TLS verification turned off
    cwe: 295
    severity: high
    from: {}
    message: turns off the check of the server's certificate, so anyone on the network can pose as it.
    fix: Leave verification on. For a private authority, trust its certificate instead.
  - name: insecure-cookie
    title: Insecure cookie
    cwe: 614
    severity: medium
    from: {}
    message: lets a cookie travel without TLS, or be read by scripts.
    fix: Set both Secure and HttpOnly on the cookie.
  - name: unsafe-call
    title: Call that cannot be used safely
    cwe: 242
    severity: high
    from: {}
    message: cannot be used safely.
    fix: Use the bounded or checked alternative.
  - name: autoescape-off
    title: Template escaping turned off
    cwe: 79
    severity: medium
    from: {}
    message: turns off HTML escaping for every template.
    fix: Leave escaping on, and mark the few trusted values as safe.
