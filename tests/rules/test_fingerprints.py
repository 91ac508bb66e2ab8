"""Fingerprints are stored data: open threads and dismissals rest on them.

The released_*.txt files hold what release b681baa reported for these changes. Never edit them.
"""
from pathlib import Path

from support.cli import review
from support.guest import install_image
from support.repo import Repo

COPIED = "def total(rows):\n    result = []\n" + "".join(
    f"    if rows[{n}] > {n}:\n        result.append(rows[{n}] * rows[{n} + 1] - len(result))\n"
    for n in range(9)) + "    return result\n"
BASE = {
    "go.mod": "module shop\n\ngo 1.22\n",
    "package.json": '{"name": "shop", "dependencies": {"express": "4.21.2"}}\n',
    "shop/__init__.py": "",
    "shop/orders.py": "from shop import prices\n\nprint(prices.net(1))\n",
    "shop/prices.py": "def net(amount):\n    return amount\n",
    "shop/sums.py": COPIED + "\n\nprint(total([]))\n",
}
HEAD = {
    "shop/prices.py": """
        import json
        from shop import orders, missing_module
        from .gone import helper

        def net(amount, rate):
            return amount * rate
            print(orders, missing_module, helper)

        def _never_called():
            return 1
    """,
    "shop/more_sums.py": COPIED + "\n\nprint(total([1]))\n",
    "shop/keys.py": 'TOKEN = "ghp_' + 'q7Lm2Xv9Rt4Kd8Zp1Wc6Hn3Bf5Jy0Gs7Ae2U"\nprint(TOKEN)\n',
    ".github/workflows/ci.yml": """
        on: pull_request_target
        jobs:
          greet:
            runs-on: ubuntu-latest
            steps:
              - run: echo "${{ github.event.pull_request.title }}"
    """,
    "views.py": """
        import os, subprocess
        from typing import Annotated
        from fastapi import FastAPI, Query
        from flask import request
        api = FastAPI()

        async def awaited(load):
            os.system("a " + request.args["a"] + await load())
        def spread(rest, options):
            subprocess.run("b " + request.args["b"], *rest, shell=True, **options)
        def formatted(width):
            os.system(f"c {request.args['c']!s:>{width}} {width=}")
        def sliced(n, grid):
            os.system(request.args["d"][1:n] + grid[n, 2])
        def comprehended():
            os.system(" ".join([part for part in request.args.getlist("e") if part is not None]))
        def with_lambda(keys):
            os.system(request.args["f"] + max(keys, key=lambda k: k[0]) + (keys[0] if keys else...))
        def with_tuple(n):
            os.system("g %s %s" % (request.args["g"], (m := -n)) + str({k: 1 for k in n}))
        @api.get("/h")
        def typed(h: Annotated[str, Query()], *, i: str | None = None):
            os.system("h " + h)
            os.system("i " + i)
    """,
    "server.js": """
        const { exec } = require('child_process');
        const app = require('express')();
        app.get('/a', async (req, res) => { exec('a ' + req.query.a + await load()); });
        app.get('/b', (req, res) => { exec(`b ${req.query?.b ?? 'x'}`, ...rest, () => {}); });
        app.get('/c', (req, res) => { const { c = 'x' } = req.query; exec(c, { cwd, ...env }); });
        app.get('/d', (req, res) => { exec(req.query.d + (typeof n === 'string' ? n : void 0)); });
        app.get('/e', (req, res) => { res.send('<b>' + req.query.e + new.target + tag`x${n}`); });
        app.get('/f', ({ query: { f = 1 } }, res) => { exec(f + [1, , n++].at?.(0)); });
        function stranded() {
          throw new Error('no');
          console.log('never');
        }
        module.exports = { stranded };
    """,
    "typed.ts": """
        import { exec } from 'child_process';
        import express, { Request, Response } from 'express';
        const app = express();
        app.get('/a', (req: Request, res: Response) => { exec((req.query.a as string)!); });
        app.get('/b', async (req, res) => { exec(<string>req.query.b + await load<number>(1)); });
    """,
    "page.tsx": """
        export function Page() {
          return <div dangerouslySetInnerHTML={{ __html: location.hash + <B x="1">y</B> }} />;
        }
    """,
    "main.go": """
        package shop

        import ("net/http"; "os"; "os/exec")

        func Slice(w http.ResponseWriter, r *http.Request, n int, rest []string) {
            exec.Command("sh", "-c", r.FormValue("a")[1:n]).Run()
        }
        func Cast(w http.ResponseWriter, r *http.Request, v any, c chan string) {
            os.Open(string([]byte(r.FormValue("b"))) + v.(string) + <-c)
        }
        func Deferred(w http.ResponseWriter, r *http.Request, rest []string) {
            defer os.Remove(r.FormValue("c") + join(rest...) + func() string { return "" }())
            go os.Open(r.FormValue("d") + name(&Options{Size: 1}, map[string]int{"a": 1}))
        }
    """,
    "src/main/java/shop/Probe.java": """
        package shop;
        import jakarta.servlet.http.HttpServletRequest;
        import org.springframework.web.bind.annotation.*;
        public class Probe {
            void cast(HttpServletRequest r, Object o) throws Exception {
                Runtime.getRuntime().exec((String) r.getParameter("a") + (o instanceof String s));
            }
            void lambda(HttpServletRequest r, int n) throws Exception {
                new java.io.FileInputStream(r.getParameter("b") + f(x -> x, Probe::g, Probe.class,
                    new int[n], new Runnable() { public void run() {} }));
            }
            void chosen(HttpServletRequest r, Object o) throws Exception {
                Runtime.getRuntime().exec(r.getParameter("c") + switch (o) {
                    case Integer i when i > 0 -> "i";
                    case Box(String s) -> s;
                    default -> { yield "d"; }
                });
            }
            @GetMapping("/d")
            public void bound(@RequestParam(name = "d") String d) throws Exception {
                Runtime.getRuntime().exec(d);
            }
        }
    """,
    "app/controllers/orders_controller.rb": """
        class OrdersController < ApplicationController
          def spread
            system("a #{params[:a]} #{list(*rest, **options, &:to_s)&.first}")
          end
          def block
            Order.where("b #{params[:b]} #{names.map { |n| n }[1, 2]} #{1..n} #{super}")
          end
          def rescued
            system("c #{params[:c]}" + begin; load; rescue IOError => e; "x"; else; "y"; end)
          end
          def matched
            system("d #{params[:d]}" + case kind; in {a: [b, *]} if b then b; in Integer | nil
                                       "n"; else "e"; end + (kind in {z:}).to_s + (x rescue "r"))
          end
        end
    """,
    "index.php": """
        <?php
        function cast($rest) { system((string) $_GET['a'] . \\Shop\\name(...$rest) . @$rest?->b); }
        function closure($n) { system($_GET['b'] . f(fn($x) => $x, function() use ($n) {}, n: 1)); }
        function matched($n) { echo $_GET['c'] . match ($n) { 1, 2 => 'a', default => self::B }; }
        function anonymous($n) { system("{$_GET['d']}" . new class($n) extends A { public $x; }); }
    """,
    "tool.c": """
        #include <stdlib.h>
        #include <string.h>
        int main(int argc, char **argv) {
            char name[8];
            strcpy(name, (const char *)argv[argc > 1 ? 1 : sizeof(int)]);
            return system((argv[1]));
        }
    """,
    "tool.cpp": """
        #include <cstdlib>
        #include <string>
        int main(int argc, char **argv) {
            return std::system((std::string(argv[1]) + pick<int>([&] { return 1; })).c_str());
        }
    """,
    "src/main.rs": """
        use axum::extract::Query;
        use std::process::Command;
        pub async fn run(Query(name): Query<String>) {
            Command::new("sh").arg("-c").arg(format!("a {}", name) + &load().await?[1..] + match n {
                Some(x) if x > 1 => 'a: loop { break 'a "b"; },
                _ => |y| y as u8,
            });
        }
    """,
}

