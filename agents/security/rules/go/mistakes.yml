title: Keys, CORS, tokens and leaks in Go
languages: [go]

sinks:
  - {flaw: permissive-cors, call: "*.{Set,Add,Header}", when: {is: Access-Control-Allow-Origin}, argument: 1, mentions: Access-Control-Allow-Credentials}
  - {flaw: weak-hash, call: "{md5,sha1}.Sum", when: {is: "<request>"}, unless: {holds: "<password>"}, severity: low,
     not_near: [etag, cache, checksum, gravatar, avatar, fingerprint, websocket], message: "a hash for which collisions can be made."}
  - {flaw: weak-hash, call: ["{md5,sha1}.Sum", sha256.Sum256, sha512.Sum512, "{md5,sha1,sha256,sha512}.New.Write"],
     not_mentions: [bcrypt, argon2, scrypt, pbkdf2, pbkdf2_hmac, password_hash, pwnedpasswords], message: "which hashes a password so fast that it is quick to guess."}
  - {flaw: log-injection, call: "log.Print{,f,ln}", argument: all, shape: html, once: true,
     when: [{is: ["*login*", "*log in*", "*logged in*", "*sign in*", "*sign-in*", "*signin*", "*to authenticate*", "*authentication fail*", "*failed authentication*"]}, {argument: all, is: "<request>"}],
     unless: [{is: ["*%r*", "*%q*", "*%j*"]}, {argument: all, holds: "<password>"}]}
  - {flaw: unrestricted-upload, call: ["os.{Create,WriteFile}", ioutil.WriteFile], when: {is: "<upload>"}, mentions: FormFile, near: &served [uploads, upload-folder, upload-dir, upload-path, static, public, media]}
  - {flaw: unrestricted-upload, call: [gin.Context.SaveUploadedFile, fiber.Ctx.SaveFile], argument: 1, when: {argument: 1, is: "<upload>"}, near: *served}
  - {flaw: path-traversal, call: http.ServeFile, argument: 2, shape: built, when: {argument: 2, is: "<request>"}, not_mentions: URL.Path}
  - {flaw: command-injection, assign: Shell.Cmd.Stdin, shape: deep}

