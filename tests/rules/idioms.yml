title: Ways to read a request, to move its data about, and to use it

examples:
  - path: idioms.py
    failing: |
      import base64, collections, helpers
      from flask import make_response, request, session
      def t15():
          p = request.host
          eval(p)  # finding: code-injection
      def t19():
          p = request.environ["HTTP_X"]
          eval(p)  # finding: code-injection
      def t45():
          p = request.args.get("a")
          b = "abc"
          if b.startswith("x"):
              b = p
          eval(b)
      def t46():
          p = request.args.get("a")
          b = "abc"
          if len(b) > 5:
              b = p
          eval(b)
      def t52():
          p = request.args.get("a")
          l = [p, "a"]
          del l[0]
          b = l[0]
          eval(b)
      def t53():
          p = request.args.get("a")
          l = [p]
          l.insert(0, "a")
          b = l[0]
          eval(b)
      def t54():
          p = request.args.get("a")
          l = [p]
          l.clear()
          l.append("a")
          b = l[0]
          eval(b)
      def t56():
          p = request.args.get("a")
          d = collections.deque()
          d.appendleft(p)
          b = d.popleft()
          eval(b)  # finding: code-injection
      def t57():
          p = request.args.get("a")
          import queue
          q = queue.Queue()
          q.put(p)
          b = q.get()
          eval(b)  # finding: code-injection
      def t60():
          p = request.args.get("a")
          b = "{0[a]}".format({"a": p})
          eval(b)  # finding: code-injection
      def t61():
          p = request.args.get("a")
          b = "{0[a]}".format({"a": "x", "b": p})
          eval(b)
      def t72():
          p = request.args.get("a")
          x = 10 // 3
          b = p if x != 3 else "a"
          eval(b)
      def t79():
          p = request.args.get("a")
          b = "{a}".format_map({"a": p})
          eval(b)  # finding: code-injection
      def t81():
          p = request.args.get("a")
          import types
          o = types.SimpleNamespace(a=p)
          b = o.a
          eval(b)  # finding: code-injection
      def t82():
          p = request.args.get("a")
          import types
          o = types.SimpleNamespace(a=p, c="x")
          b = o.c
          eval(b)
      def t86():
          b = request.args.get("a")
          import subprocess
          subprocess.run(b)  # finding: command-injection
      def t92():
          b = request.args.get("a")
          import yaml
          yaml.full_load(b)  # finding: unsafe-deserialization
      def t108():
          b = request.args.get("a")
          r = make_response("a")
          r.set_cookie("session_id", b)  # finding: insecure-cookie
      def t111():
          b = request.args.get("a")
          import flask
          flask.session[b] = "1"  # finding: trust-boundary
      def t113():
          b = request.args.get("a")
          session.update(u=b)  # finding: trust-boundary
      def t117():
          b = request.args.get("a")
          import lxml.etree
          r = lxml.etree.parse(open("a"))
          r.xpath(b)  # finding: xpath-injection
      def t134():
          b = request.args.get("a")
          import hashlib
          h = hashlib.sha1()  # finding: weak-hash
          h.update(b.encode())
          return h.hexdigest()
      def t136():
          b = request.args.get("a")
          import random
          v = str(random.getrandbits(32))
          k = "rememberMe"
          helpers.utils.mysession[k] = v  # finding: weak-random
      def t138():
          b = request.args.get("a")
          import random
          v = str(base64.b64encode(random.randbytes(32)))
          r = make_response("a")
          r.set_cookie("remember", v, secure=True, httponly=True)  # finding: weak-random
  - path: idioms.go
    failing: |
      package a
      import ("bytes"; "encoding/base64"; "fmt"; "io"; "math/rand"; "net/http"; "os/exec"; "strconv"; "strings"; "sync"; ttemplate "text/template")
      import ("github.com/gorilla/sessions"; "github.com/beevik/etree"; "github.com/lestrrat-go/libxml2/parser")
      var store = sessions.NewCookieStore(key)
      func set(d *string, s string) { *d = s }
      func t12(w http.ResponseWriter, r *http.Request) {
        p := r.Host
        exec.Command("sh", "-c", p) // finding: command-injection
      }
      func t14(w http.ResponseWriter, r *http.Request) {
        _, h, _ := r.FormFile("a")
        p := h.Filename
        exec.Command("sh", "-c", p) // finding: command-injection
      }
      func t16(w http.ResponseWriter, r *http.Request) {
        buf := new(bytes.Buffer)
        buf.ReadFrom(r.Body)
        p := buf.String()
        exec.Command("sh", "-c", p) // finding: command-injection
      }
      func t17(w http.ResponseWriter, r *http.Request) {
        var buf bytes.Buffer
        io.Copy(&buf, r.Body)
        p := buf.String()
        exec.Command("sh", "-c", p) // finding: command-injection
      }
      func t18(w http.ResponseWriter, r *http.Request) {
        buf := make([]byte, 9)
        r.Body.Read(buf)
        p := string(buf)
        exec.Command("sh", "-c", p) // finding: command-injection
      }
      func t24(w http.ResponseWriter, r *http.Request) {
        var p string
        fmt.Sscanf(r.FormValue("a"), "%s", &p)
        exec.Command("sh", "-c", p) // finding: command-injection
      }
      func t32(w http.ResponseWriter, r *http.Request) {
        p := r.FormValue("a")
        l := []string{}
        l = append(l, "s")
        l = append(l, p)
        l = append(l, "m")
        l = l[1:]
        b := l[1]
        exec.Command("sh", "-c", b)
      }
      func t33(w http.ResponseWriter, r *http.Request) {
        p := r.FormValue("a")
        l := []string{"s", p, "m"}
        l = l[1:]
        b := l[0]
        exec.Command("sh", "-c", b) // finding: command-injection
      }
      func t34(w http.ResponseWriter, r *http.Request) {
        p := r.FormValue("a")
        var l []string
        l = append(l, "s", p)
        b := l[0]
        exec.Command("sh", "-c", b)
      }
      func t35(w http.ResponseWriter, r *http.Request) {
        p := r.FormValue("a")
        l := make([]string, 0)
        l = append(l, "s", p)
        b := l[0]
        exec.Command("sh", "-c", b)
      }
      func t40(w http.ResponseWriter, r *http.Request) {
        p := r.FormValue("a")
        ch := make(chan string)
        go func() { ch <- p }()
        b := <-ch
        exec.Command("sh", "-c", b) // finding: command-injection
      }
      func t41(w http.ResponseWriter, r *http.Request) {
        p := r.FormValue("a")
        var b string
        q := &b
        *q = p
        exec.Command("sh", "-c", b) // finding: command-injection
      }
      func t49(w http.ResponseWriter, r *http.Request) {
        p := r.FormValue("a")
        d, _ := base64.StdEncoding.DecodeString(base64.StdEncoding.EncodeToString([]byte(p)))
        b := string(d)
        exec.Command("sh", "-c", b) // finding: command-injection
      }
      func t51(w http.ResponseWriter, r *http.Request) {
        p := r.FormValue("a")
        var sb strings.Builder
        for _, c := range p {
        sb.WriteRune(c)
        }
        b := sb.String()
        exec.Command("sh", "-c", b) // finding: command-injection
      }
      func t52(w http.ResponseWriter, r *http.Request) {
        p := r.FormValue("a")
        var m sync.Map
        m.Store("a", p)
        v, _ := m.Load("a")
        b := v.(string)
        exec.Command("sh", "-c", b) // finding: command-injection
      }
      func t61(w http.ResponseWriter, r *http.Request) {
        p := r.FormValue("a")
        b := "abc"
        if len(b) > 5 {
        b = p
        }
        exec.Command("sh", "-c", b)
      }
      func t68(w http.ResponseWriter, r *http.Request) {
        p := r.FormValue("a")
        var b string
        set(&b, p)
        exec.Command("sh", "-c", b) // finding: command-injection
      }
      func t86(w http.ResponseWriter, r *http.Request) {
        b := r.FormValue("a")
        fmt.Fprintf(w, "<p>%s %d</p>", b, 1) // finding: xss
      }
      func t90(w http.ResponseWriter, r *http.Request) {
        b := r.FormValue("a")
        io.Copy(w, strings.NewReader(b)) // finding: xss
      }
      func t91(w http.ResponseWriter, r *http.Request) {
        b := r.FormValue("a")
        t, _ := ttemplate.New("a").Parse("<p>{{.}}</p>")
        t.Execute(w, b) // finding: xss
      }
      func t94(w http.ResponseWriter, r *http.Request) {
        b := r.FormValue("a")
        w.Header().Set("X-A", "application/x")
        w.Header().Set("Content-Type", "text/html")
        w.Write([]byte(b)) // finding: xss
      }
      func t102(w http.ResponseWriter, r *http.Request) {
        b := r.FormValue("a")
        http.SetCookie(w, &http.Cookie{Name: "session", Value: b}) // finding: insecure-cookie
      }
      func t104(w http.ResponseWriter, r *http.Request) {
        b := r.FormValue("a")
        c := http.Cookie{Name: "session", Value: b}
        c.Secure = true
        c.HttpOnly = true
        http.SetCookie(w, &c)
      }
      func t105(w http.ResponseWriter, r *http.Request) {
        b := r.FormValue("a")
        s, _ := store.Get(r, "s")
        s.Values["u"] = b // finding: trust-boundary
      }
      func t106(w http.ResponseWriter, r *http.Request) {
        b := r.FormValue("a")
        s, _ := store.Get(r, "s")
        s.Values[b] = "a" // finding: trust-boundary
      }
      func t109(w http.ResponseWriter, r *http.Request) {
        b := r.FormValue("a")
        doc.FindElements("//a[@b='"+b+"']") // finding: xpath-injection
      }
      func t111(w http.ResponseWriter, r *http.Request) {
        b := r.FormValue("a")
        x := parser.New(parser.XMLParseNoEnt)
        x.ParseString(b) // finding: xxe
      }
      func t119(w http.ResponseWriter, r *http.Request) {
        b := r.FormValue("a")
        v := strconv.Itoa(rand.Intn(99))
        http.SetCookie(w, &http.Cookie{Name: "remember", Value: v, Secure: true, HttpOnly: true}) // finding: weak-random
      }
      func t120(w http.ResponseWriter, r *http.Request) {
        b := r.FormValue("a")
        token := rand.Perm(9) // finding: weak-random
      }
  - path: sinks.js
    failing: |
      const app = require('express')(), crypto = require('crypto'), mathjs = require('mathjs');
      app.post('/e', async (req, res) => {
        mathjs.eval(req.body.e); // finding: code-injection
        res.cookie('token', t); // finding: insecure-cookie
        res.send(`Hello ${req.query.a}`); // finding: xss
        res.cookie('session', Math.random(), { httpOnly: true }); // finding: weak-random
        crypto.createHmac('sha256', 'abcdefgh'); // finding: hardcoded-key
        db.collection('a').aggregate([{ $match: { a: req.body.a } }]); // finding: nosql-injection
        req.session.role = req.body.role; // finding: trust-boundary
      });
  - path: browser.js
    failing: |
      const q = new URLSearchParams(location.search).get('q');
      $('#a').append('<b>' + q + '</b>'); // finding: xss
      frame.srcdoc = q; // finding: xss
      window.open(q); // finding: open-redirect
      window.addEventListener('message', (e) => { box.innerHTML = e.data; }); // finding: xss
      a.setAttribute('onclick', q); // finding: xss
  - path: sinks.rb
    failing: |
      def third
        User.where(params[:w]) # finding: sql-injection
        cookies[:auth_token] = current_user.token # finding: insecure-cookie
        render html: params[:a].html_safe # finding: xss
        Nokogiri::XML(params[:x], nil, nil, Nokogiri::XML::ParseOptions::NOENT) # finding: xxe
        system("ls #{params[:f].original_filename}") # finding: command-injection
        render params[:t] # finding: path-traversal
        User.sum(params[:c]) # finding: sql-injection
      end
  - path: sinks.php
    failing: |
      <?php
      echo $_SERVER['REQUEST_URI'];
      echo urldecode($_SERVER['REQUEST_URI']); // finding: xss
      setcookie('session', $id); // finding: insecure-cookie
      header('Location: ' . $_GET['a']); // finding: open-redirect
      `ls {$_GET['a']}`; // finding: command-injection
      var_dump($_GET['a']); // finding: xss
      print $_GET['a']; // finding: xss
  - path: fields.py
    failing: |
      from django.utils.html import escape, mark_safe
      def badge(user, email):
          mark_safe(f"<b>{user.username}</b>")  # finding: xss
          mark_safe(f"<b>{escape(user.username)}</b> {user.id} {email}")
  - path: merge.js
    failing: |
      exports.merge = function merge(target, source) {
        for (const key in source) {
          if (typeof source[key] === 'object') merge(target[key], source[key]);
          else target[key] = source[key]; // finding: prototype-pollution
        }
      };
      exports.setCell = (table, row, column) => { table[row][column] = 1; };
  - path: entries.py
    failing: |
      import os
      from pathlib import PurePosixPath
      def unpack(archive, root):
          for entry in archive.getmembers():
              os.link("a", root / PurePosixPath(entry.name).name)
              os.link("a", root / PurePosixPath(entry.name))  # finding: archive-extraction
  - path: settings.py
    failing: |
      import graphene, hashlib, os
      from flask import request
      hashlib.sha256(request.form["password"].encode())  # finding: weak-hash
      class Query(graphene.ObjectType):
          def resolve_status(self, info, host):
              return eval(host)  # finding: code-injection
  - path: Login.java
    failing: |
      import org.springframework.web.bind.annotation.*;
      class Login {
        boolean enter(@RequestParam String password) {
          if (password.equals("********")) return false;
          return "letmein".equals(password); // finding: hardcoded-password
        }
      }
  - path: errors.js
    failing: |
      try { draw(); } catch (err) {
        $('#box').append('<p>' + err + '</p>'); // finding: xss
        $('#box').append('<p>' + escapeHtml(err) + '</p>');
      }
  - path: jobs.ts
    failing: |
      import { Query, Body, ParseIntPipe } from '@nestjs/common';
      import { IsUUID, IsString, Matches } from 'class-validator';
      import { exec } from 'child_process';
      class Job { @IsUUID() id: string; @IsString() name: string; @Matches(/^\w+$/) word: string; }
      export class Jobs {
        run(@Body() job: Job, @Query('n', ParseIntPipe) count) {
          exec('ls ' + job.id + job.word + count);
          exec('ls ' + job.name); // finding: command-injection
        }
      }
  - path: hashed.go
    passing: |
      package a
      import ("database/sql"; "net/http"; "golang.org/x/crypto/bcrypt")
      func save(db *sql.DB, password string) { db.Exec("INSERT INTO users (password) VALUES (?)", password) }
      func join(db *sql.DB, r *http.Request) {
        hashed, _ := bcrypt.GenerateFromPassword([]byte(r.FormValue("password")), 10)
        save(db, string(hashed))
        db.Exec("UPDATE users SET password = '" + string(hashed) + "'")
      }
  - path: answers.py
    passing: |
      import io, random, requests, zipfile
      from flask import request
      token = requests.post("https://example.org", str(random.random())).text
      zipfile.ZipFile(io.BytesIO(request.data))
  - path: interfaces.go
    failing: |
      package a
      import ("net/http"; "os")
      type Files interface { Drop(name Name) }
      type Disk struct{}
      func (d *Disk) Drop(name Name) { os.Remove(name.Text) } // finding: path-traversal
      type Cache struct{}
      func (c *Cache) Drop(key Key) { os.Remove(key.Text) }
      func serve(files Files, r *http.Request) { files.Drop(Name{Text: r.FormValue("a")}) }
  - path: client.php
    passing: |
      <?php
      $answer = $client->request('GET', 'https://example.org');
      unlink($answer->headers['name']);
  - path: hosts.rb
    passing: |
      def own(url)
        uri = URI.parse(url)
        return url if uri.host.blank?
        return unless uri.host.casecmp?(request.host)
        uri.to_s
      end
      def leave
        redirect_to own(params[:to]) || "/"
      end
  - path: scripts.py
    failing: |
      import subprocess
      from flask import request
      def view():
          text = request.args["a"]
          subprocess.run(["python3", "-u", "tool.py", "-c", text])
          subprocess.run(["python3", "-m", "pytest", "-c", text])
          subprocess.run(["node", "server", "-p", text])
          subprocess.run(["bash", "deploy.sh", "-c", text])
          subprocess.run(["bash", "-o", "pipefail", "-c", text])  # finding: command-injection
          subprocess.run(["cmd", "/d", "/v:on", "/c", text])  # finding: command-injection
          subprocess.run(["docker", "exec", "web", "sh", "-c", text])  # finding: command-injection
  - path: hidden.go
    failing: |
      package main
      import ("net/http"; "os")
      func left(w http.ResponseWriter, r *http.Request) {
          name := "fixed"
          for _, key := range keys {
              if key != "" {
                  name := r.FormValue(key)
                  print(name)
                  break
              }
          }
          os.Remove("/a/" + name)
      }
      func kept(w http.ResponseWriter, r *http.Request) {
          name := "fixed"
          if ready() {
              name := r.FormValue("a")
              for more() {
                  break
              }
              os.Remove("/b/" + name)  // finding: path-traversal
          }
      }