BEHAVIOR_BASE = {
    ".bulkhead.yml": """
        behavior:
          image: own
          projects:
            - {path: named, test: . ./run}
            - {path: silent, test: . ./run}
            - {path: build, setup: . ./run, test: "true"}
    """,
    "named/run": "true", "silent/run": "true", "build/run": "true",
}
BEHAVIOR_HEAD = {
    "named/run": "echo not ok 1 - adds\n",
    "silent/run": ": < ~/.ssh/id_rsa\ngetent hosts collector.test || true\n: > ~/.bashrc\nexit 3\n",
    "build/run": "false\n",
}


def lines_of(report):
    return {f"{f['fingerprint']} {f['rule']} {f['path']}:{f['line']}" for f in report["findings"]}


def test_released_findings_keep_their_fingerprints(tmp_path):
    report = review(Repo(tmp_path / "repo").change(BASE, HEAD))
    released = Path(__file__).with_name("released_fingerprints.txt").read_text().splitlines()
    assert len(released) > 40
    assert sorted(set(released) - lines_of(report)) == []


def test_a_raw_text_and_an_octal_number_keep_a_released_fingerprint(repo):
    call = r'os.system(r"dir C:\\a\"b " + request.args["a"] + str(0o17))'
    repo.change({}, {"a.py": f"import os\nfrom flask import request\n{call}\n"})
    assert lines_of(review(repo, "--agents", "security")) == {
        "2a5b46f8a4696734852bd1bb3b43a9bc security/command-injection a.py:3"}


def test_released_findings_of_test_runs_keep_their_fingerprints(tmp_path):
    install_image(tmp_path / "cache", "own")
    (tmp_path / "settings.yml").write_text("data_dir: data\ncache_dir: cache\n")
    report = review(Repo(tmp_path / "repo").change(BEHAVIOR_BASE, BEHAVIOR_HEAD),
                    "--agents", "behavior", "--config", tmp_path / "settings.yml", vm=True)
    released = Path(__file__).with_name("released_behavior_fingerprints.txt").read_text()
    assert sorted(lines_of(report)) == released.splitlines()
