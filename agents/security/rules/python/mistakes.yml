title: Keys, CORS, tokens, debugging, leaks and slow patterns in Python
languages: [python]

handlers:
  - {decorator: "*.{errorhandler,app_errorhandler,exception_handler}", parameters: [none], flaw: xss, shape: markup}

sinks:
  - {flaw: permissive-cors, assign: "*.Access-Control-Allow-Origin", mentions: Access-Control-Allow-Credentials}
  - {flaw: permissive-cors, call: "*.{add,set,set_header,add_header}", when: {is: Access-Control-Allow-Origin}, argument: 1, mentions: Access-Control-Allow-Credentials}
  - {flaw: redos, call: "re.{compile,search,match,fullmatch,findall,finditer,sub,subn,split}"}
  - {flaw: redos, call: "re.{search,findall,finditer,split}", shape: regex, argument: 1, other: 0}
  - {flaw: redos, call: "re.{sub,subn}", shape: regex, argument: 2, other: 0}
  - {flaw: redos, call: re.match, shape: regex, argument: 1, other: 0, test: start-pattern}
  - {flaw: redos, call: re.fullmatch, shape: regex, argument: 1, other: 0, test: whole-pattern}
  - {flaw: redos, call: "*.{search,findall,finditer,sub}", shape: regex, argument: last, other: receiver}
  - {flaw: redos, call: "*.match", shape: regex, other: receiver, test: start-pattern}
  - {flaw: redos, call: "*.fullmatch", shape: regex, other: receiver, test: whole-pattern}
  - {flaw: weak-hash, call: "hashlib.{md5,sha1}", when: {is: "<request>"}, unless: [{argument: usedforsecurity, is: ["false"]}, {holds: "<password>"}], severity: low,
     not_near: &no_secret [etag, cache, checksum, gravatar, avatar, fingerprint, websocket], message: &collides "a hash for which collisions can be made."}
  - {flaw: weak-hash, call: "hashlib.{md5,sha1,sha224,sha256,sha384,sha512}",
     not_mentions: [bcrypt, argon2, scrypt, pbkdf2, pbkdf2_hmac, password_hash, pwnedpasswords], message: "which hashes a password so fast that it is quick to guess."}
  - {flaw: unrestricted-upload, call: "*.save", when: {is: ["*static*", "*public*"]}, mentions: [flask, quart],
     not_near: [ext, extension, extensions, extname, splitext, suffix, mime, mimetype, content-type, filetype, allowed, endswith, ends-with, getimagesize, pathinfo, file-filter, validate]}
  - {flaw: log-injection, call: "{logging,logger,log,LOG,LOGGER,getLogger}.{info,warning,warn,error,critical}", argument: all, shape: html, not_mentions: structlog, once: true,
     when: [{is: ["*login*", "*log in*", "*logged in*", "*sign in*", "*sign-in*", "*signin*", "*to authenticate*", "*authentication fail*", "*failed authentication*"]}, {argument: all, is: "<request>"}],
     unless: [{is: ["*%r*", "*%q*", "*%j*"]}, {argument: all, holds: "<password>"}]}
  - {flaw: unrestricted-upload, call: "*.save", when: {is: "<upload>"}, mentions: [flask, quart], not_near: [cachedir, cache-dir, gettempdir, mkdtemp, temp-dir, tmp-dir],
     near: &served [uploads, upload-folder, upload-dir, upload-path, static, public, media]}
  - {flaw: unrestricted-upload, call: [open, aiofiles.open], when: [{argument: [1, mode], is: "w*b*"}, {is: "<upload>"}], near: *served}
  - {flaw: unrestricted-upload, call: "{FileSystemStorage,default_storage}.save", when: {is: "<upload>"}}
  - {flaw: weak-hash, call: hashlib.new, argument: 1, when: [{is: [md5, md4, sha1]}, {argument: 1, is: "<request>"}], severity: low, not_near: *no_secret, message: *collides}
  - {flaw: plaintext-password, call: open.write, when: [{holds: "<password>"}, {is: "<request>"}], near: [username, users], severity: medium, message: so the file holds passwords as they were typed.}

