"""A review through the life of its pull request, on forges that misbehave."""
import itertools
import json
import time

import pytest

from forge import FAKES, start_forge
from forge.server import DROP
from support.service import Service
from support.serving import (FAULTY, ONE_AGENT, START, assert_no_file_left, assert_posted_once,
                             hooks_lost, reached, scans, serving)

numbers = itertools.count()


def change():
    return {f"note{next(numbers)}.txt": "A note.\n"}


@pytest.fixture(scope="module", params=FAKES)
def shared(request, tmp_path_factory):
    gated = ONE_AGENT["defaults"] | {"gate": {"enabled": True}}
    with serving(tmp_path_factory.mktemp("workflow"), request.param, defaults=gated) as service:
        service.repo.require_gate()
        yield service


@pytest.fixture
def service(shared):
    yield shared
    shared.forge.heal()
    shared.wait_idle()
    assert_no_file_left(shared)


def never_pending(service, pull, commits):
    service.wait_idle()
    return all(check is None or check.settled for check in map(pull.repo.check, commits))


def test_it_lives_as_long_as_its_pull_request(service):
    pull = service.repo.open_pull(change())
    for act, state, decision, generation in [
        (lambda: None, "waiting", None, 1),
        (pull.request_changes, "waiting", "rejected", 1),
        (lambda: pull.push(change()), "waiting", None, 2),
        (pull.approve, "approved", "approved", 2),
        (lambda: pull.push(change()), "waiting", None, 3),
        (pull.close, "closed", None, 3),
        (pull.reopen, "waiting", None, 4),
        (pull.merge, "merged", None, 4),
    ]:
        act()
        review = service.wait_reviewed(pull)
        assert (review["state"], review["decision"], review["generation"]) == (
            state, decision, generation)


def test_a_newer_push_cancels_the_running_scan(service):
    gate = service.forge.hold("git")
    pull = service.repo.open_pull(change())
    first = pull.head
    reached(gate)
    pull.push(change())
    assert scans(service.wait_reviewed(pull)) == [("opened", "superseded"), ("pushed", "clean")]
    # The first fetch is still held, so only a cancellation can have ended its thread.
    service.wait_until(lambda: f"#{pull.number}: the step fetch was dropped" in service.log)
    assert pull.may_merge() and never_pending(service, pull, [first])


def test_late_and_reordered_events_never_win(service):
    sent = len(service.forge.deliveries)
    with hooks_lost(service.forge):
        pull = service.repo.open_pull(change())
        pull.approve()
        pull.push(change())
        pull.close()
        pull.reopen()
        pull.push(change())
    for delivery in reversed(service.forge.deliveries[sent:]):
        assert service.forge.deliver(delivery) == 202
    review = service.wait_reviewed(pull)
    assert [scan["head"] for scan in review["scans"]] == [pull.head]
    assert (review["state"], review["decision"]) == ("waiting", None)


def test_a_new_target_branch_or_leaving_draft_starts_a_review(service):
    service.repo.push(change(), "release", start="main")
    pull = service.repo.open_pull(change(), draft=True)
    service.wait_reviewed(pull)
    pull.mark_ready()
    service.wait_reviewed(pull)
    pull.retarget("release")
    review = service.wait_reviewed(pull)
    assert scans(review) == [("opened", "skipped"), ("ready", "clean"), ("retargeted", "clean")]
    assert review["target_branch"] == "release"
    assert service.query("SELECT 1 FROM deliveries WHERE outcome = 'skipped: it is a draft'")


def test_a_missing_or_stale_ref_is_waited_for(service):
    def fetch_has_failed():
        review = service.review(pull)
        return any(step["name"] == "fetch" and step["error"] for step in review["steps"])

    pull = None
    for _ in ["missing", "stale"]:
        service.forge.freeze_refs()
        if pull:
            pull.push(change())
        else:
            pull = service.repo.open_pull(change())
        service.wait_until(fetch_has_failed)
        service.forge.thaw_refs()
        review = service.wait_reviewed(pull)
        assert review["status"] == "clean" and pull.may_merge()
    assert len(review["scans"]) == 2


def test_closing_in_mid_scan_leaves_no_check_pending(service):
    gate = service.forge.hold("set_check", after=True)
    pull = service.repo.open_pull(change())
    reached(gate)
    pull.close()
    gate.release()
    assert service.wait_reviewed(pull)["state"] == "closed"
    assert never_pending(service, pull, [pull.head])


def test_a_burst_of_pushes_is_folded(tmp_path):
    with serving(tmp_path, workflow={"settle_ms": 600_000}, **ONE_AGENT) as service:
        gate = service.forge.hold("git")
        pull = service.repo.open_pull(change())
        reached(gate)
        for _ in range(3):
            pull.push(change())
        service.wait_until(lambda: service.review(pull)["head"] == pull.head)
        service.query("UPDATE steps SET due_at = 1 WHERE state = 'ready'")
        pull.approve()
        assert service.wait_reviewed(pull)["status"] == "clean"
        fetches = [e for e in service.events("step.started") if e["data"]["step"] == "fetch"]
        assert len(fetches) == 2


