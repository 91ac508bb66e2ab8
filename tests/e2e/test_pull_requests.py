"""A developer's day with the whole service: webhooks, git, a real agent in a VM, and the forge."""
import contextlib

import pytest

from forge import FORGES, start_forge
from support.publishing import SUMMARY, lines
from support.service import Service
from support.serving import hooks_lost

RULE = "bloat/unused-import"
TIDY = "import sys\n\nprint(sys.argv)\n"
UNTIDY = TIDY.replace("import sys\n", "import sys\nimport json\n")
GATED = {".bulkhead.yml": f"gate:\n  enabled: true\nrules:\n  {RULE}: high\n",
         "README": "A shop.\n"}


class Site:
    def __init__(self, forge, service):
        self.forge, self.service = forge, service

    def settle(self, pull, state):
        self.service.wait_reviewed(pull)
        self.service.wait_until(lambda: pull.check() and pull.check().settled, "the check")
        assert pull.check().state == state, self.service.log

    def command(self, pull, text, user="maintainer"):
        def replies():
            return [c.body for c in pull.comments() if c.body.startswith("<!-- bulkhead:reply")]
        before = len(replies())
        pull.comment(f"/bulkhead {text}", user)
        return self.service.wait_until(lambda: replies()[before:], f"a reply to {text}")[0]


def summary(pull):
    (body,) = [c.body for c in pull.comments() if c.body.startswith(SUMMARY)]
    return body


@contextlib.contextmanager
def open_site(kind, folder):
    with start_forge(kind, folder / "forge") as forge, \
            Service(folder / "service", forge, defaults={"agents": ["bloat"]},
                    watch={"except": ["acme/unwatched"]},
                    repositories={"acme/shadowed": {"shadow": True}}) as service:
        yield Site(forge, service)


@pytest.fixture(params=FORGES)
def site(request, tmp_path):
    with open_site(request.param, tmp_path) as site:
        yield site


@pytest.fixture(scope="module")
def github(tmp_path_factory):
    with open_site("github", tmp_path_factory.mktemp("site")) as site:
        yield site


def test_a_finding_from_the_first_push_to_its_fix(site):
    repo = site.forge.create_repo("life", GATED)
    repo.require_gate()
    pull = repo.open_pull({"app.py": UNTIDY}, draft=True)
    site.service.wait_reviewed(pull)
    assert pull.threads() == [] and not pull.check().settled
    pull.mark_ready()
    site.service.wait_until(pull.threads, "the review")
    site.settle(pull, "failure")
    (thread,) = pull.threads()
    assert (thread.path, thread.line) == ("app.py", 2) and RULE in thread.body

    assert not pull.may_merge()
    repo.push({"README": "A better shop.\n"})
    pull.push({"views.py": "# Moved.\n" + UNTIDY}, force=True)
    site.settle(pull, "failure")
    assert [t.id for t in pull.threads()] == [thread.id] and "1 still open" in summary(pull)

    assert "need write access" in site.command(pull, "override please", "outsider")
    assert "passes" in site.command(pull, "override the shop is down")
    assert pull.may_merge() and site.service.events("gate.overridden")

    pull.push({"views.py": TIDY})
    site.settle(pull, "success")
    assert "**Fixed**" in pull.threads()[0].body and "1 fixed" in summary(pull)
    anchor = summary(pull).partition("Audit anchor: `")[2].partition("`")[0]
    assert site.service.command("audit", "verify", "--anchor", anchor).returncode == 0


def test_a_change_cannot_lift_its_own_gate(github):
    settings = {".bulkhead.yml": "agents: security\ngate: {enabled: true}\n"}
    pull = github.forge.create_repo("silenced", settings).open_pull({
        "app.py": "import os\nfrom flask import request\n\n\ndef run():\n"
                  "    os.system(request.args['c'])  # bulkhead: ignore command-injection\n",
        ".bulkhead.yml": "gate:\n  enabeld: false\n"})
    github.settle(pull, "failure")
    assert pull.threads() == []
    assert "Suppressions that this change adds" in summary(pull)
    assert "`.bulkhead.yml:2`" in summary(pull)
    finding = summary(pull).partition("/bulkhead dismiss ")[2][:8]
    github.command(pull, f"dismiss {finding} only staff reach it")
    assert pull.check().state == "success"

    queued = pull.repo.enqueue(pull)
    check = github.service.wait_until(lambda: pull.repo.check(queued), "the queue's check")
    assert check.state == "success"


def test_broken_settings_leave_the_last_valid_ones_in_force(github):
    repo = github.forge.create_repo("broken", GATED)
    pull = repo.open_pull({"app.py": TIDY})
    github.settle(pull, "success")
    assert pull.comments() == []
    repo.push({".bulkhead.yml": "gate:\n  enabled: [\n"})
    pull.push({"app.py": UNTIDY})
    github.settle(pull, "failure")
    assert "settings on the target branch" in summary(pull) and ".bulkhead.yml:" in summary(pull)

    github.forge.fail("git", status=404, times=None)
    try:
        other = repo.open_pull({"other.py": TIDY})
        github.settle(other, "failure")
    finally:
        github.forge.heal()
    assert "the review failed" in summary(other)


def test_pause_resume_and_an_override_in_mid_review(github):
    pull = github.forge.create_repo("paused", GATED).open_pull({"app.py": TIDY})
    github.settle(pull, "success")
    github.command(pull, "pause")
    pull.push({"app.py": UNTIDY})
    github.settle(pull, "failure")
    assert "paused" in pull.check().title and pull.threads() == []

    gate = github.forge.hold("git")
    try:
        github.command(pull, "resume")
        assert gate.reached.wait(300)
        github.command(pull, "override it cannot wait")
        assert pull.check().state == "success"
    finally:
        gate.release()
    github.service.wait_until(pull.threads, "the review")
    github.settle(pull, "success")


def test_a_push_behind_an_override_does_not_inherit_it(github):
    pull = github.forge.create_repo("raced", GATED).open_pull({"app.py": UNTIDY})
    github.settle(pull, "failure")
    with hooks_lost(github.forge):
        pull.push({"more.py": UNTIDY})
    assert "Nothing was overridden" in github.command(pull, "override I read it")
    github.settle(pull, "failure")
    assert "passes" in github.command(pull, "override I read that too")


def test_a_change_too_large_for_the_forges_diff_is_reviewed(github):
    files = {f"notes/{n}.txt": lines(67, str(n)) for n in range(301)} | {"zoo.py": UNTIDY}
    settings = {".bulkhead.yml": f"rules:\n  {RULE}: medium\n"}
    pull = github.forge.create_repo("large", settings).open_pull(files)
    github.settle(pull, "success")
    assert [t.path for t in pull.threads()] == ["zoo.py"]


def test_shadowed_and_unwatched_repositories_see_nothing(github):
    pulls = [github.forge.create_repo(name, GATED).open_pull({"app.py": UNTIDY})
             for name in ("unwatched", "shadowed")]
    for pull in pulls:
        pull.comment("/bulkhead help")
    github.service.wait_reviewed(pulls[1])
    github.service.wait_idle()
    assert RULE in str(github.service.review(pulls[1]))
    assert github.service.review(pulls[0]) is None
    for pull in pulls:
        assert (pull.check(), pull.threads(), len(pull.comments())) == (None, [], 1)
