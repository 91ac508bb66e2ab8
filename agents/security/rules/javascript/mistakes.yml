title: Keys, CORS, tokens, leaks and slow patterns in JavaScript
languages: [javascript, typescript]

sinks:
  - {flaw: permissive-cors, call: "*.{set,setHeader,header}", when: {is: Access-Control-Allow-Origin}, argument: 1, mentions: Access-Control-Allow-Credentials}
  - {flaw: redos, call: RegExp, not_mentions: [document, window]}
  - {flaw: redos, call: "*.{test,exec}", shape: regex, other: receiver}
  - {flaw: redos, call: "*.{match,matchAll,replace,replaceAll,split,search}", when: {is: "<regex>"}, shape: regex, argument: receiver, other: 0}
  - {flaw: weak-hash, call: crypto.createHash.update,
     not_mentions: [bcrypt, argon2, scrypt, pbkdf2, pbkdf2_hmac, password_hash, pwnedpasswords], message: "which hashes a password so fast that it is quick to guess."}
  - {flaw: unrestricted-upload, call: ["*.mv", "{fs,fs-extra,fs.promises}.{writeFile,writeFileSync}"], when: {is: "<upload>"}, near: [uploads, upload-folder, upload-dir, upload-path, static, public, media]}
  - {flaw: unrestricted-upload, call: ["*.mv", "{fs,fs-extra,fs.promises}.{writeFile,writeFileSync}"], when: {is: ["*static/*", "*public/*"]}, near: [file, files],
     not_near: [ext, extension, extensions, extname, splitext, suffix, mime, mimetype, content-type, filetype, allowed, endswith, ends-with, getimagesize, pathinfo, file-filter, validate]}
  - {flaw: log-injection, call: "{console,logger,log,winston,createLogger}.{log,info,warn,error}", argument: all, shape: html, not_mentions: [pino, document, window], once: true,
     when: [{is: ["*login*", "*log in*", "*logged in*", "*sign in*", "*sign-in*", "*signin*", "*to authenticate*", "*authentication fail*", "*failed authentication*"]}, {argument: all, is: "<request>"}],
     unless: [{is: ["*%r*", "*%q*", "*%j*"]}, {argument: all, holds: "<password>"}]}

