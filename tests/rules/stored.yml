title: What a request wrote is untrusted when it is read back

examples:
  - path: orm.py
    files:
      models.py: |
        from flask_sqlalchemy import SQLAlchemy
        db = SQLAlchemy()
        class Post(db.Model):
            title = db.Column(db.String)
        class Page(db.Model):
            title = db.Column(db.String)
    failing: |
      import html
      from flask import make_response, request
      from models import Page, Post, db
      def write():
          db.session.add(Post(title=request.form["a"], intro=html.escape(request.form["b"]), state="new"))
          post = db.session.get(Post, 1)
          post.body = request.form["c"]
      def read():
          post = Post.query.filter_by(state="new").first()
          make_response("<p>" + post.title)  # finding: xss
          make_response("<p>" + html.escape(post.title) + post.intro + post.state)
          make_response("<p>" + Page.query.get(1).title)
          for each in Post.query.all():
              make_response("<p>" + each.body)  # finding: xss
  - path: rows.py
    failing: |
      import os, sqlite3
      from flask import request
      db = sqlite3.connect("a")
      def write():
          db.execute("INSERT INTO jobs (state, owner, host) VALUES ('new', ?, ?)", (1, request.form["a"]))
          db.execute("UPDATE jobs SET note = ? WHERE state = ?", (request.form["b"], request.form["c"]))
      def read():
          cursor = db.cursor()
          cursor.execute("SELECT owner, host FROM jobs")
          owner, host = cursor.fetchone()
          os.system("ping " + host)  # finding: command-injection
          os.system("ping " + owner)
          row = db.execute("SELECT * FROM jobs").fetchone()
          os.system("ping " + row["note"])  # finding: command-injection
          os.system("ping " + row["state"])
  - path: orm.js
    failing: |
      const Post = require('mongoose').model('Post');
      app.post('/', (req, res) => new Post({ title: req.body.title, state: 'new' }).save());
      app.put('/', (req, res) => prisma.note.create({ data: { text: req.body.text } }));
      app.get('/', async (req, res) => {
        const post = await Post.findById(1), notes = await prisma.note.findMany();
        res.send(`<h1>${post.title}</h1>`); // finding: xss
        res.send(`<h1>${post.state}</h1>`);
        res.send(notes.map((note) => `<p>${note.text}</p>`).join('')); // finding: xss
      });
  - path: rows.php
    failing: |
      <?php
      function write($pdo) {
        $pdo->prepare("INSERT INTO notes (body) VALUES (?)")->execute([$_POST["a"]]);
      }
      function read($pdo) {
        $row = $pdo->query("SELECT * FROM notes")->fetch();
        echo $row["body"]; // finding: xss
        echo $row["id"];
      }
  - path: orm.rb
    failing: |
      def create
        Job.create(host: params[:host], state: "new")
      end
      def run
        job = Job.find(1)
        system("ping #{job.host}") # finding: command-injection
        system("ping #{job.state}")
      end
  - path: orm.go
    failing: |
      package main
      import ("net/http"; "os"; "gorm.io/gorm")
      type Job struct{ Name, State string }
      func write(db *gorm.DB, r *http.Request) { db.Create(&Job{Name: r.FormValue("a")}) }
      func read(db *gorm.DB) {
          var job Job
          db.First(&job)
          os.Remove(job.Name) // finding: path-traversal
          os.Remove(job.State)
      }
  - path: Orm.java
    failing: |
      import org.springframework.web.bind.annotation.*;
      class Orm {
        JobRepository jobRepository;
        @PostMapping("/") void write(@RequestParam String host) {
          Job job = new Job();
          job.setHost(host);
          jobRepository.save(job);
        }
        void read() throws Exception {
          Job job = jobRepository.findById(1).orElseThrow();
          Runtime.getRuntime().exec("ping " + job.getHost()); // finding: command-injection
          Runtime.getRuntime().exec("ping " + job.getState());
        }
      }
  - path: app/controllers/posts_controller.rb
    failing: |
      class Draft < ApplicationRecord
      end
      class PostsController < ApplicationController
        def create
          given = params.require(:post).permit(:id, :title, :pinned)
          post = site.posts.new(given)
          raw post.title # finding: xss
          raw given[:id] # finding: xss
          raw "#{post.id} #{post[:id]} #{post.created_at} #{post.pinned?}"
          post.fields.each { |field| raw field[:id] }
          draft = Draft.new(given)
          raw draft.title # finding: xss
          raw "#{draft.id} #{draft.updated_at} #{draft.pinned?}"
        end
        def update
          @given = params.require(:post).permit(:title)
          rebuild
        end
        def rebuild
          @post ||= site.posts.new(@given.except(:kind))
          @post.fields.each { |field| raw field[:id] }
        end
      end
