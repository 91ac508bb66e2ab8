"""What the merge button does. Each forge decides by its own rules; tests ask only that."""
import itertools
import json
import re
import subprocess
import time

import pytest

from forge.server import DROP
from support.gating import GATE_JOB, GATED, UNGATED, flaw_id, open_site, replies, summary
from support.paths import ROOT
from support.service import ADMIN_TOKEN, request
from support.serving import hooks_lost, reached

FAKES = ["github", "github-token", "gitlab", "gitlab-free", "gitea"]
FLAW = {"flaw-a.txt": "A flaw.\n"}
numbers = itertools.count()


def on(*kinds):
    return pytest.mark.parametrize("site", kinds, indirect=True)


def harmless():
    return {f"note-{next(numbers)}.txt": "A note.\n"}


@pytest.fixture(scope="module")
def sites(tmp_path_factory, request):
    started = {}

    def get(kind):
        if kind not in started:
            opening = open_site(kind, tmp_path_factory.mktemp("gate"), workflow={"attempts": 2})
            started[kind] = opening.__enter__()
            request.addfinalizer(lambda: opening.__exit__(None, None, None))
        return started[kind]
    return get


@pytest.fixture
def site(sites, request):
    site = sites(request.param)
    yield site
    if not site.is_real:
        site.forge.heal()


def a_moment_later(site):
    """Some forges count in seconds."""
    if site.is_real:
        time.sleep(1.1)
    else:
        site.forge.clock_offset += 1


def flawed_only_for_main(site, repo):
    """A pull request that passes for `release`, which has its flaw already."""
    repo.push(FLAW, "release", start="main")
    pull = repo.open_pull(harmless(), target="release")
    assert site.merges(pull)
    return pull


@on(*FAKES)
def test_a_flaw_blocks_until_it_is_dismissed_or_overridden(site):
    pull = site.repo().open_pull(FLAW, author="outsider", fork=True)
    assert not site.merges(pull)
    gate = site.service.review(pull)["gate"]
    assert (gate["state"], [f["path"] for f in gate["findings"]]) == ("blocked", list(FLAW))
    site.command(pull, f"dismiss {flaw_id('flaw-a.txt')} it is a fixture")
    assert site.merges(pull)
    pull.push({"flaw-b.txt": "Another.\n"})
    assert not site.merges(pull)
    site.command(pull, "override the shop is down")
    assert site.merges(pull)
    gate = site.service.review(pull)["gate"]
    assert (gate["state"], gate["override"]) == (
        "overridden", {"by": "maintainer", "reason": "the shop is down"})


@on(*FAKES, "real-gitea")
def test_nothing_unread_merges_while_the_service_is_down(site):
    repo = site.repo(gated=("main", "release"))
    retargeted = flawed_only_for_main(site, repo)
    copied, pushed = repo.open_pull(harmless(), target="release"), repo.open_pull(harmless())
    draft = repo.open_pull({"flaw-d.txt": "In a draft.\n"}, draft=True)
    site.settle(copied, pushed, draft)
    a_moment_later(site)
    with site.down():
        draft.mark_ready()
        site.retarget(retargeted, "main")
        pushed.push({"flaw-p.txt": "Pushed.\n"})
        pulls = [draft, retargeted, pushed, repo.open_twin(copied, "main")]
        clean = repo.open_pull(harmless())
        assert not any(map(site.may_merge, [*pulls, clean]))
    assert not any(map(site.merges, pulls)) and site.merges(clean) and site.merges(copied)


@on("github", "gitea", "real-gitea")
def test_the_plain_check_shows_the_worst_of_those_that_share_a_commit(site):
    repo = site.repo(gated=())
    for branch in ("main", "release"):
        repo.require_checks(branch, ["Bulkhead"])
    pull = repo.open_pull(FLAW)
    assert not site.merges(pull)
    repo.push({}, "release", start=pull.head)
    pull.push(harmless())
    site.settle(pull)
    twin = repo.open_twin(pull, "release")
    assert not site.merges(twin) and not site.merges(pull)
    # Whichever posts last words the title, and a real forge's webhooks may come late.
    assert "1 finding (1 high)" in twin.check().title
    assert site.is_real or twin.check().title.startswith(f"Number {pull.number} has the same")
    pull.close()
    site.service.wait_until(twin.may_merge, "the twin's release")


