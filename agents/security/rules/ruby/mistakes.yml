title: Keys, CORS, tokens, debugging, leaks and slow patterns in Ruby
languages: [ruby]

sinks:
  - {flaw: permissive-cors, assign: "*.Access-Control-Allow-Origin", mentions: Access-Control-Allow-Credentials}
  - {flaw: redos, call: "Regexp.{new,compile}"}
  - {flaw: redos, call: "*.{match,match?,scan,sub,gsub,split}", when: {is: "<regex>"}, shape: regex, argument: receiver, other: 0}
  - {flaw: redos, call: "*.{match,match?}", when: {argument: receiver, is: "<regex>"}, shape: regex, other: receiver}
  - {flaw: redos, call: "=~", shape: regex, other: 1}
  - {flaw: weak-hash, call: "Digest.{MD5,SHA1,SHA256,SHA512}.{hexdigest,digest}",
     not_mentions: [BCrypt, argon2, scrypt, pbkdf2, pbkdf2_hmac, password_hash, pwnedpasswords], message: "which hashes a password so fast that it is quick to guess."}
  - {flaw: log-injection, call: "logger.{info,warn,error}", shape: built, once: true,
     when: [{is: ["*login*", "*log in*", "*logged in*", "*sign in*", "*sign-in*", "*signin*", "*to authenticate*", "*authentication fail*", "*failed authentication*"]}, {argument: all, is: "<request>"}],
     unless: [{is: ["*%r*", "*%q*", "*%j*"]}, {argument: all, holds: "<password>"}]}
  - {flaw: unrestricted-upload, call: "File.{open,write,binwrite}", when: {is: "<upload>"}, near: public}

unsafe:
  - {flaw: redos, call: "Regexp.{new,compile}", assign: <regex>, shape: regex, other: 0, message: can take very long to match.}
  - {flaw: hardcoded-key, assign: ["*.{secret_key_base,secret_token}", config.secret_key], when: {is: "<literal>"}}
  - {flaw: hardcoded-key, call: "JWT.{encode,decode}", when: &key {argument: 1, is: "<literal>"}}
  - {flaw: hardcoded-key, call: set, when: [{is: session_secret}, *key]}
  - {flaw: logged-password, call: "logger.{debug,info,warn,error,fatal}", when: {holds: "<password>"}}
  - {flaw: returned-password, call: render, when: {argument: [json, plain, html, xml], holds: "<password>"}}
  - {flaw: stack-trace-exposure, call: [render, halt], when: {argument: [1, json, plain, html, xml], holds: [backtrace, full_message]}}
  - {flaw: unverified-token, call: JWT.decode, when: {argument: 2, is: ["false"]}, not_mentions: [algorithm, algorithms]}
  - {flaw: debug-mode, assign: "*.consider_all_requests_local", when: {is: ["true"]}, replace: "true", with: "false"}
  - {flaw: world-writable, call: "{File,FileUtils}.{chmod,chmod_R}", when: {is: ["511", "438"]}}
  - {flaw: weak-cipher, call: "RSA.{new,generate}", when: {is: ["512", "768", "1024"]}, message: makes a key that is short enough to break., fix: Use 2048 bits or more.}
  - {flaw: missing-csrf-check, assign: "*.allow_forgery_protection", when: {is: ["false"]}}
  - {flaw: autoescape-off, assign: "*.escape_html_entities_in_json", when: {is: ["false"]}, message: lets JSON that is put in a page close its script.}
  - {flaw: trusted-cookie, value: "cookies.{admin,is_admin,isAdmin,role,user_role,user_id,userId,userid,uid,logged_in,authenticated}"}

examples:
  - failing: |
      Rails.application.config.secret_key_base = "secret" # finding: hardcoded-key
      config.consider_all_requests_local = true # finding: debug-mode
      NAME = /\A(\w+-?)+\z/ # finding: redos
      def create
        Rails.logger.info("login with #{params[:password]}") # finding: logged-password
        JWT.decode(params[:token], nil, false) # finding: unverified-token
      rescue => e
        render json: { trace: e.backtrace } # finding: stack-trace-exposure
      end
  - path: config/environments/development.rb
    passing: |
      config.consider_all_requests_local = true
      config.secret_key_base = "secret"
