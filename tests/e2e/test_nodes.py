"""Several nodes on one real PostgreSQL."""
import contextlib
import shutil
import signal

import pytest

from forge import start_forge
from support.admin import Admin
from support.postgres import Postgres
from support.service import Service, request
from support.serving import (FAULTY, ONE_AGENT, START, assert_no_file_left,
                             assert_no_process_left, assert_posted_once, hooks_lost, reached,
                             serving)


class Cluster:
    def __init__(self, folder, forge, database, stack):
        self.folder, self.forge, self.database, self.stack = folder, forge, database, stack
        self.repo = forge.create_repo("shop", START)
        self.first = None

    def add(self, name, node=None, **settings):
        """Starts a node, which then gets the webhooks."""
        service = Service(self.folder / name, self.forge, self.database,
                          node={"name": name, **(node or {})}, **settings)
        self.first = self.first or service
        if service is not self.first:
            for file in ("vault.key", "data/vault.json"):
                shutil.copy(self.first.folder / file, service.folder / file)
        return self.stack.enter_context(service)

    def owners(self, pull, pools="'git', 'vm'"):
        return {row["owner"] for row in self.database.query(
            "SELECT owner FROM steps s JOIN reviews v ON v.id = s.review_id"
            " JOIN repositories r ON r.id = v.repository_id AND s.generation = v.generation"
            f" WHERE r.name = '{pull.repo.name}' AND number = {pull.number} AND pool IN ({pools})")}


@pytest.fixture(scope="module")
def postgres_server():
    with Postgres() as server:
        yield server


@pytest.fixture
def cluster(tmp_path, postgres_server):
    with start_forge("github", tmp_path / "forge") as forge, contextlib.ExitStack() as stack:
        yield Cluster(tmp_path, forge, postgres_server.create_database(), stack)
        forge.heal()


def test_one_node_killed_and_one_frozen_in_mid_review(cluster):
    settings = {"workflow": {"lease_seconds": 3}, **ONE_AGENT}
    forge, repo = cluster.forge, cluster.repo
    frozen = cluster.add("frozen", **settings)
    late_post = forge.hold("post_review")
    pulls = [repo.open_pull(FAULTY)]
    reached(late_post)
    frozen.process.send_signal(signal.SIGSTOP)

    slow_fetch = forge.hold("git")
    killed = cluster.add("killed", **settings)
    pulls.append(repo.open_pull(FAULTY))
    reached(slow_fetch)
    survivor = cluster.add("survivor", **settings)
    killed.kill()
    pulls += [repo.open_pull(FAULTY) for _ in range(2)]
    for pull in pulls:
        assert survivor.wait_reviewed(pull)["status"] == "findings"
    survivor.wait_until(lambda: not survivor.query("SELECT 1 FROM steps WHERE state <> 'done'"))
    for pull in pulls:
        assert_posted_once(pull)
    assert_no_process_left(killed)
    admin = Admin(survivor)
    assert sum(day["reviews"] for day in admin.get("days")["days"]) == len(pulls)
    assert len(admin.get("reviews?search=SHO&status=findings&gate=off")["reviews"]) == len(pulls)
    assert admin.get("deliveries?search=sho")["deliveries"][-1]["review"]
    assert admin.get("rules?search=sho")["rules"] and not admin.get("dismissals")["dismissals"]

    late_post.release()
    survivor.wait_until(lambda: len(pulls[0].threads()) == 2, "the late post to arrive")
    frozen.process.send_signal(signal.SIGCONT)
    survivor.wait_until(lambda: any(e["node"] == "frozen" for e in survivor.events("step.fenced")))
    survivor.wait_idle()
    for pull in pulls:
        assert_posted_once(pull)
    fenced = [e for e in survivor.events("step.fenced") if e["node"] == "frozen"][0]
    assert any(e["id"] > fenced["id"] and (e["review"], e["data"]["step"]) == (1, "reconcile")
               for e in survivor.events("step.done"))
    assert [e["review"] for e in survivor.events("scan.finished")].count(1) == 1
    assert len(survivor.events("scan.finished")) == len(pulls)
    assert_no_file_left(frozen)
    assert survivor.command("audit", "verify").returncode == 0


def test_a_drained_node_stores_webhooks_and_others_are_notified(cluster):
    # Nothing but a notification wakes a node before its heartbeat, which is 20 minutes away.
    settings = {"workflow": {"lease_seconds": 3600}, **ONE_AGENT}
    other, drained = cluster.add("a", **settings), cluster.add("b", **settings)
    assert "drained" in other.command("nodes", "drain", "b").stdout
    pull = cluster.repo.open_pull({"a.txt": "a\n"})
    drained.wait_reviewed(pull)
    assert cluster.owners(pull, "'git', 'vm', 'forge'") == {"a"}

    other.stop()
    pull.push({"b.txt": "b\n"})
    assert drained.command("nodes", "resume", "b").stdout.split()[4:] == [
        "a", "down", "0", "b", "active", "0"]
    drained.wait_reviewed(pull)
    assert cluster.owners(pull) == {"b"}
    assert [event["type"] for event in drained.events("admin.%")] == ["admin.drain", "admin.resume"]
    assert drained.command("nodes", "drain", "c").returncode == 2


