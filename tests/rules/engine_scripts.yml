title: The engine's features, in Python and JavaScript

examples:
  - path: containers.py
    failing: |
      import configparser, html, os, re, subprocess
      from flask import request
      def keys():
          data = {"safe": "a", "bad": request.args["a"]}
          os.system(data["safe"])
          os.system(data["bad"])  # finding: command-injection
          items = ["a"]
          items.append(request.args["a"])
          items.append("b")
          items.pop(0)
          os.system(items[1])
          os.system(items[0])  # finding: command-injection
          config = configparser.ConfigParser()
          config.set("s", "a", "x")
          config.set("s", "b", request.args["a"])
          os.system(config.get("s", "a"))
          os.system(config.get("s", "b"))  # finding: command-injection
      def constants():
          value = request.args["a"]
          limit = 86
          os.system("ls" if 7 * 42 - limit > 200 else value)
          match "ABC"[1]:
              case "A":
                  chosen = value
              case _:
                  chosen = "ls"
          os.system(chosen)
          value = "ls"
          os.system(value)
      def loops():
          command = "ls"
          for name in request.form.keys():
              os.system(command)  # finding: command-injection
              command += name
          os.system(" ".join(f"-{k}" for k in request.args))  # finding: command-injection
      def wrong_sanitiser(cursor):
          cursor.execute("SELECT a FROM b WHERE c = " + html.escape(request.args["a"]))  # finding: sql-injection
      def weak_guards():
          a, b, c = request.args["a"], request.args["b"], request.args["c"]
          if not a or len(a) > 20 or not b.isalnum():
              return
          if not re.match(r"[a-z]+", c):
              return
          os.system("ls " + a)  # finding: command-injection
          os.system("ls " + b)
          os.system("ls " + c)  # finding: command-injection
      def check_of_a_part():
          name = request.args["a"]
          if len(name) == 5 and os.path.splitext(name)[1] in (".png", ".gif"):
              os.system("file " + name)  # finding: command-injection
      def guard_without_exit():
          a = request.args["a"]
          if not a.isalnum():
              print("odd")
          os.system("ls " + a)  # finding: command-injection
      def guard_with_default():
          order = request.args.get("order", "asc").lower()
          if order not in ("asc", "desc"):
              order = "asc"
          os.system("ls " + order)
      def traversal():
          name = request.args["a"]
          path = os.path.join("/srv", name)
          if path.startswith("/srv/"):
              open(path)  # finding: path-traversal
          if ".." in name or name.startswith("/"):
              raise ValueError(name)
          open(path)
      def caught():
          try:
              value = request.args["a"]
              risky()
          except KeyError:
              os.system(value)  # finding: command-injection
  - path: app/views.py
    files:
      app/__init__.py: ""
      app/inputs.py: |
        from flask import request as current
        def read(name):
            return current.args.get(name)
        def require_word(text):
            if not text.isalpha():
                raise ValueError(text)
        class Wrapper:
            def __init__(self, request):
                self.request = request
            def form(self, name):
                return self.request.form.get(name)
            def fixed(self, name):
                return "ls"
      app/jobs/runner.py: |
        import subprocess as sp
        class _Job:
            def __init__(self, name, folder):
                self.name = name
                self.folder = folder
            def list(self):
                sp.call("ls " + self.folder, shell=True)
            def start(self):
                sp.call("run " + self.name, shell=True)  # finding: command-injection
    failing: |
      from os import system as run
      from flask import request
      from . import inputs
      import app.jobs.runner
      def same(value):
          return value
      def view():
          run(same("ls"))
          run(same(inputs.read("a")))  # finding: command-injection
          run(inputs.Wrapper(request).form("a"))  # finding: command-injection
          run(inputs.Wrapper(request).fixed("a"))
          word = request.args["w"]
          inputs.require_word(word)
          run(word)
          job = app.jobs.runner._Job(request.args["n"], "/srv")
          job.list()
          job.start()
  - path: src/app.ts
    files:
      src/lib/index.ts: |
        export * from './shell';
      src/lib/shell.ts: |
        import * as cp from 'node:child_process';
        class Shell {
          private run(command: string) {
            return cp.execSync(command); // finding: command-injection
          }
          list(folder: string) { return this.run(`ls ${folder}`); }
        }
        export const shell = new Shell();
    failing: |
      import { exec } from 'child_process';
      import type { Request, Response } from 'express';
      import { shell } from './lib';
      const ALLOWED = new Set(['a', 'b']);
      function later(value: string, done: (text: string) => void) { done(value); }
      export const handler = async ({ query, body }: Request, res: Response) => {
        shell.list(query.folder as string);
        Promise.resolve(body.a).then((a) => a.trim()).then((a) => exec(a)); // finding: command-injection
        const b = await new Promise((resolve) => setTimeout(() => resolve(body.b), 1));
        exec(`ls ${b}`); // finding: command-injection
        later(body.c, (c) => exec(c)); // finding: command-injection
        later('ls', (c) => exec(c));
        body.files.forEach((file) => exec('rm ' + file)); // finding: command-injection
        const words = ['ls'];
        for (const word of body.words) words.push(word);
        exec(words.join(' ')); // finding: command-injection
        exec('ls ' + body.list.map(Number).join(' '));
        exec('ls ' + body.list.filter((x) => ALLOWED.has(x)).join(' '));
        const { d = 'x', ...rest } = body;
        exec(rest.e); // finding: command-injection
        if (['a', 'b'].indexOf(d) === -1) throw new Error('no');
        exec(d);
        switch (body.f) {
          case 'a':
          case 'b':
            exec(body.f);
            break;
          default:
            exec(body.f); // finding: command-injection
        }
      };
  - path: library.js
    failing: |
      var cp = require('child_process');
      function hidden(name) { cp.exec('ls ' + name); }
      function Git(folder) { this.folder = folder; }
      Git.prototype.tag = function (name, done) {
        cp.exec(['git', 'tag', name].join(' '), done); // finding: command-injection
      };
      Git.find = function (options) {
        return new Promise(function (resolve) {
          cp.exec('git grep ' + options.text, resolve); // finding: command-injection
        });
      };
      Git.kill = function (pid) {
        if (!Number.isInteger(pid)) throw new TypeError('pid');
        cp.exec('kill ' + pid);
      };
      module.exports = Git;
  - path: server.js
    failing: |
      const http = require('http'), fs = require('fs'), path = require('path'), url = require('url');
      http.createServer((request, response) => {
        const name = decodeURIComponent(url.parse(request.url).pathname);
        const file = path.join(__dirname, name);
        fs.readFile(file, (error, data) => { // finding: path-traversal
          response.end(error ? 'No ' + name : data); // finding: xss
        });
        if (file.indexOf(__dirname) !== 0) return;
        fs.createReadStream(file);
      });
