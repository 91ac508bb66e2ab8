title: Keys, CORS, tokens, cookies, leaks and slow patterns in C#
languages: [csharp]

sinks:
  - {flaw: redos, call: Regex, not_mentions: &limits [TimeSpan, NonBacktracking]}
  - {flaw: redos, call: "Regex.{IsMatch,Match,Matches,Replace,Split}", argument: 1, when: {argument: 1}, unless: {argument: receiver, is: "<regex>"}, not_mentions: *limits}
  - {flaw: redos, call: "Regex.{IsMatch,Match,Matches,Replace,Split}", shape: regex, other: 1, test: pattern, not_mentions: *limits}

unsafe:
  - {flaw: redos, call: [Regex], shape: regex, other: 0, not_mentions: *limits, message: can take very long to match.}
  - {flaw: weak-hash, call: ["SHA{256,384,512}.HashData", "SHA{256,384,512}.Create.ComputeHash"], when: {holds: "<password>"},
     not_mentions: [BCrypt, Argon2, Rfc2898DeriveBytes, Pbkdf2, PasswordHasher], message: "hashes a password with a fast hash, which makes it quick to guess."}
  - {flaw: hardcoded-key, call: [SymmetricSecurityKey, "HMACSHA{256,384,512}"], when: {is: "<literal>"}}
  - {flaw: hardcoded-key, assign: "{Aes,Aes.Create}.Key", when: {is: "<literal>"}}
  - {flaw: permissive-cors, call: "*.SetIsOriginAllowed", when: {is: "<always-true>"}, mentions: AllowCredentials, message: lets any site read responses with a visitor's cookies.}
  - {flaw: insecure-cookie, assign: ["{CookieOptions,HttpCookie,Cookie}.{Secure,HttpOnly}"], when: {is: ["false"]}, not_mentions: [XSRF-TOKEN], replace: "false", with: "true"}
  - {flaw: insecure-cookie, assign: Cookie.SecurePolicy, when: {is: CookieSecurePolicy.None}}
  - {flaw: debug-mode, call: "*.{UseDeveloperExceptionPage,UseMigrationsEndPoint}", not_mentions: IsDevelopment, severity: medium, message: shows errors and source code to every visitor.,
     fix: Call it only if `app.Environment.IsDevelopment()`.}
  - {flaw: logged-password, call: ["*.Log{Trace,Debug,Information,Warning,Error,Critical}", "{Log,Logger}.{Verbose,Trace,Debug,Info,Information,Warn,Warning,Error,Fatal}"],
     when: {argument: all, holds: "<password>"}}
  - {flaw: returned-password, call: &responses ["?.{Ok,Json,BadRequest,Content,Problem,StatusCode}", "{Results,TypedResults}.{Ok,Json,BadRequest,Problem}", "{Response,HttpResponse}.{WriteAsync,WriteAsJsonAsync}"],
     when: {argument: all, holds: "<password>"}}
  - {flaw: stack-trace-exposure, call: *responses, when: {argument: all, holds: [StackTrace, e.ToString, ex.ToString, exception.ToString]}}
  - {flaw: unverified-token, assign: "*.RequireSignedTokens", when: {is: ["false"]}, message: accepts a token that nobody signed.}
  - {flaw: unverified-token, assign: "*.SignatureValidator", not_mentions: [VerifySignature, ValidateToken, Verify], message: replaces the check of a token's signature.}
  - {flaw: unverified-token, call: "{JwtSecurityTokenHandler,JsonWebTokenHandler}.{ReadJwtToken,ReadJsonWebToken}", when: {is: "<request>"}, not_mentions: [ValidateToken, ValidateTokenAsync, Authorize]}
  - {flaw: unsafe-deserialization, assign: "*.TypeNameHandling", when: {is: [All, Auto, Objects, Arrays]}, not_mentions: SerializationBinder, severity: medium,
     message: lets a document name any class to build.}
  - {flaw: unsafe-deserialization, call: SimpleTypeResolver, severity: medium, message: lets a document name any class to build.}
  - {flaw: xxe, assign: "*.XmlResolver", when: {is: XmlUrlResolver}, severity: medium, message: "resolves external entities, which can read local files."}
  - {flaw: xxe, call: XmlTextReader, not_mentions: [DtdProcessing, ProhibitDtd, XmlResolver], severity: medium,
     message: makes a reader that processes DTDs., fix: "Use `XmlReader.Create`, which refuses them."}
  - {flaw: weak-cipher, call: [RSA.Create, RSACryptoServiceProvider], when: {is: ["512", "768", "1024"]}, message: makes a key that is short enough to break., fix: Use 2048 bits or more.}
  - {flaw: weak-cipher, assign: "*.{SecurityProtocol,SslProtocols,EnabledSslProtocols}", when: {is: [Ssl2, Ssl3, Tls, Tls11]}, message: chooses a broken version of TLS., fix: Let the system choose.}
  - {flaw: world-writable, call: File.SetUnixFileMode, when: {argument: 1, holds: [OtherWrite]}}

examples:
  - path: Feed.cs
    failing: |
      var reader = new XmlTextReader(stream); // finding: xxe
    passing: |
      var reader = new XmlTextReader(stream) { DtdProcessing = DtdProcessing.Prohibit };
  - path: Setup.cs
    failing: |
      class Setup
      {
          IActionResult Run(WebApplication app, CorsPolicyBuilder cors, string password, Exception error)
          {
              logger.LogInformation("Signing in with {Password}", password); // finding: logged-password
              new SymmetricSecurityKey(Encoding.UTF8.GetBytes("a long and secret phrase")); // finding: hardcoded-key
              SHA256.HashData(Encoding.UTF8.GetBytes(password)); // finding: weak-hash
              cors.SetIsOriginAllowed(_ => true).AllowCredentials(); // finding: permissive-cors
              new CookieOptions { HttpOnly = false }; // finding: insecure-cookie
              app.UseDeveloperExceptionPage(); // finding: debug-mode
              new TokenValidationParameters { RequireSignedTokens = false }; // finding: unverified-token
              JsonSerializerSettings json = new() { TypeNameHandling = TypeNameHandling.All }; // finding: unsafe-deserialization
              new XmlDocument { XmlResolver = new XmlUrlResolver() }; // finding: xxe
              new Regex(@"^(\w+\s?)+$"); // finding: redos
              return StatusCode(500, error.StackTrace); // finding: stack-trace-exposure
          }
      }
    passing: |
      class Setup
      {
          void Run(WebApplication app, CorsPolicyBuilder cors, IConfiguration settings)
          {
              new SymmetricSecurityKey(Encoding.UTF8.GetBytes(settings["Key"]));
              cors.AllowAnyOrigin();
              new CookieOptions { HttpOnly = true };
              if (app.Environment.IsDevelopment()) app.UseDeveloperExceptionPage();
              new JsonSerializerSettings { TypeNameHandling = TypeNameHandling.None };
              new XmlDocument { XmlResolver = null };
              new Regex(@"^(\w+\s?)+$", RegexOptions.NonBacktracking);
          }
      }