unsafe:
  - {flaw: redos, call: ["re.{compile,search,match,findall,finditer,sub,subn,split}", "*.{RegexValidator,re_path}"], shape: regex, other: 0, message: can take very long to match.}
  - {flaw: redos, call: re.fullmatch, shape: regex, other: 0, test: whole-pattern, message: can take very long to match.}
  - flaw: hardcoded-key
    assign: [SECRET_KEY, JWT_SECRET_KEY, "*.{SECRET_KEY,JWT_SECRET_KEY,JWT_SECRET,SIGNING_KEY,cookie_secret}", "{app,application,Flask,Quart,add_middleware,SessionMiddleware}.secret_key",
             "{set_cookie,get_cookie}.secret"]
    when: &literal {is: "<literal>"}
    unless: {is: [secret_key, "*_secret_key", "secret-key"]}
  - {flaw: hardcoded-key, call: "jwt.{encode,decode}", when: {argument: [1, key], is: "<literal>"}, unless: {argument: [1, key], is: "*PUBLIC KEY*"}}
  - {flaw: hardcoded-key, call: ["itsdangerous.*{Serializer,Signer}", fernet.Fernet, AES.new, algorithms.AES, EncryptedCookieStorage], when: *literal}
  - flaw: permissive-cors
    call: &cors "flask_cors.{CORS,cross_origin}"
    when: [&credentials {argument: supports_credentials, is: ["true"]}, {argument: [origins, origin], is: "<star>"}]
    message: &any lets any site read responses with a visitor's cookies.
  - {flaw: permissive-cors, call: *cors, when: *credentials, unless: {argument: [origins, origin, resources]}, message: *any, not_mentions: CORS_ORIGINS}
  - {flaw: permissive-cors, assign: "*.origins", when: {is: "<star>"}, mentions: supports_credentials=True, message: *any}
  - flaw: permissive-cors
    call: ["*.{add_middleware,Middleware,CORSMiddleware}", quart_cors.cors]
    when: [{argument: allow_credentials, is: ["true"]}, {argument: [allow_origins, allow_origin, allow_origin_regex], is: "<star>"}]
    message: *any
  - {flaw: permissive-cors, assign: [CORS_ALLOW_ALL_ORIGINS, CORS_ORIGIN_ALLOW_ALL], when: &on {is: ["true"]}, mentions: CORS_ALLOW_CREDENTIALS, message: *any}
  - {flaw: logged-password, call: &logs "{logging,logger,log,LOG,LOGGER,_LOGGER,_logger,getLogger,get_logger}.{debug,info,warning,warn,error,exception,critical}",
     when: &password {argument: all, holds: "<password>"}}
  - {flaw: logged-password, call: print, when: *password, mentions: [flask, quart, fastapi, HttpResponse, JsonResponse]}
  - flaw: returned-password
    call: &responses ["*.{jsonify,make_response,Response,JsonResponse,HttpResponse,HttpResponseServerError,JSONResponse,PlainTextResponse,HTMLResponse,json_response,HTTPException}",
                      "RequestHandler.{write,finish}", flask.abort]
    assign: <response>
    when: {argument: [0, content, data, detail, text, body, password], holds: "<password>"}
  - {flaw: stack-trace-exposure, call: *responses, assign: <response>, when: {argument: all, holds: [format_exc, format_exception, format_tb, format_stack]}}
  - {flaw: unverified-token, assign: "*.verify_signature", when: {is: ["false"]}, not_mentions: &verifies [get_signing_key_from_jwt, jwks, audience]}
  - {flaw: unverified-token, call: jwt.decode, when: {argument: verify, is: ["false"]}, not_mentions: *verifies}
  - {flaw: unverified-token, call: jwt.decode, when: {argument: [2, algorithms], is: none}}
  - {flaw: unverified-token, call: jwt.get_unverified_claims, not_mentions: jwt.decode}
  - flaw: debug-mode
    call: ["{app,application,Flask,Quart,socketio,SocketIO,bottle,create_app}.run", serving.run_simple]
    when: [{argument: [2, debug, use_debugger], is: ["true"]}, {argument: [0, host, hostname], is: [0.0.0.0, "::"]}]
    severity: high
    message: opens a debugger, which runs any code, on every network interface.
  - {flaw: debug-mode, assign: DEBUG, when: *on, mentions: [ALLOWED_HOSTS, INSTALLED_APPS], files: ["prod*.py", "*_prod*.py"]}
  - {flaw: debug-mode, assign: DEBUG, when: *on, mentions: ALLOWED_HOSTS, not_mentions: ["['*']", '["*"]'], files: [settings.py], severity: low}
  - {flaw: debug-mode, assign: ["{FastAPI,Starlette,web.Application,Flask,Quart}.debug", "Flask.config.{,update.}DEBUG", web.Application.serve_traceback, DebuggedApplication.evalex], when: *on}
  - {flaw: world-writable, call: os.chmod, when: {argument: [1, mode], is: ["511", "438"]}}
  - flaw: weak-cipher
    call: [RSA.generate, DSA.generate, "{rsa,dsa}.generate_private_key", rsa.newkeys]
    when: {argument: [0, 1, bits, key_size], is: ["512", "768", "1024"]}
    message: makes a key that is short enough to break.
    fix: Use 2048 bits or more.
  - {flaw: weak-cipher, call: ssl.SSLContext, when: {is: [PROTOCOL_SSLv3, PROTOCOL_TLSv1, PROTOCOL_TLSv1_1]}, message: chooses a broken version of TLS., fix: Use TLS 1.2 or later.}
  - {flaw: tls-verification, call: "*.set_missing_host_key_policy", when: {is: [AutoAddPolicy, WarningPolicy]}, message: accepts any SSH server's key., fix: Load the known host keys.}
  - {flaw: xxe, call: "etree.{XMLParser,iterparse}", when: {argument: resolve_entities, is: ["true"]}, severity: medium, message: makes a parser whose entities can read local files.}
  - {flaw: missing-csrf-check, assign: [WTF_CSRF_ENABLED, "*.WTF_CSRF_ENABLED", Application.xsrf_cookies], when: {is: ["false"]}, not_mentions: [TESTING]}
  - {flaw: xxe, call: lxml.etree.XMLParser, unless: {argument: resolve_entities}, not_mentions: defusedxml, severity: medium,
     message: "makes a parser whose entities can read local files, unless lxml is version 5 or later.", fix: Pass `resolve_entities=False`.}
  - {flaw: debug-mode, assign: DEBUG, when: *on, mentions: ["['*']", '["*"]'], files: [settings.py], message: shows the application's insides to anyone who causes an error on any host.}
  - {flaw: weak-hash, call: "hashlib.{sha224,sha256,sha384,sha512}", when: {holds: "<password>"},
     not_mentions: [bcrypt, argon2, scrypt, pbkdf2, pbkdf2_hmac, password_hash], message: "hashes a password with a fast hash, which makes it quick to guess."}
  - {flaw: directory-listing, assign: "{add_static,static}.show_index", when: *on}
  - {flaw: autoescape-off, call: aiohttp_jinja2.setup, when: {argument: autoescape, is: ["false"]}}
  - {flaw: xss, call: "*.{mark_safe,Markup}", when: {holds: ["*error", "*error_message"]}, severity: medium,
     message: "marks an error's text, which often quotes the input, as safe HTML."}
  - {flaw: hardcoded-password, call: ["{psycopg,psycopg2,pymysql,MySQLdb,connector,asyncpg,SSHClient}.connect", "{MongoClient,pymongo.MongoClient,redis.Redis}"],
     when: {argument: [password, passwd], is: "<literal>"}, severity: medium, message: &connects signs in with a password that is written in the code.}
  - {flaw: hardcoded-password, call: "{SMTP,SMTP_SSL,FTP}.login", when: {argument: 1, is: "<literal>"}, unless: {is: anonymous}, severity: medium, message: *connects}
  - {flaw: trusted-cookie, call: "{request,Request,HttpRequest}.{cookies,COOKIES}.get", when: {is: [admin, is_admin, isAdmin, role, user_role, user_id, userId, userid, uid, logged_in, authenticated]}}
  - {flaw: trusted-cookie, value: "{cookies,COOKIES}.{admin,is_admin,isAdmin,role,user_role,user_id,userId,userid,uid,logged_in,authenticated}", when: {argument: receiver, is: request.cookies}}
  - {flaw: hardcoded-key, call: hmac.new, when: *literal}
  - {flaw: debug-mode, call: *responses, assign: <response>, when: {argument: all, holds: [os.environ, environ.copy, environ.items, config.items, app.config, current_app.config, SECRET_KEY, app.secret_key]}, cwe: 200, message: sends the server's environment or settings to the client.}
  - {flaw: stack-trace-exposure, call: *responses, assign: <response>, when: &error {argument: all, holds: "<error>"}, once: true, severity: low,
     message: "sends the text of any error, which may show the server's insides, to the client.", fix: &short "Log the error, and send a short message."}
  - {flaw: stack-trace-exposure, call: *responses, assign: <response>, when: *error, near: [cursor, executescript, sql], once: true,
     message: "sends a database's error, which shows its queries and tables, to the client.", fix: *short}
  - {flaw: returned-password, call: *responses, when: &account {argument: all, holds: "<account>"}, mentions: password, message: "sends a user's whole record, with its password, to the client."}
  - {flaw: returned-password, assign: <response>, when: *account, mentions: [password, hashed_password, password_hash], message: "sends a user's whole record, with its password, to the client."}
  - {flaw: missing-csrf-check, assign: [MIDDLEWARE, MIDDLEWARE_CLASSES], when: {is: "*.SessionMiddleware"}, nowhere: [csrfviewmiddleware, csrf_protect, rest_framework, ninja],
     message: "has no `CsrfViewMiddleware`, so nothing checks for forged requests."}
  - {flaw: hardcoded-password, call: ["*.{create_engine,create_async_engine,MongoClient}"], assign: ["{,*.}{SQLALCHEMY_DATABASE_URI,SQLALCHEMY_DATABASE_URL,DATABASE_URL,DATABASE_URI,database_url,DB_URL,MONGO_URI,MONGO_URL}"],
     when: [*literal, {is: "*://*:*@*"}], unless: {is: ["*:@*", "*{*", "*%s*", "*$*", "*user:pass*", "*username:password*"]}, severity: medium, message: *connects}
  - {flaw: trusted-cookie, call: "*.get_cookie", when: {is: ["user*", admin, role]}, mentions: tornado, near: get-current-user}
  - {flaw: logged-password, call: *logs, when: {argument: all, holds: [card_number, credit_card, cvv, ssn]}, message: writes a card's or a person's number to the log.,
     fix: "Leave it out, or log only its last digits."}
  - {flaw: hardcoded-password, call: "objects.{create_superuser,create_user}", when: {argument: 2, is: "<credential>"}, once: true, severity: medium, files: ["!seeds/", "!fixtures/"],
     message: is given a password that anyone who reads the code can use.}
  - {flaw: unverified-token, assign: "*.verify_exp", when: {is: ["false"]}, not_mentions: [verify_signature, exp], not_near: [refresh, expired, logout], severity: medium, cwe: 613,
     message: accepts a token for ever., fix: Check the token's expiry.}
  - {flaw: autoescape-off, assign: ["jinja_env.autoescape", Jinja2Templates.autoescape, Jinja2Templates.env.autoescape, web.Application.autoescape], when: {is: ["false", "null"]}}
  - {flaw: permissive-cors, assign: "*.Access-Control-Allow-Origin", when: {is: "<star>"}, mentions: Access-Control-Allow-Credentials, severity: low,
     message: "asks for any site to read responses with a visitor's cookies, which browsers refuse."}
  - {flaw: insecure-cookie, call: "*.set_cookie", unless: [{argument: [6, secure]}, {argument: [0, key], is: "*srf*"}, {argument: [1, value], is: ""}], severity: low, once: true,
     mentions: [flask, quart, django, fastapi, starlette, aiohttp, tornado, bottle],
     message: sets a cookie without `Secure`.}
  - {flaw: insecure-cookie, call: "*.set_cookie", when: {argument: [6, secure], is: ["false"]}, not_mentions: secure=False}
  - {flaw: insecure-cookie, assign: "*.{secure,httponly}", when: {is: ["false"]}, mentions: SimpleCookie}
  - {flaw: stack-trace-exposure, call: [flask.render_template, shortcuts.render, flask.flash], when: *error, near: [cursor, sql, raw], once: true,
     message: "shows a database's error, which tells its queries and tables, on a page.", fix: *short}
  - {flaw: unsafe-call, call: tempfile.mktemp, severity: medium, cwe: 377, message: "gives a name that another user can take first.", fix: Use `mkstemp` or `NamedTemporaryFile`.}
  - {flaw: unverified-token, call: jwt.encode, when: {argument: [2, algorithm], is: none}, message: "makes a token with no signature, as anyone can."}
  - {flaw: unverified-token, assign: [JWT_ACCESS_TOKEN_EXPIRES, "*.JWT_ACCESS_TOKEN_EXPIRES"], when: {is: ["false"]}, severity: medium, cwe: 613,
     message: makes tokens that never expire., fix: Give them a lifetime.}
  - {flaw: debug-mode, assign: DEBUG, when: *on, mentions: SECRET_KEY, not_mentions: [ALLOWED_HOSTS, ProductionConfig, ProdConfig, Production], files: [config.py]}
  - {flaw: returned-password, call: *responses, assign: <response>, when: {argument: all, holds: [reset_token, reset_pin, reset_code, reset_link, otp]},
     near: forgot, cwe: 640, message: "hands the secret for a reset to whoever asks for it.", fix: "Send it only to the account's own address."}
  - {flaw: logged-password, call: *logs, when: {argument: all, holds: [reset_token, access_token, refresh_token, api_key, secret_key]}, message: writes a key or a token to the log.,
     fix: Leave it out of the message.}
  - {flaw: insecure-cookie, call: "*.{add,add_header,send_header}", when: [{is: Set-Cookie}, {argument: 1, is: "*=*"}], unless: {argument: 1, is: ["*secure*", "*max-age=0*"]},
     severity: low, message: sets a cookie without `Secure`.}
  - {flaw: hardcoded-password, call: "{MySQLdb,pymysql}.connect", when: {argument: 2, is: "<literal>"}, severity: medium, message: *connects}

sources:
  # The clock is as easy to guess as a weak generator.
  - {call: str, when: &clock {holds: [time.time, time.time_ns]}, origin: random, near: [reset, otp, session-id, session-token]}
  - {call: "hashlib.{md5,sha1,sha256}", when: *clock, origin: random, not_near: [secrets, urandom, uuid4, secret-key]}
  - {call: uuid.uuid1, origin: random}
  # A query's values are the sender's, though the address that holds them is this site's.
  - {call: "parse.{parse_qs,parse_qsl}", when: {is: "<request>"}, text: true}

sanitisers:
  - {call: [repr, json.dumps, "parse.{quote,quote_plus}", "*.{secure_filename,b64encode}"], for: log-injection}

examples:
  - failing: |
      import jwt, os, re, traceback
      from flask import Flask, jsonify, request
      from flask_cors import CORS
      class User(db.Model): pass
      app = Flask(__name__)
      app.config["SECRET_KEY"] = "secret"  # finding: hardcoded-key
      app.secret_key = os.environ.get("KEY", "changeme")  # finding: hardcoded-key
      CORS(app, supports_credentials=True)  # finding: permissive-cors
      @app.post("/register")
      def register():
          given = request.get_json()["password"]
          app.logger.info(f"new user with {given}")  # finding: logged-password
          user = User(name=request.json["name"], password=given)
          db.session.add(user)  # finding: plaintext-password
          re.search(r"\s+$", request.args["a"])  # finding: redos
          re.compile(request.args["a"])  # finding: redos
          return jsonify({"password": user.password})  # finding: returned-password
      @app.errorhandler(500)
      def failed(error):
          trace = traceback.format_exc()
          return {"error": trace}, 500  # finding: stack-trace-exposure
      jwt.decode(token, options={"verify_signature": False})  # finding: unverified-token
      re.fullmatch(r"(\d+,?)*", text)  # finding: redos
      if __name__ == "__main__":
          app.run(host="0.0.0.0", debug=True)  # finding: debug-mode
    passing: |
      import os, re, traceback
      from flask import Flask, jsonify, request
      from flask_cors import CORS
      from werkzeug.security import generate_password_hash
      class User(db.Model): pass
      app = Flask(__name__)
      app.secret_key = os.environ["KEY"]
      CORS(app)
      class DevelopmentConfig:
          SECRET_KEY = "secret"
      if os.environ.get("ENV") != "production":
          CORS(app, supports_credentials=True)
      @app.post("/register")
      def register():
          password = request.form["password"]
          app.logger.info("password of %d letters, %s", len(password), has_password)
          db.session.add(User(password=generate_password_hash(password)))
          re.match(r"\s+$", request.args["a"])
          re.compile(re.escape(request.args["a"]))
          if app.debug:
              return traceback.format_exc()
          return jsonify(password="too short")
      re.search(r"\s+$", text), re.search(r"(\d+,?)*", text), re.compile(r"^(?>\w+\s?)+$"), re.compile(r"^(\w+\.)*\w+$")
      app.run(debug=True)
  - passing: |
      from flask import request
      class User(db.Model):
          @password.setter
          def password(self, text): self.digest = hash_password(text)
      db.session.add(User(password=request.form["password"]))
