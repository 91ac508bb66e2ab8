title: Flask, Quart and Werkzeug
languages: [python]

sources:
  - {value: "request.{args,form,values,cookies,files,query_string,view_args}", text: true}
  - {value: "{flask,quart}.request.{headers,data,stream,user_agent,authorization,content_type,mimetype,origin,access_route,accept_languages,accept_mimetypes,
                                     accept_charsets,accept_encodings,content_encoding,content_md5,mimetype_params,pragma,if_match,if_none_match}", text: true}
  - {value: "{flask,quart}.request.{url,path,full_path,base_url}", text: true, for: [open-redirect, ssrf]}
  - {value: ["{flask,quart}.request.json", "request.{get_json,get_data}"]}
  - {value: ["{flask,quart}.request.environ.{HTTP_*,QUERY_STRING,PATH_INFO,RAW_URI,REQUEST_URI}"], text: true}
  - {call: request.environ.get, when: {is: [HTTP_*, QUERY_STRING]}, unless: {is: [HTTP_HOST, HTTP_REFERER]}, text: true}
  # No page can make a visitor's browser name another host.
  - {value: "{flask,quart}.request.{host,host_url,url_root}", text: true, for: [open-redirect, xss, ssrf]}
  - {call: RequestParser.parse_args, text: true}
  - {value: "{StringField,TextAreaField,PasswordField,HiddenField,URLField,EmailField,SearchField,FileField}.data", text: true}
  # Going back to the page that linked here gives an attacker nothing new.
  - {value: "{flask,quart}.request.referrer", text: true, for: open-redirect}

handlers:
  - decorator: "*.{route,get,post,put,patch,delete}"
    mentions: [flask, quart, bottle, route]
    when: {is: "/*"}
    text: true
    flaw: xss
    shape: html
  - {method: "MethodView.{get,post,put,patch,delete}", mentions: flask, not_mentions: [flask_smorest, flask_restful, flask_restx], text: true, flaw: xss, shape: html}
  - {method: "{MethodView,Resource}.{get,post,put,patch,delete}", mentions: [flask, flask_restful, flask_restx], text: true}
  - {decorator: "*.on", mentions: flask_socketio}
  - {call: "*.add_url_rule", text: true, flaw: xss, shape: html}

sinks:
  - {flaw: template-injection, call: "*.{render_template_string,stream_template_string}", argument: [0, source]}
  - {flaw: xss, call: ["{flask,quart}.{make_response,Response}", "{flask,markupsafe}.Markup", "{Flask,current_app}.{make_response,response_class}"], argument: [0, response], shape: html,
     unless: {argument: [mimetype, content_type, Content-Type], is: ["application/*", text/plain*, text/csv*]}}
  - {flaw: xss, call: "{flask.Response,make_response}.set_data", assign: "{flask.Response,make_response}.data", shape: markup}
  - {flaw: xss, call: "*.render_template_string", when: {is: ["*|safe*", "*| safe*"]}, argument: all, shape: html}
  - {flaw: open-redirect, assign: "{Response,make_response}.location"}
  - {flaw: open-redirect, call: "headers.{add,set}", when: {is: Location}, argument: 1}
  - {flaw: path-traversal, call: "{Flask,current_app}.{open_resource,open_instance_resource}"}
  - {flaw: open-redirect, call: "{flask,quart,utils,Flask}.redirect", argument: [0, location]}
  - {flaw: path-traversal, call: ["{flask,quart}.{send_file,send_from_directory}"], argument: [0, path_or_file, directory]}
  - {flaw: path-traversal, call: "*.save", argument: 0, mentions: [flask, quart]}
  - {flaw: trust-boundary, assign: "{flask,quart}.session.*", shape: deep}
  - {flaw: trust-boundary, call: "{flask,quart}.session.{update,setdefault}", argument: all, shape: deep}
  - {flaw: weak-random, assign: "*session.*", severity: low}
  - {flaw: weak-random, call: "*.set_cookie", argument: [1, value], when: &identifies {argument: [0, key], is: ["*session*", "*token*", "*auth*", "*remember*", "*jwt*", sid, uid, "user*", "*role", "*admin"]}}
  - {flaw: weak-random, call: "*.set_cookie", argument: [1, value], unless: *identifies, severity: low}
  - {flaw: xss, call: flask.make_response, when: {is: "<list>"}, unless: {is: "<object>"}, shape: built}
  - {flaw: open-redirect, call: "{flask,quart}.Response", argument: Location}

unsafe:
  - {flaw: insecure-cookie, assign: "*.set_cookie.{secure,httponly}", when: {is: ["false"]}, replace: "False", with: "True"}
  - {flaw: insecure-cookie, assign: "*.{SESSION_COOKIE_SECURE,SESSION_COOKIE_HTTPONLY}", when: {is: ["false"]}, replace: "False", with: "True"}
  - {flaw: insecure-cookie, assign: [SESSION_COOKIE_HTTPONLY, "{EncryptedCookieStorage,RedisStorage,MemcachedStorage,SimpleCookieStorage}.httponly"], when: {is: ["false"]},
     not_mentions: INSTALLED_APPS, replace: "False", with: "True"}
  - flaw: insecure-cookie
    call: "*.set_cookie"
    when: *identifies
    unless: [{argument: [6, httponly, secure]}, &forgery {argument: [0, key], is: "*srf*"}, &cleared {argument: [1, value], is: ""}]
    message: sets a cookie that identifies its user, and lets scripts read it.
    fix: Pass `httponly=True` and `secure=True`.
  - {flaw: insecure-cookie, call: "*.set_cookie", when: [*identifies, {argument: httponly, is: ["true"]}], unless: [{argument: secure}, *forgery, *cleared], severity: low,
     message: sets a cookie that identifies its user without `Secure`.}

sanitisers:
  - {call: "*.{get,getlist}", when: {argument: [2, type], is: [int, float, bool]}}
  - {call: "*.safe_join", for: path-traversal}

guards:
  - {assign: "*.{Content-Type,content_type,mimetype}", unless: {is: "*html*"}, test: hardens, for: xss}
  - {call: "headers.{add,set}", when: {is: Content-Type}, unless: {argument: 1, is: "*html*"}, test: hardens, for: xss}

exits:
  - call: "{flask,quart,exceptions}.abort"

examples:
  - failing: |
      from flask import Flask, redirect, render_template_string, request, send_file
      app = Flask(__name__)
      @app.route("/hello/<name>")
      def hello(name):
          render_template_string("Hi " + request.form["a"])  # finding: template-injection
          redirect(request.args.get("next")).set_cookie("a", "b", secure=True)  # finding: open-redirect
          send_file("/srv/" + name)  # finding: path-traversal
          app.response.set_cookie("a", "b", secure=False)  # finding: insecure-cookie
          return f"<h1>{name}</h1>"  # finding: xss
    passing: |
      from flask import Flask, abort, jsonify, redirect, render_template, request, send_from_directory
      from markupsafe import escape
      from urllib.parse import urlparse
      app = Flask(__name__)
      @app.route("/user/<int:id>/<name>")
      def user(id, name):
          send_from_directory("/srv", name)
          if id:
              return f"<h1>{id} {escape(name)}</h1>"
          return jsonify(name=name) if name else render_template("a.html", name=name)
      @app.route("/go")
      def go():
          target = request.args["next"]
          if urlparse(target).netloc != "example.org":
              abort(400)
          return redirect(target)
  - failing: |
      from flask import request, session
      session["role"] = request.form["role"]  # finding: trust-boundary