def test_an_unreachable_forge_gives_a_failed_review_that_can_be_retried(tmp_path):
    with serving(tmp_path, workflow={"attempts": 3, "retry_ms": 20}, **ONE_AGENT) as service:
        for operation in ["*", "git"]:
            service.forge.fail(operation, DROP, times=None)
            pull = service.repo.open_pull(change())
            review = service.wait_reviewed(pull)
            assert review["state"] == "failed" and review["error"] in service.log
            [step] = (step for step in review["steps"] if step["state"] == "failed")
            [listed] = service.admin("/api/v1/reviews?state=failed")[1]["reviews"]
            assert (step["attempts"], listed["id"]) == (3, review["id"])
            if operation == "git":
                assert pull.check().state not in ("pending", "success")

            service.forge.heal()
            assert service.admin(f"/api/v1/reviews/{review['id']}/retry", "POST")[0] == 202
            assert service.wait_reviewed(pull)["state"] == "waiting"
            assert pull.check().state == "success"
        assert service.admin(f"/api/v1/reviews/{review['id']}/retry", "POST")[0] == 409


def test_a_repository_that_must_wait_or_hangs_blocks_no_other(tmp_path):
    with serving(tmp_path, "gitea", workflow={"attempts": 1}, **ONE_AGENT) as service:
        forge = service.forge
        forge.fail("*", 503, match="acme/busy", headers={"Retry-After": "3600"}, times=None)
        forge.fail("git", None, match="acme/hung", times=None)
        waiting = forge.create_repo("busy", START).open_pull(change())
        hung = forge.create_repo("hung", START)
        for _ in range(5):
            hung.open_pull(change())
        service.wait_until(lambda: service.review(waiting)["steps"][0]["error"])
        assert service.wait_reviewed(service.repo.open_pull(change()))["status"] == "clean"
        [step] = service.query("SELECT state, due_at FROM steps WHERE error IS NOT NULL")
        assert step["state"] == "ready" and step["due_at"] > (time.time() + 3000) * 1000


def test_the_last_valid_settings_stay_in_force(tmp_path):
    with serving(tmp_path) as service:
        service.repo.push({".bulkhead.yml": "agents: architecture\n"})
        service.wait_reviewed(service.repo.open_pull(change()))
        service.stop()
        service.start()
        service.repo.push({".bulkhead.yml": "agents: [\n"})
        for _ in range(2):
            pull = service.repo.open_pull(change())
            [agent] = service.wait_reviewed(pull)["report"]["agents"]
            assert agent["name"] == "architecture"
            assert ".bulkhead.yml" in pull.comments()[0].body


@pytest.mark.parametrize("kind", FAKES)
def test_catching_up_reviews_what_was_missed_and_nothing_that_existed(tmp_path, kind):
    with start_forge(kind, tmp_path / "forge") as forge:
        repo = forge.create_repo("shop", START)
        quiet, pushed, closed = (repo.open_pull(change()) for _ in range(3))
        with Service(tmp_path / "service", forge, workflow={"catch_up_seconds": 3600},
                     **ONE_AGENT) as service:
            service.wait_until(lambda: service.query("SELECT 1 FROM duties WHERE done_at > 0"))
            quiet.approve()
            service.wait_idle()
            assert not service.query("SELECT 1 FROM scans")
            service.stop()

            pushed.push(change())
            closed.close()
            opened = repo.open_pull(change())
            service.configure(workflow={"catch_up_seconds": 1})
            service.start()
            for pull in (pushed, opened):
                assert scans(service.wait_reviewed(pull)) == [("missed", "clean")]
            service.wait_until(lambda: service.review(closed)["state"] == "closed")

            forge.hook_url = None
            opened.push(change())
            assert service.wait_reviewed(opened)["generation"] == 2
            assert quiet.check() is None and closed.check() is None and not quiet.comments()
            assert service.query("SELECT DISTINCT priority FROM steps WHERE name = 'fetch'") == [
                {"priority": 1}]


def test_catching_up_revives_what_an_outage_failed(tmp_path):
    with serving(tmp_path, workflow={"attempts": 1}, **ONE_AGENT) as service:
        service.forge.fail("git", 503, times=None)
        pull = service.repo.open_pull(change())
        assert service.wait_reviewed(pull)["state"] == "failed"
        service.stop()
        service.forge.heal()
        service.configure(workflow={"catch_up_seconds": 3600})
        service.start().wait_until(lambda: pull.check().state == "success")


