title: Everyday code that must stay quiet, and flaws in their usual dress

examples:
  - path: a.py
    passing: |
      import os, re, subprocess, requests, secrets, random, hashlib, shlex, json
      from urllib.parse import urlparse
      from pathlib import Path
      from flask import Flask, request, redirect, url_for, abort, send_file, make_response, Response
      from werkzeug.utils import secure_filename
      app = Flask(__name__)
      BASE = Path("/srv")
      NAME = re.compile(r"^[a-z]+$")
      HOSTS = {"a.org", "b.org"}
      @app.route("/a", methods=["POST"])
      def a():
          f = request.files["f"]
          f.save(os.path.join("/srv", secure_filename(f.filename)))
          user = User.query.filter_by(name=request.form["n"]).first()
          user.save()
          ids = request.args.getlist("id")
          cur.execute("SELECT a FROM b WHERE id IN (%s)" % ",".join("?" * len(ids)), ids)
          cur.execute("SELECT a FROM b WHERE id IN (" + ",".join(["%s"] * len(ids)) + ")", ids)
          cur.execute("SELECT a FROM b WHERE id IN (" + ",".join("?" for _ in ids) + ")", ids)
          q, args = "SELECT a FROM b WHERE 1=1", []
          if request.args.get("x"):
              q += " AND x = ?"
              args.append(request.args["x"])
          cur.execute(q, args)
          d = "ASC" if request.args.get("d") == "asc" else "DESC"
          cur.execute(f"SELECT a FROM b ORDER BY a {d}")
          p = (BASE / request.args["p"]).resolve()
          if not p.is_relative_to(BASE):
              abort(404)
          send_file(p)
          r = os.path.realpath(os.path.join("/srv", request.args["r"]))
          if os.path.commonpath([r, "/srv"]) != "/srv":
              abort(404)
          open(r)
          s = (BASE / request.args["s"]).resolve()
          if BASE not in s.parents:
              abort(404)
          s.read_text()
          u = request.args["u"]
          parsed = urlparse(u)
          if parsed.scheme != "https" or parsed.hostname not in HOSTS:
              return "no", 400
          requests.get(u)
          n = request.args["next"]
          if urlparse(n).netloc:
              n = "/"
          redirect(n)
          m = request.args["m"]
          if not m.startswith("/") or m.startswith("//"):
              m = "/"
          redirect(m)
          w = request.args["w"]
          if NAME.match(w):
              os.system("ls " + w)
          z = request.args["z"]
          if not all(c.isalnum() for c in z):
              abort(400)
          os.system("ls " + z)
          y = request.args["y"]
          if any(c in y for c in ";|&$`<>\n"):
              abort(400)
          os.system("ls " + y)
          resp = make_response("hi " + request.args["t"])
          resp.headers["Content-Type"] = "text/plain"
          return redirect(url_for("b", x=request.args["x"]))
  - path: b.js
    passing: |
      const express = require('express'), cp = require('child_process'), path = require('path'), fs = require('fs');
      const router = express.Router();
      const SORTS = { name: 'name', age: 'age' };
      router.get('/a', async (req, res) => {
        const ids = req.body.ids;
        await db.query(`SELECT a FROM b WHERE id IN (${ids.map(() => '?').join(',')})`, ids);
        await db.query(`SELECT a FROM b WHERE id IN (${ids.map((_, i) => `$${i + 1}`).join(',')})`, ids);
        await db.query(`SELECT a FROM b ORDER BY ${SORTS[req.query.s] || 'id'} LIMIT ${+req.query.n || 10}`);
        await db.query({ text: 'SELECT a FROM b WHERE c = $1', values: [req.query.c] });
        const file = path.join(ROOT, req.query.f);
        const rel = path.relative(ROOT, file);
        if (rel.startsWith('..') || path.isAbsolute(rel)) return res.sendStatus(400);
        fs.readFileSync(file);
        const u = new URL(req.query.u);
        if (u.hostname !== 'a.org') return res.sendStatus(400);
        await fetch(u.toString());
        await fetch(`${process.env.API}/users/${req.params.id}`);
        const api = new URL('https://a.org/search');
        api.searchParams.set('q', req.query.q);
        await fetch(api);
        const user = await User.findById(req.params.id);
        res.send(user);
        users.find((x) => x.name === req.query.name);
        if (typeof req.body.name !== 'string') return res.sendStatus(400);
        await User.findOne({ name: req.body.name });
        if (!ORDERS.some((o) => o === req.query.o)) return;
        cp.exec('ls ' + req.query.o);
        if (!SORTS[req.query.k]) return;
        cp.exec('ls ' + req.query.k);
        res.render('page', { q: req.query.q });
        res.redirect(req.get('Referrer') ? '/a' : '/b');
        res.status(400).send(new Error('x').message);
      });
  - path: c.js
    failing: |
      const Koa = require('koa'), { execSync } = require('child_process'), mysql = require('mysql'), axios = require('axios');
      const link = mysql.createConnection({});
      router.get('/a', async (ctx) => { execSync('ls ' + ctx.request.query.a); }); // finding: command-injection
      class C { async run(req, res) { const q = this.build(req.params.id); link.query(q); } // finding: sql-injection
        build(id) { return 'SELECT * FROM a WHERE id = ' + id; } }
      module.exports = { async show({ params: { id } }, res) { await axios({ url: req.query.u }); } }; // finding: ssrf
      app.post('/b', auth, wrap(async (req, res) => {
        let sql = 'UPDATE a SET ';
        for (const [k, v] of Object.entries(req.body)) sql += `${k} = ?,`;
        await link.query(sql); // finding: sql-injection
        const { stdout } = await require('util').promisify(require('child_process').exec)(`ls ${req.query.d}`); // finding: command-injection
        new Function('return ' + req.body.e)(); // finding: code-injection
        const { URL } = require('url');
        axios.get(new URL(req.query.u).href); // finding: ssrf
        res.writeHead(302, { Location: req.query.to }); // finding: open-redirect
      }));
  - path: D.java
    failing: |
      import java.sql.*;
      import org.springframework.jdbc.core.JdbcTemplate;
      @RestController
      public class D {
        @Autowired private JdbcTemplate jdbc;
        @PersistenceContext EntityManager em;
        @PostMapping("/a")
        public ResponseEntity<String> a(@RequestBody Dto dto, @RequestParam MultipartFile file, @RequestParam String u) throws Exception {
          jdbc.update(String.format("DELETE FROM a WHERE b = '%s'", dto.getName())); // finding: sql-injection
          em.createQuery("from A where b = '" + dto.getName() + "'"); // finding: sql-injection
          Files.copy(file.getInputStream(), Paths.get("/srv").resolve(file.getOriginalFilename())); // finding: path-traversal
          try (Connection c = DriverManager.getConnection(""); Statement s = c.createStatement()) {
            s.executeQuery("SELECT " + u); // finding: sql-injection
          }
          URL url = new URL(u);
          url.openConnection(); // finding: ssrf
          return ResponseEntity.ok("<p>" + u + "</p>"); // finding: xss
        }
        @GetMapping("/b") public String b(@RequestParam String to) { return "redirect:" + to; } // finding: open-redirect
        void unzip(ZipInputStream in, File dir) throws Exception {
          ZipEntry entry;
          while ((entry = in.getNextEntry()) != null) {
            File out = new File(dir, entry.getName());
            new FileOutputStream(out); // finding: archive-extraction
            if (!out.toPath().normalize().startsWith(dir.toPath())) throw new IOException();
            new FileOutputStream(out);
          }
        }
      }
  - path: ids.js
    failing: |
      const jwt = require('jsonwebtoken');
      const randomId = () => Math.random().toString(36);
      function cacheToken(id) { return 'job:' + id; }
      function findUserByToken() { return randomId(); }
      function makeToken() { return randomId(); } // finding: weak-random
      function start() {
        cacheToken(randomId());
        const token = jwt.sign({ id: randomId() }, process.env.KEY);
      }
  - path: client.go
    failing: |
      package main
      import ("net"; "net/http"; "syscall")
      func fetch(address string) {
          dialer := net.Dialer{Control: func(_, host string, _ syscall.RawConn) error {
              if net.ParseIP(host).IsPrivate() { return errRefused }
              return nil
          }}
          request, _ := http.NewRequest("GET", address, nil)
          clientOf(dialer).Do(request)
      }
      func serve(w http.ResponseWriter, r *http.Request) {
          fetch(r.FormValue("a"))
          http.Get(r.FormValue("a")) // finding: ssrf
      }
  - path: transport.go
    passing: |
      package main
      import ("encoding/json"; "net/http")
      func (c *Cache) RoundTrip(r *http.Request) (*http.Response, error) {
          key, _ := json.Marshal(Key{Header: r.Header})
          var saved Key
          json.Unmarshal(key, &saved)
          return http.Get(saved.URL)
      }