@on("github-token", "gitea")
def test_the_plain_check_is_pending_from_the_retarget_on(site):
    repo = site.repo(gated=())
    repo.require_checks("main", ["Bulkhead"])
    pull = flawed_only_for_main(site, repo)
    fetch = site.forge.hold("git")
    pull.retarget("main")
    reached(fetch)
    site.service.wait_until(lambda: not pull.may_merge(), "the check to be withdrawn", 60)
    site.service.admin(f"/api/v1/reviews/{site.service.review(pull)['id']}/cancel", "POST")
    assert not site.merges(pull)


@pytest.mark.parametrize("site, failing", [
    ("github", ["git"]), ("gitlab", ["git"]), ("github", ["git", "get_file"]),
    ("gitlab-free", ["git", "get_file"]), ("gitea", ["git", "get_file"])], indirect=["site"])
def test_a_first_fetch_that_fails_passes_no_gate(site, failing):
    for operation in failing:
        site.forge.fail(operation, 404 if operation == "git" else 403, times=None)
    repo = site.repo()
    pull = repo.open_pull(harmless())
    assert not site.merges(pull) and "review failed" in summary(pull)

    ungated = site.repo({}, gated=())
    ungated.require_checks("main", ["*" if site.kind == "gitea" else "tests"])
    pull = ungated.open_pull(harmless())
    ungated.report(pull.head)
    assert site.merges(pull)


@on("github")
def test_settings_that_cannot_be_read_pass_no_gate(site):
    repo = site.repo({})
    assert site.merges(repo.open_pull(harmless()))
    repo.push({".bulkhead.yml": "gate: [\n"})
    pull = repo.open_pull(harmless())
    assert not site.merges(pull)
    site.command(pull, "pause")
    assert not site.merges(pull)


@on("github")
def test_a_stack_follows_its_trunk_and_each_layer_answers_for_itself(site):
    repo = site.repo({".bulkhead.yml": "gate: {enabled: true}\nbranches: {only: [main]}\n"})
    lower = repo.open_pull(FLAW | {".bulkhead.yml": "branches: {only: [main]}\n"})
    site.command(lower, "override it is known")
    upper = repo.open_pull({"flaw-u.txt": "Above.\n"}, target=lower.branch)
    site.settle(upper)
    upper.stack_on(lower)
    assert not site.merges(upper) and lower.may_merge()
    assert [f["path"] for f in site.service.review(upper)["gate"]["findings"]] == ["flaw-u.txt"]
    upper.push({"flaw-u.txt": None})
    assert site.merges(upper)
    upper.retarget("main")
    assert not site.merges(upper)


@on("github-token", "gitlab-free", "gitea-1.24", "real-gitea")
def test_without_gating_only_the_projects_own_tests_decide(site):
    repo = site.repo({}, gated=())
    repo.jobs = {"tests": "running"}
    repo.require_checks("main", ["tests" if site.forge.kind == "github" else "*"])
    for pull in (repo.open_pull(FLAW), repo.open_pull(harmless())):
        assert not site.merges(pull)
        repo.report(pull.head)
        assert site.merges(pull)


@on("gitea")
@pytest.mark.parametrize("pattern, tests", [("Bu*", "Build"), ("?*", "tests"), ("*Bulkhead", None)])
def test_without_gating_only_a_pattern_with_our_name_gets_a_status(site, pattern, tests):
    repo = site.repo({}, gated=())
    repo.require_checks("main", [pattern])
    pull = repo.open_pull(FLAW)
    if tests:
        assert not site.merges(pull)
        repo.report(pull.head, name=tests)
    assert site.merges(pull)


