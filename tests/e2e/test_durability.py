"""Kills, full disks and lost databases: nothing acknowledged is lost, and nothing is doubled."""
import itertools
import os
import random
import signal
import time

import pytest

from forge import FAKES
from support.paths import BUILD
from support.serving import (FAULTY, ONE_AGENT, assert_no_file_left,
                             assert_no_process_left, assert_posted_once, hooks_lost, reached,
                             serving)
from support.service import request, wait_until


def restart_with_disk_faults(service):
    """Gives the folder that tests/support/disk_faults.c takes its orders from."""
    orders = service.folder / "faults"
    orders.mkdir()
    service.environment = {
        "DISK_FAULTS": str(orders), "LD_PRELOAD": str(BUILD / "tests" / "disk_faults.so"),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}
    service.stop()
    service.start()
    return orders


def survive_a_kill(service, orders, commits):
    """Gives the newest step's name and state at the kill."""
    (orders / "kill").write_text(str(commits))
    pull = service.repo.open_pull(FAULTY)
    wait_until(lambda: not service.running or service.query(
        f"SELECT 1 FROM reviews WHERE number = {pull.number} AND state = 'waiting'"))
    service.kill()
    (orders / "kill").unlink()
    assert_no_process_left(service)
    steps = service.query(
        "SELECT name, s.state FROM steps s JOIN reviews v ON v.id = s.review_id"
        f" WHERE number = {pull.number} ORDER BY s.id")
    service.start()
    if not steps:
        [opened] = (d for d in service.forge.deliveries
                    if d.event == "pull_request" and d.payload["number"] == pull.number)
        assert opened.status != 202
        return None
    service.wait_reviewed(pull)
    assert_posted_once(pull)
    assert_no_file_left(service)
    return tuple(steps[-1].values())


def test_a_kill_after_every_commit(tmp_path):
    quiet = {"workflow": {"lease_seconds": 3600}, "audit": {"checkpoint_seconds": 86400}}
    steps = ["event", "fetch", "plan", "begin", "agent", "consolidate", "publish"]
    untried = set(itertools.product(steps, ["ready", "running"]))
    with serving(tmp_path, "gitea", **quiet, **ONE_AGENT) as service:
        orders = restart_with_disk_faults(service)
        # The forge's echo of a post is a commit too, and may shift the count past a boundary.
        for _ in range(3):
            for commits in itertools.count(1):
                boundary = survive_a_kill(service, orders, commits)
                untried.discard(boundary)
                if boundary == ("publish", "done"):
                    break
            if not untried:
                break
        assert not untried
        assert service.command("audit", "verify").returncode == 0


def test_kills_at_seeded_random_moments(tmp_path):
    chance = random.Random(7)
    with serving(tmp_path, "gitlab", workflow={"attempts": 100}, **ONE_AGENT) as service:
        pulls = []
        for round_number in range(12):
            if round_number % 2 == 0:
                pulls.append(service.repo.open_pull(FAULTY))
                assert service.forge.last_delivery.status == 202
            elif chance.random() < 0.5:
                chance.choice(pulls).push({f"note{round_number}.txt": "A note.\n"})
            time.sleep(chance.uniform(0, 1) ** 2 * 1.5)
            service.kill()
            assert_no_process_left(service)
            service.start()
        for pull in pulls:
            assert service.wait_reviewed(pull)["status"] == "findings"
            assert_posted_once(pull)
        assert_no_file_left(service)
        assert service.command("audit", "verify").returncode == 0


@pytest.mark.parametrize("kind", FAKES)
def test_a_kill_after_the_forge_took_a_post_and_before_it_answered(tmp_path, kind):
    with serving(tmp_path, kind, **ONE_AGENT) as service:
        gates = [service.forge.hold(name, after=True) for name in ("post_review", "post_comment")]
        pull = service.repo.open_pull(FAULTY)
        while gates:
            gates.remove(wait_until(lambda: next((g for g in gates if g.reached.is_set()), None)))
            service.kill()
            service.start()
        service.wait_reviewed(pull)
        assert_posted_once(pull)


def test_a_step_that_keeps_killing_its_node_ends_in_failure(tmp_path):
    with serving(tmp_path, workflow={"attempts": 2}, **ONE_AGENT) as service:
        gates = [service.forge.hold("git") for _ in range(2)]
        pull = service.repo.open_pull(FAULTY)
        for gate in gates:
            reached(gate)
            service.kill()
            service.start()
        review = service.wait_reviewed(pull)
        assert review["state"] == "failed" and "each of 2 attempts" in review["error"]
        assert pull.check().state not in ("pending", "success")


