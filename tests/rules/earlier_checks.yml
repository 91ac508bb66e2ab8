title: Checks that are made before a handler runs

examples:
  - path: annotations.py
    failing: |
      import os
      from typing import Annotated
      from fastapi import FastAPI, Query
      from pydantic import BaseModel, Field
      app = FastAPI()
      class Job(BaseModel):
          host: str = Field(pattern=r"^[a-z.]+$")
          name: str = Field(max_length=9)
      @app.get("/a")
      def a(c: Annotated[str, Query(pattern="^[a-z]+$")], a: str = Query(pattern="^.+$"), b: str = Query(pattern="^[a-z]+$")):
          os.system("ls " + a)  # finding: command-injection
          os.system("ls " + b)
          os.system("ls " + c)
      @app.post("/b")
      def b(job: Job):
          os.system("ls " + job.host)
          os.system("ls " + job.name)  # finding: command-injection
  - path: decorators.py
    files:
      checks.py: |
        import functools
        from flask import abort, request
        def word_only(view):
            @functools.wraps(view)
            def wrapper(*args, **kwargs):
                if not kwargs["name"].isalnum() or request.args.get("a") not in ("x", "y"):
                    abort(400)
                return view(*args, **kwargs)
            return wrapper
    failing: |
      import os
      from flask import Flask, request
      from checks import word_only
      app = Flask(__name__)
      @app.route("/a/<name>")
      @word_only
      def a(name):
          os.system("ls " + name + request.args["a"])
          os.system("ls " + request.args["b"])  # finding: command-injection
      @word_only
      @app.route("/b/<name>")
      def b(name):
          os.system("ls " + name)  # finding: command-injection
      @app.route("/c/<any(x, y):name>")
      def c(name):
          os.system("ls " + name)
  - path: middleware.js
    files:
      checks.js: |
        exports.wordOnly = (key) => (req, res, next) => {
          if (!/^\w+$/.test(req.query[key])) return next(new Error('No'));
          next();
        };
    failing: |
      const app = require('express')(), { exec } = require('child_process'), { wordOnly } = require('./checks');
      function logs(req, res, next) { if (!/^\w+$/.test(req.query.a)) console.log('odd'); next(); }
      function converts(req, res, next) { req.query.a = parseInt(req.query.a); next(); }
      app.get('/a', wordOnly('a'), (req, res) => {
        exec('ls ' + req.query.a);
        exec('ls ' + req.query.b); // finding: command-injection
      });
      app.get('/b', logs, (req, res) => exec('ls ' + req.query.a)); // finding: command-injection
      app.get('/c', converts, (req, res) => exec('ls ' + req.query.a));
      app.get('/d/:id(\\d+)/:name(.*)', (req, res) => {
        exec('ls ' + req.params.id);
        exec('ls ' + req.query.id); // finding: command-injection
        exec('ls ' + req.params.name); // finding: command-injection
      });
  - path: Annotations.java
    failing: |
      import jakarta.validation.constraints.Pattern;
      import org.springframework.web.bind.annotation.*;
      class Annotations {
        @GetMapping("/a/{id:[0-9]{1,9}}")
        void a(@PathVariable String id, @RequestParam @Pattern(regexp = "[a-z]+") String a,
               @RequestParam @Pattern(regexp = ".*") String b) throws Exception {
          Runtime.getRuntime().exec("ls " + id + a);
          Runtime.getRuntime().exec("ls " + b); // finding: command-injection
        }
      }