@on("github", "gitlab", "gitea")
def test_switching_the_gate_reaches_open_pull_requests(site):
    repo = site.repo({})
    pull = repo.open_pull(FLAW)
    assert site.merges(pull)  # though the forge still requires Bulkhead
    for change, merges in [(GATED, False), (UNGATED, True)]:
        switch = repo.open_pull(change)
        assert site.merges(switch)
        switch.merge()
        assert site.merges(pull) == merges


@on("gitea", "gitlab")
def test_a_gate_that_is_left_behind_blocks_no_more(site):
    repo = site.repo(gated=())
    repo.push(UNGATED, "free", start="main")
    for branch in ("main", "free"):
        repo.require_checks(branch, ["*"])
    pull = repo.open_pull(FLAW)
    repo.report(pull.head)
    assert not site.merges(pull)
    pull.retarget("free")
    assert site.merges(pull)


def test_the_operators_new_gate_reaches_open_pull_requests(tmp_path):
    with open_site("github", tmp_path) as site:
        pull = site.repo({}).open_pull(FLAW)
        assert site.merges(pull)
        with site.down():
            site.service.configure(defaults={"gate": {"enabled": True}})
        site.service.wait_until(lambda: not pull.may_merge(), "the new gate", 60)


@on("github", "gitlab")
def test_an_override_does_not_follow_a_retarget(site):
    repo = site.repo(gated=("main", "release"))
    repo.push({}, "release", start="main")
    pull = repo.open_pull(FLAW, target="release")
    site.settle(pull)
    reading = site.forge.hold("get_pull")
    pull.comment(f"/bulkhead override {pull.head} fine for a release", "maintainer")
    reached(reading)
    pull.retarget("main")
    reading.release()
    assert not site.merges(pull) and "Nothing was overridden" in replies(pull)[0]


@on("github", "gitlab")
def test_what_is_decided_while_posting_is_stopped_is_sent_afterwards(site):
    def set_posting(enabled):
        site.settle()
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}", "Content-Type": "application/json"}
        assert request(site.service.admin_address, "PUT", "/api/v1/posting",
                       json.dumps({"enabled": enabled}), headers)[0] == 200
    pull = site.repo().open_pull(FLAW)
    set_posting(False)
    pull.comment("/bulkhead override the shop is down", "maintainer")
    assert not site.merges(pull) and not replies(pull)
    set_posting(True)
    assert site.merges(pull) and "overridden" in replies(pull)[0]


@on("github", "gitlab")
def test_a_refused_check_fails_no_review_and_the_summary_says_so(site):
    repo = site.repo(gated=())
    site.forge.fail("set_check", 403, times=None)
    pull = repo.open_pull(harmless())
    site.settle(pull)
    assert site.service.review(pull)["state"] == "waiting" and "not in force" in summary(pull)
    assert "passes" in site.command(pull, "override it is urgent")
    site.forge.heal()
    site.command(pull, "review")
    assert "not in force" not in summary(pull)


@on("github", "real-gitea")
def test_a_reviews_text_may_hold_several_commands(site):
    pull = site.repo().open_pull(FLAW | {"flaw-b.txt": "Another.\n"})
    assert not site.merges(pull)
    pull.submit_review("".join(f"/bulkhead dismiss {flaw_id(name)} a fixture\n"
                               for name in ("flaw-a.txt", "flaw-b.txt")), "maintainer")
    [reply] = site.service.wait_until(lambda: replies(pull))
    assert reply.count("Dismissed") == 2 and site.merges(pull)


@on("gitea")
def test_a_sha_256_head_is_refused_at_once(site):
    with hooks_lost(site.forge):
        pull = site.repo().open_pull(harmless())
    pull.heads["a" * 64], pull.head = pull.heads[pull.head], "a" * 64
    pull.reopen()
    assert not site.merges(pull) and "SHA-256" in summary(pull)
    steps = site.service.review(pull)["steps"]
    assert [step["attempts"] for step in steps if step["name"] == "fetch"] == [1]
    pull.close()


# GitLab


