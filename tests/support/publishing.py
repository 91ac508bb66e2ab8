"""Publishes made-up reports on a forge through tests/publish/driver.c, with no service or VM."""
import contextlib
import functools
import hashlib
import http.server
import itertools
import json
import queue
import subprocess
import threading

from forge import start_forge
from support.paths import BUILD

DRIVER = BUILD / "asan" / "publish-driver"
ANCHOR = "7:12:" + "5e" * 32
GATE = {"gate": {"enabled": True}}
SUMMARY = "<!-- bulkhead:summary -->"


def lines(count, word="line"):
    return "".join(f"{word} {n}\n" for n in range(1, count + 1))


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def short_id(name, path="app.py"):
    return digest(name + path)[:8]


def finding(name, line=1, severity="high", path="app.py", end_line=None, placement=(), **more):
    """A finding on added lines. `name` is in its message, and makes its fingerprint."""
    end_line = end_line or line
    return {
        "agent": "security", "rule": "security/sql-injection", "severity": severity, "cwe": 89,
        "path": path, "line": line, "end_line": end_line, "message": f"Problem {name} here.",
        "fix": "Pass it as a parameter.", "suggestion": None, "side": "head", "origin": "analyser",
        "evidence": [{"path": path, "line": 1, "note": "It comes from the request."}],
        "symbol": "", "tokens": name, "fingerprint": digest(name + path), "identity": digest(name),
        "summary_only": severity == "low",
        "placement": None if placement is None else {
            "path": path, "old_path": path, "exact": True, "first_line": line,
            "last_line": end_line} | dict(placement),
    } | more


def report(head, findings=(), agent_status="ok", **more):
    agents = [{"name": name, "status": agent_status if name == "security" else "ok", "ms": 410,
               "error": "it crashed" if name == "security" and agent_status != "ok" else None}
              for name in ("security", "bloat", "architecture")]
    unread = agent_status != "ok" or any(f["blocking"] for f in more.get("skipped", ()))
    return {"status": "incomplete" if unread else "findings" if findings else "clean",
            "head": head, "base": "0" * 40, "target": "0" * 40, "changed_files": 1,
            "findings": list(findings), "agents": agents, "skipped": [], "settings": {}} | more


def drive(request):
    """The driver's result, or None when it killed itself as asked."""
    done = subprocess.run([DRIVER], input=json.dumps(request), capture_output=True, text=True,
                          timeout=300)
    if done.returncode == -9 and request.get("die_before_save"):
        return None
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) | {"log": done.stderr}


def to_html(markdown):
    """As GitHub's parser sees it, with raw HTML left in."""
    extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
    return subprocess.run(["cmark-gfm", "--unsafe", *extensions], input=markdown, text=True,
                          capture_output=True, check=True).stdout


@contextlib.contextmanager
def hook_sink():
    """Yields a URL, and the queue of the webhooks that arrive there."""
    hooks = queue.Queue()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            hooks.put({"headers": dict(self.headers), "body": body})
            self.send_response(202)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", hooks
        finally:
            server.shutdown()


class Office:
    """A forge with one repository, in which each test opens pull requests of its own."""

    def __init__(self, kind, forge, hooks):
        self.kind, self.forge, self.hooks = kind, forge, hooks
        self.repo = forge.create_repo("shop", {"README": "A shop.\n"})
        self._numbers = itertools.count(1)

    @functools.cached_property
    def gated_repo(self):
        repo = self.forge.create_repo("gated", {"README": "A shop.\n"})
        repo.push({}, "release", start="main")
        for branch in ("main", "release"):
            repo.require_gate(branch)
        return repo

    def desk(self, change=None, base=None, settings=None, operator=None, **options):
        number = next(self._numbers)
        repo = self.gated_repo if "gate" in (settings or {}) else self.repo
        repo = self.forge.create_repo(f"shop-{number}", base) if base else repo
        pull = repo.open_pull(change or {"app.py": lines(60)}, f"Change {number}", **options)
        return Desk(self, pull, settings or {}, operator or {})


@contextlib.contextmanager
def open_office(kind, folder):
    with hook_sink() as (url, hooks), start_forge(kind, folder) as forge:
        forge.hook_url = url
        yield Office(kind, forge, hooks)


class Desk:
    """Plays the workflow for one pull request."""

    def __init__(self, office, pull, settings, operator):
        self.office, self.forge, self.pull = office, office.forge, pull
        self.settings, self.operator = operator | settings, operator
        self.generation = 0
        self.events = []
        self.state = pull.repo.work.with_suffix(f".{pull.number}.json")

    def attempt(self, call, **more):
        result = drive({
            "call": call, "forges": [self.forge.settings()], "secrets": self.forge.secrets(),
            "repo": self.pull.repo.name, "repo_id": self.pull.repo.id, "number": self.pull.number,
            "head": self.pull.head, "state": str(self.state), "operator": self.operator,
            "generation": self.generation, "audit_head": ANCHOR,
            "settings": self.settings if call in ("begin", "report") else None} | more)
        self.events += result["events"] if result else []
        return result

    def call(self, call, **more):
        result = self.attempt(call, **more)
        assert "error" not in result, result
        return result

    def begin(self, **more):
        self.generation += 1
        return self.call("begin", **more)["skipped"]

    def publish(self, *findings, **more):
        return self.call("report", report=report(self.pull.head, findings, **more))

    def review(self, *findings, **more):
        assert self.begin() is None
        return self.publish(*findings, **more)

    def push(self):
        return self.pull.push({f"note-{self.generation}.txt": self.pull.head})

    def say(self, body, user="developer", thread=None):
        """Comments, and returns the webhook that tells of it."""
        while not self.office.hooks.empty():
            self.office.hooks.get()
        if thread:
            self.pull.reply(thread, body, user)
        else:
            self.pull.comment(body, user)
        return self.hook_with(body)

    def hook_with(self, body):
        while True:
            hook = self.office.hooks.get(timeout=120)
            payload = json.loads(hook["body"])
            if body.strip() in (payload.get("comment", {}).get("body", "").strip(),
                                payload.get("object_attributes", {}).get("note", "").strip()):
                return hook

    def command(self, text, user="developer", thread=None):
        """Runs `/bulkhead TEXT`, and returns what the workflow is to do."""
        return self.call("comment", webhook=self.say(f"/bulkhead {text}", user, thread))["action"]

    def posts(self):
        return [c.body for c in self.pull.comments() if c.ours]

    def replies(self):
        return [body for body in self.posts() if body.startswith("<!-- bulkhead:reply")]

    def summary(self):
        (body,) = [body for body in self.posts() if body.startswith(SUMMARY)]
        return body

    def threads(self):
        return [t for t in self.pull.threads() if t.ours]

    def thread(self, name):
        (thread,) = [t for t in self.threads() if f"Problem {name} here" in t.body]
        return thread

    def state_of(self, commit=None):
        check = self.pull.repo.check(commit or self.pull.head)
        return check and check.state

    def may_merge(self):
        return self.pull.may_merge()

    def advisory(self, state):
        """How a state shows without gating: only GitHub gets one."""
        return state if self.forge.kind == "github" else None