unsafe:
  - {flaw: redos, call: RegExp, assign: <regex>, shape: regex, other: 0, message: can take very long to match.}
  - flaw: hardcoded-key
    assign: "*.{secret,secretOrKey,secretOrPrivateKey}"
    when: &literal {is: "<literal>"}
    mentions: [express-session, cookie-session, express-jwt, koa-jwt, passport-jwt, JwtModule, NextAuth, fastify/jwt, fastify/session, fastify/cookie, hono/jwt]
  - {flaw: hardcoded-key, assign: "*.keys", when: *literal, mentions: [cookie-session, koa-session]}
  - {flaw: hardcoded-key, call: cookie-parser, when: *literal}
  - {flaw: hardcoded-key, call: ["{jsonwebtoken,jwt}.{sign,verify}", "crypto.{createCipheriv,createDecipheriv,createCipher}", "AES.{encrypt,decrypt}"], when: {argument: 1, is: "<literal>"},
     unless: {argument: 1, is: "*PUBLIC KEY*"}}
  - flaw: permissive-cors
    call: [cors, "*.{cors,enableCors,register}"]
    when: [{argument: credentials, is: ["true"]}, {argument: origin, is: ["true", "<always-true>"]}]
    message: lets any site read responses with a visitor's cookies.
  - {flaw: logged-password, call: "{console,logger,log,Logger,winston,pino,createLogger,getLogger}.{log,debug,info,warn,error,trace,verbose}",
     when: {argument: all, holds: "<password>"}}
  - flaw: returned-password
    call: &responses ["{res,response,Response,reply,NextResponse}.{json,send,end,write}", "{c,Context}.{json,text}"]
    assign: ctx.body
    when: {holds: "<password>"}
  - {flaw: stack-trace-exposure, call: *responses, assign: ctx.body, when: {holds: [err.stack, error.stack, e.stack, ex.stack, exception.stack]}}
  - {flaw: unverified-token, call: ["{jsonwebtoken,jwt,JwtService}.decode", jose.decodeJwt], when: {is: "<request>"}, not_mentions: [verify, verifyAsync, jwtVerify, jwt-simple]}
  - {flaw: unverified-token, call: "{jsonwebtoken,jwt}.verify", when: {argument: algorithms, is: none}}
  - {flaw: unverified-token, call: jwt-simple.decode, when: {argument: 2, is: ["true"]}}
  - {flaw: debug-mode, call: errorhandler}
  - {flaw: world-writable, call: "{fs,fs-extra,fs.promises}.{chmod,chmodSync}", when: {argument: 1, is: ["511", "438", "777", "0777", "666", "0666"]}}
  - {flaw: weak-cipher, assign: "*.modulusLength", when: {is: ["512", "768", "1024"]}, message: makes a key that is short enough to break., fix: Use 2048 bits or more.}
  - {flaw: xxe, call: "*.{parseXml,parseXmlString}", when: {argument: noent, is: ["true"]}, severity: medium, message: resolves entities that can read local files.}
  - {flaw: xxe, value: "*.XML_PARSE_NOENT", severity: medium, message: resolves entities that can read local files.}
  - {flaw: hardcoded-key, call: crypto.createHmac, when: {argument: 1, is: "<literal>"}}
  - {flaw: weak-hash, call: crypto.createHash.update, when: {holds: "<password>"}, mentions: [sha256, sha512],
     not_mentions: [bcrypt, argon2, scrypt, pbkdf2, pbkdf2_hmac, password_hash], message: "hashes a password with a fast hash, which makes it quick to guess."}
  - {flaw: directory-listing, call: serve-index}
  - {flaw: session-fixation, assign: "{req,Request}.session.{user,userId,user_id,userid,uid,username,loggedIn,loggedin,isLoggedIn,authenticated}", unless: {is: ["null", "false"]},
     near: password, not_near: [regenerate, passport], not_mentions: [cookie-session, iron-session, getIronSession, withIronSessionApiRoute]}
  - {flaw: unverified-token, call: [jwt-decode, jwt-decode.jwtDecode], when: {is: "<request>"}, mentions: [req.headers, req.cookies], not_mentions: [verify, jwtVerify]}
  - {flaw: hardcoded-password, call: ["{mysql,mysql2,promise}.{createConnection,createPool}", "pg.{Pool,Client}"], when: {argument: password, is: "<literal>"}, severity: medium,
     message: signs in with a password that is written in the code.}
  - {flaw: trusted-cookie, value: "cookies.{admin,is_admin,isAdmin,role,user_role,user_id,userId,userid,uid,logged_in,authenticated}", when: {argument: receiver, is: [req.cookies, request.cookies]}}
  - {flaw: debug-mode, call: *responses, when: {holds: process.env}, cwe: 200, message: sends the server's environment to the client.}
  - {flaw: stack-trace-exposure, call: *responses, when: &error {argument: 0, holds: "<error>"}, once: true, severity: low,
     message: "sends the text of any error, which may show the server's insides, to the client.", fix: &short "Log the error, and send a short message."}
  - {flaw: stack-trace-exposure, call: *responses, when: *error, near: [sql, select], once: true,
     message: "sends a database's error, which shows its queries and tables, to the client.", fix: *short}
  - {flaw: returned-password, call: *responses, when: {holds: "<account>"}, mentions: password, nowhere: [toJSON, defaultScope, "select:false", "omit:"],
     message: "sends a user's whole record, with its password, to the client."}
  - {flaw: unrestricted-upload, call: ["?.{cb,callback,done}"], when: {argument: 1, holds: file.originalname}, near: disk-storage, not_mentions: [fileFilter, mimetype],
     message: saves a file of any type under the name that its sender chose.}
  - {flaw: missing-csrf-check, call: [express-session, cookie-session], mentions: urlencoded, nowhere: [csrf, csurf, xsrf, samesite, lusca],
     message: "starts sessions by cookie, and nothing in the project checks for forged requests.", fix: "Check a token on each form, or set the cookie's `SameSite`."}
  - {flaw: hardcoded-password, call: ["{mongoose,MongoClient}.connect", MongoClient, Sequelize], when: [*literal, {is: "*://*:*@*"}], unless: {is: ["*:@*", "*<*"]}, severity: medium,
     message: signs in with a password that is written in the code.}
  - {flaw: unverified-token, assign: "*.ignoreExpiration", when: {is: ["true"]}, not_mentions: exp, not_near: [refresh, expired, logout], severity: medium, cwe: 613,
     message: accepts a token for ever., fix: Check the token's expiry.}
  - {flaw: returned-password, call: *responses, when: {holds: [resetToken, resetCode, resetLink, otp]},
     near: forgot, cwe: 640, message: "hands the secret for a reset to whoever asks for it.", fix: "Send it only to the account's own address."}

sanitisers:
  - {call: [JSON.stringify, encodeURIComponent, util.inspect], for: log-injection}

sources:
  # The clock is as easy to guess as a weak generator.
  - {call: Date.now.toString, origin: random, near: [reset, otp, session-token]}

examples:
  - failing: |
      const session = require('express-session'), cors = require('cors'), jwt = require('jsonwebtoken');
      app.use(session({ secret: process.env.KEY || 'keyboard cat' })); // finding: hardcoded-key
      app.use(cors({ origin: true, credentials: true })); // finding: permissive-cors
      const QUOTED = /^"((\\.|[^"])*)"$/; // finding: redos
      app.post('/login', async (req, res) => {
        const { name, password } = req.body;
        console.log('login', name, password); // finding: logged-password
        await User.create({ name, password }); // finding: plaintext-password
        jwt.decode(req.headers.authorization); // finding: unverified-token
        name.replace(/ *, */g, ','); // finding: redos
        res.setHeader('Access-Control-Allow-Origin', req.headers.origin); // finding: permissive-cors
        res.setHeader('Access-Control-Allow-Credentials', 'true');
        res.json({ name, password }); // finding: returned-password
      });
      app.use((err, req, res, next) => res.status(500).json({ error: err.stack })); // finding: stack-trace-exposure
    passing: |
      const session = require('express-session'), cors = require('cors'), jwt = require('jsonwebtoken');
      app.use(session({ secret: process.env.KEY }), cors({ origin: '*' }));
      const QUOTED = /^"((\\.|[^"\\])*)"$/, expires = jwt.decode(ownToken).exp;
      app.use((err, req, res, next) => {
        req.body.name.split('.*.*=');
        res.json({ stack: process.env.NODE_ENV === 'production' ? null : err.stack });
        if (app.get('env') === 'development') res.send(err.stack);
      });