@on("gitlab")
@pytest.mark.parametrize("files", [GATED, {}], ids=["gated", "ungated"])
def test_no_pipeline_that_ran_nothing_turns_green(site, files):
    repo = site.repo(files, gated=())
    repo.pipelines_must_succeed, repo.runs = True, None
    for pipeline in [None, {"jobs": {}}, {"jobs": {}, "without_jobs": "skipped"},
                     {"jobs": {"deploy": {"status": "skipped"}}}]:
        with hooks_lost(site.forge):
            pull = repo.open_pull(harmless())
        if pipeline:
            repo.run_pipeline(pull, **pipeline)
        pull.reopen()
        assert not site.merges(pull)
    assert len(repo.pipelines) == 3


@on("gitlab", "gitlab-free")
@pytest.mark.parametrize("runs", ["merge_request", "merged_result", "branch"])
def test_no_kind_of_pipeline_nor_a_new_one_lifts_the_gate(site, runs):
    repo = site.repo()
    repo.runs = runs
    if site.kind == "gitlab" and runs == "branch":
        repo.protected = {"change-1", "change-2"}
    flawed, clean = repo.open_pull(FLAW), repo.open_pull(harmless())
    site.settle(flawed, clean)
    for pull in (flawed, clean):
        repo.run_pipeline(pull)
    assert not site.merges(flawed) and site.merges(clean) and not summary(clean)


@on("gitlab")
def test_our_approval_never_stands_in_for_a_persons(site):
    repo = site.repo()
    repo.require_approvals()
    pull = repo.open_pull(harmless())
    assert not site.merges(pull)
    pull.approve()
    assert site.merges(pull)
    site.forge.withdraw(pull, "maintainer")
    assert not site.merges(pull)

    unruled = site.repo(gated=())
    unruled.require_approvals()
    assert not site.merges(unruled.open_pull(harmless()))
    alone = site.repo().open_pull(harmless())
    assert site.merges(alone) and site.service.review(alone)["decision"] is None


@on("gitlab")
def test_the_summary_says_when_gitlab_waives_the_approval_rule(site):
    greedy, strict = site.repo(gated=()), site.repo()
    greedy.require_approvals([site.forge.bot], count=2)
    strict.approval_settings["merge_requests_disable_committers_approval"] = True
    with hooks_lost(site.forge):
        pulls = [greedy.open_pull(FLAW), strict.open_pull(FLAW),
                 strict.open_pull(FLAW, author=site.forge.bot)]
    strict.committers[pulls[1].head] = site.forge.bot
    for pull in pulls:
        pull.reopen()
        assert site.merges(pull) and "not in force" in summary(pull)
        assert pull.check().state == "failure"
    assert not site.merges(strict.open_pull(FLAW))


@on("gitlab")
def test_no_pipeline_is_left_running(site):
    repo = site.repo()
    assert site.merges(repo.open_pull(harmless()))
    for replace in (lambda: pull.push(harmless()), lambda: repo.run_pipeline(pull)):
        fetch = site.forge.hold("git")
        pull = repo.open_pull(harmless())
        site.service.wait_until(pull.check, "the status")
        reached(fetch)
        replace()
        fetch.release()
        assert site.merges(pull)
    assert [p.status for p in repo.pipelines] == ["success"] + ["canceled", "success"] * 2


