title: Data flows wherever the program's does

examples:
  - path: library.py
    failing: |
      import os, anyio, inflection, requests, vendor
      from flask import Flask, jsonify, redirect, render_template, request, url_for
      from unidecode import unidecode
      from .models import Job
      app = Flask(__name__)
      @app.route("/a")
      def view():
          a = request.args["a"]
          os.system("ls " + inflection.underscore(a))  # finding: command-injection
          os.system(unidecode(a))  # finding: command-injection
          os.system(vendor.Converter().convert(a))  # finding: command-injection
          requests.get(unidecode(a))  # finding: ssrf
          anyio.run_process("ls " + a)  # finding: command-injection
          anyio.run_process(["ls", a])
          os.system(vendor.find_command(a))
          os.system(Job.objects.filter(name=a).first().command)
          redirect(url_for("view", a=a))
          if a:
              return "<p>" + unidecode(a)  # finding: xss
          if not a:
              return vendor.page(a)
          return render_template("a.html", a=a) if a else jsonify(a)
  - path: library.js
    failing: |
      const _ = require('lodash'), { exec } = require('child_process');
      app.get('/', (req, res) => {
        exec('ls ' + _.deburr(req.query.a)); // finding: command-injection
        exec('ls ' + _.trim(req.query.a)); // finding: command-injection
        if (/name=(.+)/.test(req.query.b)) exec(RegExp.$1); // finding: command-injection
        exec(/name=(.+)/.exec(req.query.c)[1]); // finding: command-injection
        if (/name=(\w+)/.test(req.query.d)) exec(RegExp.$1);
        exec(req.query.e.match(/name=(\d+)/)[1]);
      });
  - path: library.php
    failing: |
      <?php
      system("ls " . mb_convert_kana($_GET["a"])); // finding: command-injection
      if (preg_match('/unit:(.+)/', $_GET["b"], $parts)) system($parts[1]); // finding: command-injection
      if (preg_match('/unit:(\w+)/', $_GET["c"], $words)) system($words[1]);
      parse_str($_GET["d"], $options);
      system($options["a"]); // finding: command-injection
  - path: library.go
    failing: |
      package main
      import ("net/http"; "os"; "strings"; "example.org/strcase")
      func serve(w http.ResponseWriter, r *http.Request) {
          os.Remove(strcase.ToSnake(r.FormValue("a"))) // finding: path-traversal
          for name := range strings.SplitSeq(r.FormValue("b"), ",") {
              os.Remove("/srv/" + name) // finding: path-traversal
          }
      }
  - path: Library.java
    failing: |
      import javax.servlet.http.*;
      import org.apache.commons.lang3.StringUtils;
      class Library {
        void serve(HttpServletRequest request) throws Exception {
          String a = request.getParameter("a");
          Runtime.getRuntime().exec(StringUtils.capitalize(a)); // finding: command-injection
          Runtime.getRuntime().exec(StringUtils.replace(a, "-", "_")); // finding: command-injection
        }
      }
  - path: library.rb
    failing: |
      def show
        system("ls #{I18n.transliterate(params[:a])}") # finding: command-injection
        redirect_to user_path(params[:a])
        system("ls #{$1}") if params[:b] =~ /name=(.+)/ # finding: command-injection
        system("ls #{$1}") if params[:c] =~ /name=(\w+)/
      end

  - path: names.py
    failing: |
      import os
      from flask import request
      def second_name():
          job = {"host": "a", "port": "1"}
          options = job
          third = options
          third["host"] = request.args["a"]
          os.system(job["host"])  # finding: command-injection
          os.system(job["port"])
          job["host"] = "a"
          os.system(third["host"])
      def part():
          job = {"words": ["ls"]}
          words = job["words"]
          words.append(request.args["a"])
          os.system(" ".join(job["words"]))  # finding: command-injection
      def held():
          job = {}
          queue = {"next": job}
          job["host"] = request.args["a"]
          os.system(queue["next"]["host"])  # finding: command-injection
      def chained():
          a = b = []
          b.append(request.args["a"])
          os.system(" ".join(a))  # finding: command-injection
      def listed():
          job = {}
          jobs = [job]
          job["host"] = request.args["a"]
          os.system(jobs[0]["host"])  # finding: command-injection
      def looped():
          jobs = [{"host": "a", "port": "1"}]
          for job in jobs:
              job["host"] = request.args["a"]
          os.system(jobs[0]["host"])  # finding: command-injection
          os.system(jobs[0]["port"])
      def parted():
          job = {"host": "a"}
          options, copy = job, dict(job)
          options = {}
          options["host"] = copy["host"] = request.args["a"]
          os.system(job["host"])
      def either(flag):
          a, b = {"host": request.args["a"]}, {}
          if flag:
              chosen = a
          else:
              chosen = b
          chosen["host"] = "a"
          os.system(a["host"])  # finding: command-injection
  - path: names.php
    failing: |
      <?php
      $list = ["a" => "ls"];
      $copy = $list;
      $copy["a"] = $_GET["a"];
      system($list["a"]);
      $same = &$list;
      $same["a"] = $_GET["a"];
      system($list["a"]); // finding: command-injection
      $job = new stdClass();
      $other = $job;
      $other->a = $_GET["a"];
      system($job->a); // finding: command-injection
  - path: names.go
    failing: |
      package main
      import ("net/http"; "os")
      type Job struct{ Name string }
      func serve(w http.ResponseWriter, r *http.Request) {
          job := Job{Name: "a"}
          copied := job
          copied.Name = r.FormValue("a")
          os.Remove(job.Name)
          same := &job
          same.Name = r.FormValue("a")
          os.Remove(job.Name) // finding: path-traversal
          first := &Job{}
          second := first
          second.Name = r.FormValue("a")
          os.Remove(first.Name) // finding: path-traversal
          name := "a"
          defer func() { os.Remove(name) }() // finding: path-traversal
          name = r.FormValue("a")
      }
  - path: Names.java
    failing: |
      import javax.servlet.http.*;
      class Names {
        void serve(HttpServletRequest request) throws Exception {
          StringBuilder command = new StringBuilder("ls ");
          StringBuilder same = command;
          same.append(request.getParameter("a"));
          Runtime.getRuntime().exec(command.toString()); // finding: command-injection
        }
      }

  - path: handlers.py
    failing: |
      import os
      from flask import request
      def earlier_value():
          host = "a"
          try:
              host = request.args["a"]
              int(host)
              host = "a"
          except ValueError:
              os.system(host)  # finding: command-injection
          else:
              os.system(host)
      def fail(text):
          if text:
              raise ValueError(text)
      def thrown():
          try:
              fail(request.args["a"])
          except ValueError as error:
              os.system("logger " + str(error))  # finding: command-injection
      def returned(flag):
          name = "a"
          try:
              if flag:
                  name = request.args["a"]
                  return
          finally:
              os.system(name)  # finding: command-injection
          os.system(name)
      def rounds(items):
          a = b = c = "a"
          for _ in items:
              os.system(a)  # finding: command-injection
              a = b
              b = c
              c = request.args["a"]
  - path: handlers.js
    failing: |
      const { exec } = require('child_process');
      app.get('/', (req, res) => {
        try {
          try { throw new Error('No ' + req.query.a); } finally { close(); }
        } catch (error) {
          exec('logger ' + error.message); // finding: command-injection
        }
      });