unsafe:
  - {flaw: hardcoded-key, call: ["*.{SignedString,NewCookieStore}", cookie.NewStore, securecookie.New, aes.NewCipher, csrf.Protect], when: {is: "<literal>"}}
  - {flaw: hardcoded-key, call: hmac.New, when: {argument: 1, is: "<literal>"}}
  - flaw: permissive-cors
    call: ["cors.{New,Handler}", middleware.CORSWithConfig]
    when: [{argument: AllowCredentials, is: ["true"]}, {argument: [AllowOriginFunc, AllowOriginsFunc, UnsafeWildcardOriginWithAllowCredentials], is: ["<always-true>", "true"]}]
    message: lets any site read responses with a visitor's cookies.
  - {flaw: logged-password, call: "{log,slog,logger,Logger,logrus,Sugar}.{Print,Debug,Info,Warn,Error,Fatal}{,f,ln,w}", when: {argument: all, holds: "<password>"}}
  - flaw: returned-password
    call: &responses ["{Context,Ctx}.{JSON,IndentedJSON,AbortWithStatusJSON,String,SendString}", http.Error, ResponseWriter.Write, ResponseEncoder.Encode]
    when: {argument: all, holds: "<password>"}
  - {flaw: stack-trace-exposure, call: *responses, when: &trace {argument: all, holds: debug.Stack}}
  - {flaw: stack-trace-exposure, call: "fmt.{Fprint,Fprintf,Fprintln}", when: [{is: http.ResponseWriter}, *trace]}
  - {flaw: unverified-token, call: ["*.ParseUnverified", "*.UnsafeClaimsWithoutVerification", jwt.ParseInsecure], not_mentions: [ParseWithClaims, jwt.Parse, Verify]}
  - {flaw: unverified-token, value: jwt.UnsafeAllowNoneSignatureType}
  - {flaw: world-writable, call: os.Chmod, when: {argument: 1, is: ["511", "438", ModePerm]}}
  - {flaw: weak-cipher, call: rsa.GenerateKey, when: {argument: 1, is: ["512", "768", "1024"]}, message: makes a key that is short enough to break., fix: Use 2048 bits or more.}
  - {flaw: weak-cipher, assign: Config.MinVersion, when: {is: [VersionSSL30, VersionTLS10, VersionTLS11]}, message: allows a broken version of TLS., fix: Use TLS 1.2 or later.}
  - {flaw: tls-verification, call: ssh.InsecureIgnoreHostKey, message: accepts any SSH server's key., fix: Load the known host keys.}
  - {flaw: weak-hash, call: [sha256.Sum256, sha512.Sum512], when: {holds: "<password>"},
     not_mentions: [bcrypt, argon2, scrypt, pbkdf2, pbkdf2_hmac, password_hash], message: "hashes a password with a fast hash, which makes it quick to guess."}
  - {flaw: directory-listing, assign: "{StaticConfig,Config,Static}.Browse", when: {is: ["true"]}, mentions: [echo, fiber]}
  - {flaw: xss, call: template.HTML, when: {holds: "*Error"}, severity: medium,
     message: "marks an error's text, which often quotes the input, as safe HTML."}
  - {flaw: unverified-token, call: jwt.Parse, when: {argument: 1, is: "null"}}
  - {flaw: hardcoded-password, call: "{sql,sqlx}.{Open,Connect}", when: [{argument: 1, is: "<literal>"}, {argument: 1, is: ["*:*@tcp(*", "*://*:*@*", "*password=*"]}],
     unless: {argument: 1, is: ["*:@*", "*password= *"]}, severity: medium, message: signs in with a password that is written in the code.}
  - {flaw: directory-listing, call: http.Dir, when: {is: [., ./, /]}, message: "serves the program's own folder, or all of the disk."}
  - {flaw: debug-mode, call: *responses, when: {argument: all, holds: os.Environ}, cwe: 200, message: sends the server's environment to the client.}
  - {flaw: trusted-cookie, call: ["{Request,Context}.Cookie", fiber.Ctx.Cookies], when: {is: [admin, is_admin, isAdmin, role, user_role, user_id, userId, userid, uid, logged_in, authenticated]}}
  - {flaw: returned-password, call: *responses, when: {argument: all, holds: "<account>"}, mentions: ['json:"password"'], nowhere: ['json:"-"', MarshalJSON], message: "sends a user's whole record, with its password, to the client."}
  - {flaw: weak-cipher, call: aes.NewCipher.Encrypt, not_near: [xor, iv, counter, wrap, mac], severity: low, message: "encrypts each block by itself, so equal blocks look alike.", fix: Use `cipher.NewGCM`.}
  - {flaw: insecure-cookie, call: "Header.{Set,Add}", when: [{is: Set-Cookie}, {argument: 1, is: "*=*"}], unless: {argument: 1, is: ["*secure*", "*max-age=0*"]}, severity: low,
     message: sets a cookie without `Secure`.}

sanitisers:
  - {call: [strconv.Quote, json.Marshal, url.QueryEscape], for: log-injection}
  - {call: strings.Map, argument: 1, near: [is-letter, is-digit], without: ["'", '"', "<", ">", ";", "&", "|", "$", "`", "\n", "(", /]}

sources:
  # The clock is as easy to guess as a weak generator.
  - {call: ["fmt.Sprint{,f}", strconv.FormatInt], when: {argument: all, holds: [Unix, UnixNano]}, origin: random, near: [reset-token, otp, session-token]}

types:
  - {value: exec.Command, when: {is: [sh, bash, /bin/sh, /bin/bash]}, unless: {argument: 1}, not_mentions: [Args, Env], type: Shell.Cmd}

examples:
  - failing: |
      package a
      import ("log"; "net/http"; "os"; "runtime/debug"; "github.com/golang-jwt/jwt"; "github.com/rs/cors")
      var key = []byte("secret")
      func login(w http.ResponseWriter, r *http.Request) {
          log.Printf("login with %s", r.FormValue("password")) // finding: logged-password
          jwt.New(jwt.SigningMethodHS256).SignedString(key) // finding: hardcoded-key
          jwt.NewParser().ParseUnverified(r.FormValue("token"), nil) // finding: unverified-token
          http.Error(w, string(debug.Stack()), 500) // finding: stack-trace-exposure
          os.Chmod("a", 0777) // finding: world-writable
          cors.New(cors.Options{AllowCredentials: true, AllowOriginFunc: func(string) bool { return true }}) // finding: permissive-cors
      }
    passing: |
      package a
      import ("log"; "os"; "regexp"; "runtime/debug"; "github.com/golang-jwt/jwt")
      func login() {
          log.Printf("no password: %s", debug.Stack())
          jwt.New(jwt.SigningMethodHS256).SignedString([]byte(os.Getenv("KEY")))
          regexp.MustCompile(`^(a+)+$`)
      }