@on("gitlab-free")
def test_the_manuals_ci_job_follows_the_verdict(site):
    job = (ROOT / "docs/forges/gitlab.md").read_text().partition(f"{GATE_JOB}:")[2]
    script = " ".join(re.search(r"- >-\n(.*?)```", job, re.DOTALL)[1].split())

    def run(pull, address=f"http://{site.service.address}", **variables):
        command = script.replace("https://bulkhead.example.org", address)
        return subprocess.run(["sh", "-c", command], capture_output=True, text=True, env={
            "PATH": "/usr/bin:/bin", "CI_MERGE_REQUEST_PROJECT_ID": str(pull.repo.id),
            "CI_MERGE_REQUEST_IID": str(pull.number), "CI_COMMIT_SHA": pull.head,
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": pull.target} | variables)
    repo = site.repo()
    repo.push({}, "a&b", start="main")
    flawed, clean = repo.open_pull(FLAW), repo.open_pull(harmless(), target="a&b")
    site.settle(flawed, clean)
    assert run(clean).returncode == 0
    assert run(clean, CI_COMMIT_SHA="1" * 40,
               CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=clean.head).returncode == 0
    blocked = run(flawed)
    assert blocked.returncode and "409" in blocked.stderr
    for status in (200, 302):  # a proxy's maintenance or sign-in page
        site.forge.fail("*", status, body={"message": "The service is off for an hour."})
        assert run(clean, f"{site.forge.url}/api/v4/user?").returncode

    with hooks_lost(site.forge):
        clean.retarget("main")
        unheard = repo.open_pull(harmless())
    assert site.verdict(clean) == site.verdict(unheard) == (503, {"state": "pending"})
    for path in ["", "main/1/1/abc?target=main", f"main/x/1/{clean.head}?target=main",
                 f"main/1/1/{clean.head}"]:
        assert request(site.service.address, "GET", f"/verdicts/{path}")[0] == 400


# Catching up


@on("github", "gitlab", "real-gitea")
def test_lost_commands_and_approvals_are_found_once(site):
    repo = site.repo()
    overridden, outrun, forged, heard = pulls = [repo.open_pull(FLAW) for _ in range(4)]
    site.settle(*pulls)
    site.command(heard, "review")
    a_moment_later(site)
    with site.down():
        overridden.comment("/bulkhead override the shop is down", "maintainer")
        overridden.approve()
        outrun.comment("/bulkhead override I read it", "maintainer")
        outrun.push({"flaw-b.txt": "Slipped in.\n"})
        if not site.is_real:
            forged.edit_comment(forged.comment("Hm.", "maintainer"), "/bulkhead override fine")
    with site.down():
        pass
    assert [site.merges(pull) for pull in pulls] == [True, False, False, False]
    assert [len(replies(pull)) for pull in pulls] == [1, 1, 0, 1]
    assert site.service.review(overridden)["decision"] == "approved"
    assert len(site.service.review(heard)["scans"]) == 2


@on("github")
def test_a_lost_merge_group_gets_its_checks(site):
    pull = site.repo().open_pull(harmless())
    assert site.merges(pull)
    with site.down():
        queued = pull.repo.enqueue(pull)
    assert site.forge.passes(pull.repo, queued, "Bulkhead (main)")


def test_2500_idle_repositories_cost_under_a_tenth_of_the_quota(tmp_path):
    with open_site("github", tmp_path, workflow={"catch_up_seconds": 1800}) as site:
        site.forge.add_idle_repos(2500)
        repo = site.repo()
        site.forge.quota_used = 0
        for _ in range(2):  # an hour's rounds, each with new tokens and so no usable ETag
            with site.down():
                pass
        print("requests:", site.forge.quota_used)
        assert site.forge.quota_used < 500
        with site.down():
            missed = repo.open_pull(harmless())
        assert missed.may_merge()


def test_an_unchanged_list_costs_no_quota(tmp_path):
    with open_site("github-token", tmp_path) as site:
        site.repo()
        for _ in range(2):
            used = site.forge.quota_used
            with site.down():
                pass
        assert site.forge.quota_used == used + 1  # the list of repositories


@pytest.mark.parametrize("operation, status", [("*", 503), ("git", DROP)])
def test_every_review_that_an_outage_failed_is_posted_soon_after_it(tmp_path, operation, status):
    with open_site("gitea", tmp_path, workflow={"attempts": 1}) as site:
        repo = site.repo()
        site.forge.fail(operation, status, times=None)
        pulls = [repo.open_pull(harmless()) for _ in range(4)]
        site.settle()
        assert {site.service.review(pull)["state"] for pull in pulls} == {"failed"}
        site.service.query("UPDATE steps SET finished_at = finished_at - 300000")
        site.forge.heal()
        site.service.wait_until(lambda: all(pull.may_merge() for pull in pulls), timeout=60)


def test_a_rate_limit_outlasts_the_node_that_met_it(tmp_path):
    with open_site("github-token", tmp_path) as site:
        site.forge.fail("get_pull", 403, body={"message": "secondary rate limit"})
        site.repo().open_pull(harmless())
        site.service.wait_until(lambda: site.service.query("SELECT 1 FROM steps WHERE error > ''"))
        site.service.kill()
        site.forge.requests.clear()
        site.service.start()
        site.repo().open_pull(harmless())
        site.service.wait_until(
            lambda: site.service.query("SELECT 1 FROM steps WHERE error > ''")[1:], timeout=60)
        assert not site.forge.requests


# doctor


def examine(site):
    """What doctor says of each repository, with its fix."""
    site.service.configure(sandbox={"qemu": "/absent/qemu", "firecracker": "/absent/firecracker"})
    text = site.service.command("doctor").stdout.replace("\n         fix:", " |")
    lines = re.findall(r"^(\w+) +forge +main: (acme/[^:]+): (.*)", text, re.MULTILINE)
    return {name: " ".join(f"{level} {words}".split()) for level, name, words in lines}


@pytest.mark.parametrize("kind", ["github", "gitlab", "gitea"])
def test_doctor_says_whether_each_gate_is_in_force(tmp_path, kind):
    with open_site(kind, tmp_path) as site:
        good, bare, weak = site.repo(), site.repo(gated=()), site.repo(gated=())
        off, quiet, sha256, deaf = site.repo({}), *(site.repo({}, gated=()) for _ in range(3))
        bare.require_checks("main", ["*"])
        weak.require_checks("main", ["Bulkhead"])
        weak.ci_file = "script: curl https://bulkhead.example.org/verdicts/main/1/2/3"
        sha256.object_format = "sha256"
        site.forge.clock_offset += 1
        with site.down():
            deaf.open_pull(harmless())
        said = examine(site)
        for repo, words in [(good, "ok the gate on main is in force"),
                            (bare, r"FAILED .* not in force.* \| (require .*\(main\)|add an appr)"),
                            (weak, "warning .*(has a gap|by a CI job)"), (off, "warning .* is off"),
                            (sha256, "FAILED SHA-256"), (deaf, "warning .*no webhook arrived")]:
            assert re.match(words, said[repo.name]), said
        assert quiet.name not in said

        if kind == "github":
            site.forge.has_rulesets = site.forge.ties_checks = False
        elif kind == "gitlab":
            good.approval_settings["reset_approvals_on_push"] = False
        else:
            site.forge.version = "1.21.5"
        assert re.match("warning .*by hand|FAILED .*(outlasts a push|upgrade Gitea)",
                        examine(site)[good.name])


def test_doctor_also_reads_the_branches_that_pull_requests_go_to(tmp_path):
    with open_site("github", tmp_path) as site:
        repo = site.repo()
        repo.push({}, "release", start="main")
        lower = repo.open_pull(harmless(), target="release")
        site.settle(lower, repo.open_pull(harmless(), target=lower.branch))
        assert re.match("warning the gate on release is not in force", examine(site)[repo.name])


def test_doctor_sees_that_a_pattern_takes_another_branchs_pass(tmp_path):
    with open_site("gitea", tmp_path) as site:
        repo = site.repo(gated=())
        for branch in ("main", "release"):
            repo.require_checks(branch, ["Bulkhead (*)"])
        pull = flawed_only_for_main(site, repo)
        with site.down():
            pull.retarget("main")
            assert pull.may_merge()
        assert re.match("warning the gate on main has a gap", examine(site)[repo.name])


def test_doctor_sees_an_approval_rule_that_gitlab_would_waive(tmp_path):
    with open_site("gitlab", tmp_path) as site:
        greedy, strict = site.repo(gated=()), site.repo()
        greedy.require_approvals([site.forge.bot], count=2)
        strict.approval_settings["merge_requests_disable_committers_approval"] = True
        said = examine(site)
        assert re.match("FAILED .*1 approval", said[greedy.name])
        assert re.match("warning .*email address", said[strict.name])
