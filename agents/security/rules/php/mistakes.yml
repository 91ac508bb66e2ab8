title: Keys, CORS, debugging, leaks and slow patterns in PHP
languages: [php]

sinks:
  - {flaw: permissive-cors, call: header, when: {is: "Access-Control-Allow-Origin:*"}, mentions: Access-Control-Allow-Credentials}
  - {flaw: unrestricted-upload, call: move_uploaded_file, argument: 1,
     not_near: [ext, extension, extensions, extname, splitext, suffix, mime, mimetype, content-type, filetype, allowed, endswith, ends-with, getimagesize, pathinfo, file-filter, validate, type]}
  - {flaw: weak-hash, call: hash, argument: 1, when: {is: [sha256, sha512]}, not_mentions: [password_hash, hash_pbkdf2, pwnedpasswords],
     message: "which hashes a password so fast that it is quick to guess."}
  - {flaw: log-injection, call: error_log, shape: built, once: true,
     when: [{is: ["*login*", "*log in*", "*logged in*", "*sign in*", "*sign-in*", "*signin*", "*to authenticate*", "*authentication fail*", "*failed authentication*"]}, {argument: all, is: "<request>"}],
     unless: [{is: ["*%r*", "*%q*", "*%j*"]}, {argument: all, holds: "<password>"}]}

unsafe:
  - {flaw: redos, call: "preg_{match,match_all,replace,replace_callback,split}", shape: regex, other: 0, severity: low, message: can take very long to match.}
  - {flaw: hardcoded-key, call: JWT.encode, when: {argument: 1, is: "<literal>"}}
  - {flaw: hardcoded-key, call: [openssl_encrypt, openssl_decrypt], when: {argument: 2, is: "<literal>"}}
  - {flaw: hardcoded-key, assign: "*.{cookieValidationKey,encryption_key}", when: {is: "<literal>"}}
  - {flaw: logged-password, call: [error_log, log_message, "{Log,logger,LoggerInterface,Yii}.{debug,info,notice,warning,error}"], when: {argument: all, holds: "<password>"}}
  - {flaw: returned-password, call: &responses [response.json, JsonResponse, this.json, wp_send_json, wp_send_json_success, wp_send_json_error], when: {holds: "<password>"}}
  - {flaw: stack-trace-exposure, call: *responses, when: &trace {holds: [getTraceAsString, getTrace, debug_backtrace]}}
  - {flaw: stack-trace-exposure, call: [echo, die, exit, response, Response], when: *trace, not_mentions: [argv, PHP_SAPI, STDERR]}
  - {flaw: debug-mode, call: ini_set, when: [{is: display_errors}, {argument: 1, is: ["1", "on", "true"]}], not_mentions: [argv, PHP_SAPI, STDERR]}
  - {flaw: debug-mode, call: define, when: [{is: [YII_DEBUG, WP_DEBUG_DISPLAY]}, {argument: 1, is: ["true"]}]}
  - {flaw: debug-mode, call: "*.addErrorMiddleware", when: {is: ["true"]}}
  - {flaw: debug-mode, assign: "*.{debug,displayErrorDetails}", when: {is: ["true"]}, files: [config/app.php, settings.php]}
  - {flaw: world-writable, call: chmod, when: {argument: 1, is: ["511", "438"]}}
  - {flaw: xxe, call: [simplexml_load_string, simplexml_load_file, "*.loadXML", SimpleXMLElement], when: {argument: 1+, is: LIBXML_NOENT}, severity: medium,
     message: resolves entities that can read local files.}
  - {flaw: session-fixation, assign: "$_SESSION.{user,user_id,userid,uid,username,logged_in,loggedin,authenticated}", unless: {is: ["null", "false"]},
     near: password, not_near: regenerate}
  - {flaw: hardcoded-password, call: [mysqli_connect, mysql_connect, mysqli, PDO], when: {argument: 2, is: "<literal>"}, severity: medium,
     message: signs in with a password that is written in the code.}
  - {flaw: stack-trace-exposure, call: [die, exit], when: {holds: [mysql_error, mysqli_error, pg_last_error, db.error, conn.error, mysqli.error]}, not_mentions: [argv, PHP_SAPI, STDERR], severity: low,
     message: "sends the database's error, which quotes the query, to the client."}
  - {flaw: debug-mode, call: phpinfo, not_near: [admin, auth, login, permission, ob], message: shows the server's settings and environment to whoever asks.}
  - {flaw: session-fixation, call: session_id, when: {is: "<request>"}, message: lets a request choose its session's id., fix: Let PHP choose the id.}
  - {flaw: trusted-cookie, value: "$_COOKIE.{admin,is_admin,isAdmin,role,user_role,user_id,userId,userid,uid,logged_in,authenticated}", not_near: [hmac, hash, token, signature, verify]}

examples:
  - failing: |
      <?php
      ini_set('display_errors', '1'); // finding: debug-mode
      header('Access-Control-Allow-Origin: ' . $_SERVER['HTTP_ORIGIN']); // finding: permissive-cors
      header('Access-Control-Allow-Credentials: true');
      error_log('login with ' . $_POST['password']); // finding: logged-password
      JWT::encode($claims, 'secret', 'HS256'); // finding: hardcoded-key
      echo $error->getTraceAsString(); // finding: stack-trace-exposure
      preg_match('/^(\w+ ?)+$/', $name); // finding: redos
    passing: |
      <?php
      if (getenv('APP_DEBUG')) {
          ini_set('display_errors', '1');
      }
      error_log($error->getTraceAsString());