def test_a_long_wait_ends_and_old_history_goes(tmp_path):
    with serving(tmp_path, **ONE_AGENT) as service:
        waiting, merged = (service.repo.open_pull(change()) for _ in range(2))
        service.wait_idle()
        waiting.push(change())
        merged.merge()
        service.wait_idle()
        service.stop()
        for table, column in [("reviews", "updated_at"), ("scans", "finished_at"),
                              ("steps", "finished_at"), ("deliveries", "received_at")]:
            service.query(f"UPDATE {table} SET {column} = {column} - 31 * 86400000")
        service.start().wait_until(lambda: service.review(merged) is None)
        review = service.review(waiting)
        assert (review["state"], scans(review), review["steps"]) == (
            "expired", [("pushed", "clean")], [])
        assert not service.query("SELECT 1 FROM deliveries")
        assert service.command("audit", "verify").returncode == 0

        waiting.push(change())
        assert service.wait_reviewed(waiting)["state"] == "waiting"


def is_trusted(service, pull):
    service.wait_reviewed(pull)
    [plan] = service.query(
        "SELECT result_json FROM steps WHERE name = 'plan' ORDER BY id DESC LIMIT 1")
    return json.loads(plan["result_json"])["trusted"]


@pytest.mark.parametrize("kind", ["github", "gitlab"])
def test_trust_covers_only_a_members_own_fork(tmp_path, kind):
    with serving(tmp_path, kind, defaults={"agents": ["correctness"]}) as service:
        assert is_trusted(service, service.repo.open_pull(change(), fork=True))
        pull = service.repo.open_pull(change(), author="maintainer", fork="outsider")
        assert not is_trusted(service, pull)
        pull.comment("/bulkhead review", "maintainer")
        assert is_trusted(service, pull)


def test_trust_comes_from_write_access_or_a_request_for_that_commit(tmp_path):
    def trusted():
        return is_trusted(service, pull)

    with serving(tmp_path, **ONE_AGENT) as service:
        pull = service.repo.open_pull(change(), author="outsider")
        assert not trusted()
        pull.rerun_check("outsider")
        assert not trusted() and len(scans(service.review(pull))) == 1
        pull.comment("/bulkhead review", "maintainer")
        assert trusted()

        earlier = pull.head
        pull.push(change())
        assert not trusted()
        pull.rerun_check("maintainer", earlier)
        assert not trusted() and scans(service.review(pull))[-1] == ("requested", "clean")
        pull.rerun_check("maintainer")
        assert trusted()

        gate = service.forge.hold("*", match=f"/pulls/{pull.number}")
        pull.comment("/bulkhead review", "maintainer")
        reached(gate)
        pull.push(change())
        gate.release()
        assert not trusted()
        assert scans(service.review(pull))[-1] == ("requested", "clean")


def test_the_quick_agents_are_posted_first_and_the_check_waits_for_the_slow(tmp_path):
    with serving(tmp_path, defaults={"agents": ["behavior", "architecture"]}) as service:
        service.query("CREATE TRIGGER slow AFTER INSERT ON steps WHEN new.subject = 'behavior'"
                      f" BEGIN UPDATE steps SET due_at = {2 ** 50} WHERE id = new.id; END")
        finished, closed = (service.repo.open_pull(FAULTY) for _ in range(2))
        service.wait_until(lambda: len(service.query(
            "SELECT 1 FROM steps WHERE name = 'publish' AND state = 'done'")) == 2)
        for pull in (finished, closed):
            assert len(pull.threads()) == 1 and pull.check().state == "pending"

        closed.close()
        service.wait_until(lambda: closed.check().settled)
        service.query("UPDATE steps SET due_at = 1 WHERE state = 'ready'")
        finished.approve()
        review = service.wait_reviewed(finished)
        assert [agent["name"] for agent in review["report"]["agents"]] == [
            "behavior", "architecture"]
        assert review["state"] == "approved"
        assert_posted_once(finished)


def test_an_outage_loses_no_command_and_lifts_no_gate(tmp_path):
    with serving(tmp_path, workflow={"attempts": 1}, **ONE_AGENT) as service:
        service.repo.push({".bulkhead.yml": "gate: {enabled: true}\n"})
        pull = service.repo.open_pull(change())
        service.wait_reviewed(pull)
        service.forge.fail("*", 503, times=None)
        pull.comment("/bulkhead pause")
        assert service.wait_reviewed(pull)["state"] == "failed"
        service.forge.heal()
        pull.push(change())
        assert service.wait_reviewed(pull)["status"] == "skipped"

        service.repo.push(change(), "release", start="main")
        service.forge.fail("git", 503, times=None)
        first_to_its_branch = service.repo.open_pull(change(), target="release")
        service.wait_reviewed(first_to_its_branch)
        assert first_to_its_branch.check().state == "failure"
