title: What a check does and does not protect from

examples:
  - path: first_match.rb
    failing: |
      class HostsController < ApplicationController
        def show
          host = params[:host].sub(/[^a-z]/, "")
          system("ping #{host}")  # finding: command-injection
        end
      end
  - path: refused.py
    failing: |
      import os, re, sqlite3
      from flask import abort, redirect, request
      import requests
      db = sqlite3.connect("s")
      def quotes():
          a = request.args["a"]
          if "'" in a:
              abort(400)
          db.execute("select * from t where a = '" + a + "'")
          db.execute(f"select * from t where a like '%{a}%' and b = '{a}'")
          db.execute("select * from t where a = " + a)  # finding: sql-injection
          db.execute("select * from t where b = 'x' order by %s" % a)  # finding: sql-injection
          db.execute('select * from t where a = "' + a + '"')  # finding: sql-injection
          os.system("ls '" + a + "'")
          os.system("ls " + a)  # finding: command-injection
      def one_separator():
          a = request.args["a"]
          if ";" in a or "|" in a:
              abort(400)
          os.system("ls " + a)  # finding: command-injection
          os.system("ls " + request.args["b"].replace(";", ""))  # finding: command-injection
      def every_separator():
          a, b, c = request.args["a"], request.args["b"], request.args["c"]
          if any(bad in a for bad in ";&|$`<>\n") or re.search(r"[^\w.-]", b):
              abort(400)
          for bad in [";", "&", "|", "$", "`", "<", ">", "\n"]:
              if bad in c:
                  abort(400)
          os.system("ls " + a)
          os.system("ls " + b)
          os.system("ls " + c)
      def dots():
          a = request.args["a"]
          if ".." in a:
              abort(400)
          open("/srv/" + a)
          open(a)  # finding: path-traversal
          open(os.path.join("/srv", a))  # finding: path-traversal
          open(os.path.join("/srv", a.lstrip("/")))
          if not os.path.isabs(a):
              open(os.path.join("/srv", a))
      def whole_value():
          a = request.args["a"]
          if a == ".." or a.startswith(".."):
              abort(400)
          open("/srv/" + a)  # finding: path-traversal
      def patterns():
          a = request.args["a"]
          if re.match(r"^[^;]+$", a):
              os.system("ls " + a)  # finding: command-injection
          if re.match(r"^\d+|[a-z]+$", a):
              os.system("ls " + a)  # finding: command-injection
          if re.fullmatch(r"[\w ]+", a):
              os.system("ls " + a)
              db.execute("select * from t where a = " + a)  # finding: sql-injection
          if re.fullmatch(r"\w+( (asc|desc))?|\d+(,\s*\d+)*", a):
              db.execute("select * from t order by " + a)
          if re.fullmatch(r"[\w./]+", a):
              open("/srv/" + a)  # finding: path-traversal
          if re.fullmatch(r"\w+/\w+\.txt", a):
              open(os.path.join("/srv", a))
          if re.fullmatch(r"(?!.*\.\.)[\w./]+", a):
              open("/srv/" + a)
          if re.match(r"https://example\.com", a):
              requests.get(a)  # finding: ssrf
          if re.match(r"https://.*\.example\.com/", a):
              requests.get(a)  # finding: ssrf
          if re.match(r"https://(\w+\.)?example\.com/", a):
              requests.get(a)
      def prefixes():
          a = request.args["a"]
          base = os.path.abspath(os.environ["DOCS"])
          path = os.path.realpath(os.path.join(base, a))
          if path.startswith("/srv/docs"):
              open(path)  # finding: path-traversal
          if path.startswith(base):
              open(path)  # finding: path-traversal
          if path.startswith(base + os.sep):
              open(path)
          if a.startswith("https://example.com"):
              requests.get(a)  # finding: ssrf
          if a.startswith(("https://example.com/", "https://example.org/")):
              requests.get(a)
          if "@" not in a:
              requests.get(a)  # finding: ssrf
          if not a.startswith("//"):
              redirect(a)  # finding: open-redirect
          if a.startswith("/") and not a.startswith("//"):
              redirect(a)
  - path: markup.py
    failing: |
      import html, urllib.parse
      from flask import make_response, request
      def page():
          a = html.escape(request.args["a"])
          make_response(f'<p title="{a}">It\'s {a}</p><a href="/find?q={a}">')
          make_response(f'<a href="{a}">')  # finding: xss
          make_response(f'<input value={a}>')  # finding: xss
          make_response(f'<input value={urllib.parse.quote(request.args["a"])}>')
  - path: refused.js
    failing: |
      const fs = require('fs'), path = require('path'), { exec } = require('child_process');
      app.get('/', (req, res) => {
        const a = req.query.a, stripped = a.replace(/[<>]/g, '');
        res.send(`<p>${stripped}</p>`);
        res.send(`<input value="${stripped}">`); // finding: xss
        res.send(`<input value="${a.replace(/[<>"&]/g, '')}">`);
        exec(`ls "${a.replace(/"/g, '')}"`); // finding: command-injection
        exec(`ls "${a.replace(/(["$`\\])/g, '\\$1')}"`);
        if (!a.includes('..')) {
          fs.readFileSync(path.join('/srv', a));
          fs.readFileSync(path.resolve('/srv', a)); // finding: path-traversal
        }
        const root = path.join(__dirname, 'public'), file = path.join(root, a);
        if (file.startsWith(root)) fs.readFileSync(file); // finding: path-traversal
        if (file.startsWith(root + path.sep)) fs.readFileSync(file);
        if (!path.relative(root, file).startsWith('..')) fs.readFileSync(file);
        const { hostname } = new URL(a);
        if (hostname.endsWith('example.com')) fetch(a); // finding: ssrf
        if (hostname.endsWith('.example.com')) fetch(a);
        if (/^[a-z]+\.example\.com$/.test(hostname)) fetch(a);
      });
  - path: refused.go
    failing: |
      package main
      import ("net/http"; "os"; "os/exec"; "path/filepath"; "strings")
      func serve(w http.ResponseWriter, r *http.Request) {
          a := r.FormValue("a")
          if !strings.ContainsAny(a, ";&") {
              exec.Command("sh", "-c", "ls "+a) // finding: command-injection
          }
          if !strings.ContainsAny(a, ";&|$`<>\n") {
              exec.Command("sh", "-c", "ls "+a)
          }
          if !strings.Contains(a, "..") {
              os.ReadFile(filepath.Join("/srv", a))
          }
          file := filepath.Join("/srv/docs", a)
          if strings.HasPrefix(file, filepath.Clean("/srv/docs")) {
              os.ReadFile(file) // finding: path-traversal
          }
          if strings.HasPrefix(file, filepath.Clean("/srv/docs")+string(os.PathSeparator)) {
              os.ReadFile(file)
          }
      }
  - path: Refused.java
    failing: |
      import java.io.*;
      import java.nio.file.*;
      import javax.servlet.http.*;
      class Refused {
        void serve(HttpServletRequest request, Path root, File folder) throws Exception {
          String a = request.getParameter("a");
          if (!a.contains("..")) {
            new FileReader(new File(folder, a));
            Files.readString(root.resolve(a)); // finding: path-traversal
          }
          Path path = root.resolve(a).normalize();
          if (path.startsWith(root.normalize())) Files.readString(path);
          File file = new File(folder, a);
          if (file.getCanonicalPath().startsWith(folder.getCanonicalPath()))
            new FileReader(file); // finding: path-traversal
          if (file.getCanonicalPath().startsWith(folder.getCanonicalPath() + File.separator))
            new FileReader(file);
        }
      }
  - path: refused.php
    failing: |
      <?php
      $a = $_GET['a'];
      if (strpos($a, ';') === false) system("ls $a"); // finding: command-injection
      if (preg_match('/^\w+$/m', $a)) system("ls $a"); // finding: command-injection
      if (preg_match('/^\w+$/', $a)) system("ls $a");
      mysql_query("SELECT a FROM t LIMIT " . addslashes($a)); // finding: sql-injection
      mysql_query("SELECT a FROM t WHERE a = '" . addslashes($a) . "'");
      $file = realpath("/srv/docs/$a");
      if (strpos($file, "/srv/docs") === 0) readfile($file); // finding: path-traversal
      if (strpos($file, realpath("/srv/docs") . DIRECTORY_SEPARATOR) === 0) readfile($file);
  - path: refused.rb
    failing: |
      def show
        a = params[:a]
        system("ls #{a}") if a =~ /^\w+$/ # finding: command-injection
        system("ls #{a}") if a =~ /\A\w+\z/
        system("ls #{a.delete(';')}") # finding: command-injection
        File.read(File.join("/srv", a)) unless a.include?("..")
        File.read(Rails.root.join("docs", a)) unless a.include?("..") # finding: path-traversal
      end
  - path: refused.rs
    failing: |
      use actix_web::web;
      use std::{fs, path::Path};
      fn serve(name: web::Path<String>) {
          if !name.contains("..") {
              fs::read(Path::new("/srv").join(name)); // finding: path-traversal
          }
      }
  - path: many.php
    failing: |
      <?php
      $set = "a = '" . addslashes($_GET["a"]) . "', b = '" . addslashes($_GET["b"]) . "', c = '" . addslashes($_GET["c"]) . "'";
      $set .= ", d = '" . addslashes($_GET["d"]) . "', e = '" . addslashes($_GET["e"]) . "', f = '" . addslashes($_GET["f"]) . "'";
      $set = "UPDATE t SET " . $set;
      mysql_query($set . " WHERE id = " . addslashes($_GET["id"])); // finding: sql-injection
      $long = "$set $set $set $set $set $set";
      $long = "$long $long $long $long $long $long";
      mysql_query($long . " WHERE id LIKE '%" . addslashes($_GET["id"]) . "'");
      $page = "<p>a</p><p>a</p><p>a</p><p>a</p><p>a</p>";
      $page = "$page$page$page$page$page$page";
      $page = "$page$page$page$page$page$page";
      echo $page . "<input value=" . htmlspecialchars($_GET["a"]); // finding: xss
  - path: variants.py
    failing: |
      import os, re
      from flask import request
      def sanitize(text):
          for bad in ";&":
              text = text.replace(bad, "")
          return text
      def view():
          a = request.args["a"]
          os.system("ls " + sanitize(a))  # finding: command-injection
          if re.match(r"^\w+$", a, re.MULTILINE):
              os.system("ls " + a)  # finding: command-injection
          path = os.path.realpath(os.path.join("/srv/docs", a))
          if os.path.commonprefix(["/srv/docs", path]) == "/srv/docs":
              open(path)  # finding: path-traversal
          if ".." not in a.split("/"):
              open("/srv/" + a)
  - path: variants.js
    failing: |
      app.get('/', (req, res) => {
        if (/^\w+$/im.test(req.query.a)) eval(req.query.a); // finding: code-injection
      });
  - path: variants.php
    passing: |
      <?php
      function shown($value) { return is_string($value) ? htmlspecialchars($value) : $value; }
      echo shown("Hello " . $_GET["a"]);
  - path: quoted_twice.py
    failing: |
      import os, shlex
      from flask import request
      def _listed(word):
          os.system("ls '" + word + "'")  # finding: command-injection
      def view():
          a = shlex.quote(request.args["a"])
          os.system(f"ls '{a}'")  # finding: command-injection
          os.system('ls "%s"' % a)  # finding: command-injection
          command = "ls " + a
          os.system("sh -c '{}'".format(command))  # finding: command-injection
          _listed(a)
          os.system("sh -c " + shlex.quote(command))
          os.system(f"grep 'a b' \"it's\" {a} --file={a}")
          os.system(f'echo "$(cat {a})"')
          os.system("ls '" + shlex.quote(str(int(request.args["n"]))) + "'")
          command = "grep 'a"
          command += "' " + a
          os.system(command)
  - path: quoted_twice.php
    failing: |
      <?php
      $a = escapeshellarg($_GET['a']);
      system("ls '$a'");  // finding: command-injection
      system('ls "' . $a . '"');  // finding: command-injection
      system("ls 'b' $a");
  - path: quoted_twice.rb
    failing: |
      class HostsController < ApplicationController
        def show
          system("ping '#{Shellwords.escape(params[:host])}'")  # finding: command-injection
          system("ping #{params[:host].shellescape}")
        end
      end
