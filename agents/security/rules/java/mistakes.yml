title: Keys, CORS, tokens, leaks and slow patterns in Java
languages: [java]

sinks:
  - {flaw: permissive-cors, call: "*.{setHeader,addHeader,header}", when: {is: Access-Control-Allow-Origin}, argument: 1, mentions: Access-Control-Allow-Credentials}
  - {flaw: redos, call: "Pattern.{compile,matches}"}
  - {flaw: redos, call: "*.matcher", shape: regex, other: receiver, test: whole-pattern}
  - {flaw: redos, call: "*.matches", shape: regex, argument: receiver, other: 0, test: whole-pattern}
  - {flaw: weak-hash, call: ["MessageDigest.{,getInstance.}{digest,update}", "DigestUtils.sha{256,512}Hex"], not_mentions: [MD5, SHA-1, SHA1, BCrypt, PBEKeySpec, salt],
     message: "which hashes a password so fast that it is quick to guess."}
  - {flaw: log-injection, call: "{log,logger,LOG,LOGGER,Logger,getLogger}.{info,warn,warning,error}", argument: all, shape: html, once: true,
     when: [{is: ["*login*", "*log in*", "*logged in*", "*sign in*", "*sign-in*", "*signin*", "*to authenticate*", "*authentication fail*", "*failed authentication*"]}, {argument: all, is: "<request>"}],
     unless: [{is: ["*%r*", "*%q*", "*%j*"]}, {argument: all, holds: "<password>"}]}
  - {flaw: unrestricted-upload, call: "*.transferTo", when: {is: "<upload>"}, near: [uploads, upload-folder, upload-dir, upload-path, static, public, media]}

unsafe:
  - {flaw: redos, call: [Pattern.compile, "*.{replaceAll,replaceFirst}"], shape: regex, other: 0, message: can take very long to match.}
  - {flaw: redos, call: "*.matches", shape: regex, other: 0, test: whole-pattern, message: can take very long to match.}
  - {flaw: hardcoded-key, call: ["Algorithm.HMAC{256,384,512}", Keys.hmacShaKeyFor, "*.{setSigningKey,SecretKeySpec}", SecretKeySpec], when: {is: "<literal>"}}
  - {flaw: hardcoded-key, call: "*.signWith", when: {argument: 1, is: "<literal>"}}
  - flaw: permissive-cors
    call: "*.{allowedOriginPatterns,addAllowedOriginPattern,setAllowedOriginPatterns}"
    when: {is: "<star>"}
    mentions: [allowCredentials(true, setAllowCredentials(true]
    message: lets any site read responses with a visitor's cookies.
  - {flaw: logged-password, call: "{log,logger,LOG,LOGGER,Logger,Log,getLogger,getLog}.{trace,debug,info,warn,warning,error,severe,fine}", when: {argument: all, holds: "<password>"}}
  - {flaw: returned-password, call: &responses ["ResponseWriter.{print,println,write}", "{ResponseEntity,Response}.ok", "ResponseEntity.*.body", "Response.*.entity", HttpServletResponse.sendError],
     when: {argument: all, holds: "<password>"}}
  - {flaw: stack-trace-exposure, call: *responses, when: {argument: all, holds: [getStackTrace, getStackTraceAsString, getFullStackTrace]}}
  - {flaw: stack-trace-exposure, call: "*.printStackTrace", when: {is: ResponseWriter}}
  - {flaw: unverified-token, call: ["*.{parseClaimsJwt,parsePlaintextJwt,parseUnsecuredClaims}", PlainJWT.parse]}
  - {flaw: unverified-token, call: JWT.decode, when: {is: "<request>"}, not_mentions: verify}
  - {flaw: plaintext-password, call: NoOpPasswordEncoder.getInstance, message: keeps passwords as they were typed.}
  - {flaw: world-writable, call: PosixFilePermissions.fromString, when: {is: [rwxrwxrwx, rw-rw-rw-]}}
  - {flaw: weak-cipher, call: ["KeyPairGenerator.initialize", KeyPairGenerator.getInstance.initialize], when: {is: ["512", "768", "1024"]},
     message: makes a key that is short enough to break., fix: Use 2048 bits or more.}
  - {flaw: weak-cipher, call: SSLContext.getInstance, when: {is: [SSLv3, TLSv1, TLSv1.1]}, message: chooses a broken version of TLS., fix: Use TLS 1.2 or later.}
  - flaw: xxe
    call: ["{DocumentBuilderFactory,SAXParserFactory,XMLInputFactory}.{newInstance,newFactory}", XMLReaderFactory.createXMLReader]
    not_mentions: [setFeature, setProperty, setAttribute, setEntityResolver, setXMLResolver, newDocument]
    severity: medium
    message: makes a parser that resolves external entities, which can read local files.
  - {flaw: permissive-cors, decorator: "*.CrossOrigin", when: [{argument: originPatterns, is: "<star>"}, {argument: allowCredentials, is: ["true"]}],
     message: lets any site read responses with a visitor's cookies.}
  - {flaw: hardcoded-password, call: DriverManager.getConnection, when: {argument: 2, is: "<literal>"}, severity: medium, message: signs in with a password that is written in the code.}
  - {flaw: weak-hash, call: "*.{MessageDigestPasswordEncoder,Md4PasswordEncoder,LdapShaPasswordEncoder}"}
  - {flaw: stack-trace-exposure, call: *responses, when: &error {argument: all, holds: "<error>"}, once: true, severity: low,
     message: "sends the text of any error, which may show the server's insides, to the client.", fix: &short "Log the error, and send a short message."}
  - {flaw: stack-trace-exposure, call: *responses, when: *error, near: [sql, jdbc], once: true,
     message: "sends a database's error, which shows its queries and tables, to the client.", fix: *short}

examples:
  - failing: |
      import javax.servlet.http.*;
      class Login {
        void post(HttpServletRequest in, HttpServletResponse out, Exception e) throws Exception {
          log.info("login with {}", in.getParameter("password")); // finding: logged-password
          Algorithm.HMAC256("secret"); // finding: hardcoded-key
          e.printStackTrace(out.getWriter()); // finding: stack-trace-exposure
          registry.addMapping("/**").allowedOriginPatterns("*").allowCredentials(true); // finding: permissive-cors
          Pattern.compile("^(a|aa)+\\1$"); // finding: redos
          DocumentBuilderFactory.newInstance(); // finding: xxe
        }
      }
    passing: |
      class Login {
        void post(Exception e) throws Exception {
          Algorithm.HMAC256(System.getenv("KEY"));
          e.printStackTrace();
          registry.addMapping("/**").allowedOriginPatterns("*");
          DocumentBuilderFactory.newInstance().setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
        }
      }
