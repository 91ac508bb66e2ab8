"""The whole service on a forge, with a stand-in for the agents, so that no VM is started.

Each file named flaw-*.txt is a flaw. A review reports those that its head has and its base has not.
"""
import contextlib
import json
import time

from forge import start_forge
from forge.driver import git
from support.publishing import SUMMARY, finding, short_id
from support.service import Service, request

GATED = {".bulkhead.yml": "gate: {enabled: true}\n"}
UNGATED = {".bulkhead.yml": None}
GATE_JOB = "bulkhead-gate"
FORGES = {"github": ("github", {}), "github-token": ("github-token", {}), "gitea": ("gitea", {}),
          "gitlab": ("gitlab", {}), "gitlab-free": ("gitlab", {"tier": "free"}),
          "gitea-1.24": ("gitea", {"version": "1.24.0"}), "real-gitea": ("real-gitea", {})}

STAND_IN = [
    "CREATE TABLE flaws (commit_id TEXT, name TEXT, finding TEXT)",
    """CREATE TRIGGER no_agents AFTER UPDATE OF result_json ON steps WHEN new.name = 'plan' BEGIN
       UPDATE steps SET result_json = json_set(result_json, '$.agents', json('[]'))
       WHERE id = new.id; END""",
    """CREATE TRIGGER find_flaws AFTER UPDATE OF report_json ON scans BEGIN
       UPDATE scans SET report_json = json_set(report_json, '$.findings', json((
         SELECT json_group_array(json(finding)) FROM flaws WHERE commit_id = new.head
         AND name NOT IN (SELECT name FROM flaws
                          WHERE commit_id = json_extract(new.report_json, '$.base')))))
       WHERE review_id = new.review_id AND generation = new.generation; END""",
]


def flaws_at(repo, commit):
    return {name for name in git(repo.work, "ls-tree", "--name-only", commit).split()
            if name.startswith("flaw-")}


def flaw_id(name):
    return short_id(name, name)


def summary(pull):
    return "".join(c.body for c in pull.comments() if c.body.startswith(SUMMARY))


def replies(pull):
    return [c.body for c in pull.comments() if c.body.startswith("<!-- bulkhead:reply")]


class Site:
    def __init__(self, kind, forge, service):
        self.kind, self.forge, self.service = kind, forge, service
        self.is_real = kind == "real-gitea"

    def repo(self, files=GATED, gated=("main",)):
        """With the forge set up for the `gated` branches as the manual says."""
        name = f"shop-{time.monotonic_ns()}"
        repo = self.forge.create_repo(name, {"README": "A shop.\n"} | files)
        commit = repo.commit

        def commit_and_note_flaws(*args, **more):
            made = commit(*args, **more)
            for name in flaws_at(repo, made):
                found = json.dumps(finding(name, path=name, placement=None))
                self.service.query(f"INSERT INTO flaws VALUES ('{made}', '{name}', '{found}')")
            return made
        repo.commit = commit_and_note_flaws
        if self.kind == "gitlab-free" and gated:
            repo.pipelines_must_succeed, repo.jobs[GATE_JOB] = True, "running"
        else:
            for branch in gated:
                repo.require_gate(branch)
        return repo

    def verdict(self, pull):
        path = f"/verdicts/main/{pull.repo.id}/{pull.number}/{pull.head}?target={pull.target}"
        return request(self.service.address, "GET", path)

    def may_merge(self, pull, retry=True):
        """On GitLab Free, after a turn of the CI job. With `retry`, also of one that failed."""
        pipeline = self.kind == "gitlab-free" and pull.repo.head_pipeline(pull)
        job = pipeline and pipeline.jobs.get(GATE_JOB)
        if job and job["status"] in ("running", retry and "failed"):
            with contextlib.suppress(OSError):
                job["status"] = {200: "success", 409: "failed", 503: "running"}[
                    self.verdict(pull)[0]]
        return pull.may_merge()

    def retarget(self, pull, branch):
        pull.retarget(branch)
        if self.kind == "gitlab-free":  # where the manual asks for this
            pull.repo.run_pipeline(pull)

    def settle(self, *pulls):
        """A real forge's webhooks come a little late, so there each pull request is waited for."""
        for pull in pulls:
            self.service.wait_until(lambda pull=pull: self.has_heard(pull), "a webhook")
        self.service.wait_idle()

    def has_heard(self, pull):
        review = self.service.review(pull) or {}
        return (review.get("head"), review.get("target_branch")) == (
            pull.head, getattr(pull, "trunk", pull.target))

    def merges(self, pull):
        self.settle(pull)
        return self.may_merge(pull)

    def command(self, pull, text, user="maintainer"):
        before = len(replies(pull))
        pull.comment(f"/bulkhead {text}", user)
        reply = self.service.wait_until(lambda: replies(pull)[before:], f"a reply to {text}")[0]
        self.settle()
        return reply

    def start(self):
        """Returns once the service has caught up."""
        began = int(time.time() * 1000)
        self.service.start().wait_until(
            lambda: self.service.query(f"SELECT 1 FROM duties WHERE done_at >= {began}"))

    @contextlib.contextmanager
    def down(self):
        self.settle()
        self.service.kill()
        try:
            yield
        finally:
            self.start()
        self.settle()


@contextlib.contextmanager
def open_site(kind, folder, **settings):
    base, options = FORGES[kind]
    settings["workflow"] = {"catch_up_seconds": 3600, "retry_ms": 20} | settings.get("workflow", {})
    with start_forge(base, folder / "forge", **options) as forge, \
            contextlib.closing(Service(folder / "service", forge, **settings)) as service:
        site = Site(kind, forge, service)
        site.start()
        for statement in STAND_IN:
            service.query(statement)
        try:
            yield site
        finally:
            if not site.is_real:
                forge.heal()