def refused_until_mended(service, mend):
    with hooks_lost(service.forge):
        pull = service.repo.open_pull({"a.txt": "a\n"})
    delivery = service.forge.last_delivery
    assert [service.forge.deliver(delivery) for _ in range(3)] == [503] * 3
    assert request(service.address, "GET", "/readyz")[0] == 503
    mend()
    assert request(service.address, "GET", "/readyz")[0] == 200
    assert service.forge.deliver(delivery) == 202
    assert service.wait_reviewed(pull)["status"] == "clean"


def test_a_full_disk_gives_503_and_the_service_recovers(tmp_path):
    with serving(tmp_path, workflow={"lease_seconds": 2}, **ONE_AGENT) as service:
        orders = restart_with_disk_faults(service)
        gate = service.forge.hold("git")
        interrupted = service.repo.open_pull({"b.txt": "b\n"})
        reached(gate)
        (orders / "full").touch()
        gate.release()
        service.wait_until(lambda: "could not store its outcome" in service.log)
        refused_until_mended(service, (orders / "full").unlink)
        assert "disk is full" in service.log
        assert 'bulkhead_disk_free_bytes{folder="data_dir"}' in service.admin("/metrics")[1]
        assert service.wait_reviewed(interrupted)["status"] == "clean"
        assert service.command("audit", "verify").returncode == 0


def test_idle_mirrors_give_way_as_soon_as_the_disk_runs_low(tmp_path):
    with serving(tmp_path, **ONE_AGENT) as service:
        orders = restart_with_disk_faults(service)
        service.wait_reviewed(service.repo.open_pull({"b.txt": "b\n"}))
        [mirror] = (service.folder / "cache/repositories").iterdir()
        (orders / "low").touch()
        wait_until(lambda: not mirror.exists(), "the mirror to go", timeout=60)


def test_audit_events_wait_for_the_database(tmp_path):
    # A full disk renews no lease, and a busy host may take long to start the VM.
    with serving(tmp_path, workflow={"lease_seconds": 3600}, **ONE_AGENT) as service:
        orders = restart_with_disk_faults(service)
        service.repo.open_pull({"b.txt": "b\n"})
        service.wait_until(lambda: service.query(
            "SELECT 1 FROM steps WHERE name = 'agent' AND state = 'running'"))
        (orders / "full").touch()
        backlog = service.data_dir / "audit-backlog.jsonl"
        service.wait_until(lambda: backlog.exists() and "vm." in backlog.read_text())
        service.kill()
        (orders / "full").unlink()
        service.start()
        service.wait_until(lambda: not backlog.exists())
        assert any("occurred_at" in event["data"] for event in service.events("vm.%"))


def test_a_lost_database_file_gives_503_until_it_is_back(tmp_path):
    with serving(tmp_path, **ONE_AGENT) as service:
        service.wait_reviewed(service.repo.open_pull({"b.txt": "b\n"}))
        file, away = service.data_dir / "bulkhead.db", tmp_path / "away.db"
        file.rename(away)
        refused_until_mended(service, lambda: away.rename(file))
        assert len(service.query("SELECT 1 FROM scans WHERE status = 'clean'")) == 2


def test_a_backup_taken_in_mid_review_is_restored_and_carries_on(tmp_path):
    with serving(tmp_path, **ONE_AGENT) as service:
        finished = service.repo.open_pull(FAULTY)
        service.wait_reviewed(finished)
        gate = service.forge.hold("git")
        running = service.repo.open_pull(FAULTY)
        reached(gate)
        backup = tmp_path / "backup.db"
        assert service.command("database", "backup", backup).returncode == 0
        assert backup.stat().st_mode & 0o077 == 0
        assert "already exists" in service.command("database", "backup", backup).stderr
        assert "already running" in service.command("database", "restore", backup).stderr
        gate.release()
        service.wait_reviewed(running)
        service.process.send_signal(signal.SIGINT)
        assert service.process.wait() == 0
        assert "must be empty" in service.command("database", "restore", backup).stderr

        (service.data_dir / "bulkhead.db").unlink()
        assert service.command("database", "restore", service.config).returncode == 2
        assert service.command("database", "restore", backup).returncode == 0
        service.start()
        for pull in (finished, running):
            assert service.wait_reviewed(pull)["status"] == "findings"
            assert_posted_once(pull)
        service.stop()
        done = service.command("audit", "verify")
        assert done.returncode == 1 and "was rewound" in done.stdout
        assert service.command("audit", "verify", *done.stdout.split()[-2:]).returncode == 0