def test_a_pinned_repository_is_read_only_by_its_nodes(cluster):
    settings = {"workflow": {"pins": [{"repositories": "acme/bank*", "label": "bank"}]},
                **ONE_AGENT}
    general = cluster.add("general", **settings)
    pinned = cluster.forge.create_repo("banking", START).open_pull({"a.txt": "a\n"})
    general.wait_reviewed(cluster.repo.open_pull({"a.txt": "a\n"}))
    general.wait_until(lambda: cluster.owners(pinned) == {None}, "a fetch that nobody has taken")

    cluster.add("dedicated", {"labels": ["bank"]}, **settings)
    ordinary = cluster.repo.open_pull({"b.txt": "b\n"})
    for pull, owner in [(pinned, "dedicated"), (ordinary, "general")]:
        general.wait_reviewed(pull)
        assert cluster.owners(pull) == {owner}


def test_a_paused_review_prefers_the_node_with_its_snapshot(cluster):
    settings = {"sandbox": {"lifecycle": "pause"}, "workflow": {"prefer_seconds": 3600},
                **ONE_AGENT}
    holder = cluster.add("holder", **settings)
    pull = cluster.repo.open_pull({"a.txt": "a\n"})
    holder.wait_reviewed(pull)
    other = cluster.add("other", **settings)
    pull.push({"b.txt": "b\n"})
    assert other.wait_reviewed(pull)["report"]["agents"][0]["sandbox"]["resumed"]
    assert cluster.owners(pull) == {"holder"}

    holder.stop()
    pull.push({"c.txt": "c\n"})
    review = other.wait_reviewed(pull)
    assert review["status"] == "clean" and not review["report"]["agents"][0]["sandbox"]["resumed"]
    holder.start().wait_until(lambda: not list(holder.data_dir.glob("snapshots/*")))


def test_a_lost_database_gives_503_and_the_node_recovers(cluster, postgres_server):
    node = cluster.add("a", workflow={"lease_seconds": 2}, **ONE_AGENT)
    gate = cluster.forge.hold("git")
    interrupted = cluster.repo.open_pull({"a.txt": "a\n"})
    reached(gate)
    with hooks_lost(cluster.forge):
        refused = cluster.repo.open_pull({"b.txt": "b\n"})
    delivery = cluster.forge.last_delivery
    postgres_server.stop()
    try:
        gate.release()
        assert cluster.forge.deliver(delivery) == 503
        assert request(node.address, "GET", "/healthz")[0] == 200
        assert "bulkhead_database_up 0" in node.admin("/metrics")[1]
    finally:
        postgres_server.start()
    assert cluster.forge.deliver(delivery) == 202
    for pull in (interrupted, refused):
        assert node.wait_reviewed(pull)["status"] == "clean"
    assert cluster.database.password not in node.log


def test_data_moves_to_postgresql_and_a_backup_brings_it_back(tmp_path, postgres_server):
    database = postgres_server.create_database()
    with serving(tmp_path, workflow={"catch_up_seconds": 3600}, **ONE_AGENT) as service:
        pull = service.repo.open_pull(FAULTY)
        service.wait_reviewed(pull)
        before = service.review(pull)
        service.stop()
        service.set_secret("database", database.password)
        service.configure(database=database.url, database_password="vault:database")
        assert "bulkhead database move" in service.command("serve").stderr
        assert service.command("database", "move").returncode == 0

        service.postgres = database
        after = service.start().review(pull)
        # A start queues a step of its own.
        after["steps"] = [step for step in after["steps"] if step["name"] != "recover"]
        assert after == before
        assert service.admin("/metrics")[1].count("bulkhead_database_up 1") == 1
        pull.push({"a.txt": "a\n"})
        assert service.wait_reviewed(pull)["generation"] == 2
        assert_posted_once(pull)
        assert service.command("database", "backup", tmp_path / "backup.db").returncode == 0
        service.stop()
        assert "warning: applying" not in service.log and "warning: catching" not in service.log

        service.postgres = None
        service.configure(database="sqlite")
        assert service.command("database", "restore", tmp_path / "backup.db").returncode == 0
        assert service.start().review(pull)["generation"] == 2
        service.stop()
        done = service.command("audit", "verify")
        assert done.returncode == 1 and "was rewound" in done.stdout
        assert service.command("audit", "verify", *done.stdout.split()[-2:]).returncode == 0
