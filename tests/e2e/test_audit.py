"""`bulkhead audit` on the record of real reviews, whole and tampered with."""
import hashlib
import json
import re
import shutil

import pytest

from support.cli import bulkhead
from support.serving import ONE_AGENT, serving


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A stopped service with two reviews, each under checkpoints of its own."""
    with serving(tmp_path_factory.mktemp("audit"), **ONE_AGENT) as service:
        for name in "ab":
            if not service.running:
                service.start()
            pull = service.repo.open_pull({f"{name}.txt": "A note.\n"})
            service.wait_reviewed(pull)
            service.stop()
        service.anchor = re.search(r"\d+:\d+:[0-9a-f]{64}", pull.check().summary)[0]
        shutil.copy(service.data_dir / "bulkhead.db", service.folder / "pristine.db")
        yield service


@pytest.fixture
def service(recorded):
    shutil.copy(recorded.folder / "pristine.db", recorded.data_dir / "bulkhead.db")
    return recorded


def export(service):
    return [json.loads(line) for line in service.command("audit", "export").stdout.splitlines()]


def verify_offline(records, *args):
    text = "".join(json.dumps(record) + "\n" for record in records)
    return bulkhead("audit", "verify", "--file", "-", *args, stdin=text)


def event_hash(event):
    """As schema/openapi.json defines it."""
    fields = {key: event[key] for key in ("at", "data", "node", "prev", "review", "seq", "type")}
    text = json.dumps(fields, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


def test_the_record_tells_the_whole_review_and_verifies(service):
    records = export(service)
    events = [record for record in records if record["record"] == "event"]
    assert {event["type"] for event in events} >= {
        "node.started", "delivery.received", "secret.used", "scan.started", "step.started",
        "step.done", "vm.start", "vm.stop", "scan.finished", "node.stopped"}
    assert all(event["hash"] == event_hash(event) for event in events)

    key = service.command("audit", "key").stdout.strip()
    for done in [service.command("audit", "verify", "--anchor", service.anchor),
                 verify_offline(records, "--public-key", key, "--anchor", service.anchor[:-48])]:
        assert done.returncode == 0 and f"ok: {len(events)} events" in done.stdout
    assert "pin it with --public-key" in verify_offline(records).stdout
    done = verify_offline(records, "--public-key", "0" * 64)
    assert done.returncode == 1 and "another key" in done.stdout


@pytest.mark.parametrize("statements, complaint", [
    ("UPDATE events SET type = 'other' WHERE review = 1 AND seq = 2", "2 of review 1 was edited"),
    ("UPDATE events SET data_json = 'x' WHERE review = 1 AND seq = 2", "was edited"),
    ("DELETE FROM events WHERE review = 1 AND seq = 4", "5 of review 1 follows event 3"),
    ("DELETE FROM events WHERE review = 1; DELETE FROM chains WHERE review = 1", "were removed"),
    ("UPDATE events SET id = 9999 WHERE review = 1 AND seq = 2", "removed or reordered"),
    ("UPDATE events SET id = 0 WHERE review = 1 AND seq = 1", "rewritten or reordered"),
    ("UPDATE events SET checkpoint = -5 WHERE review = 2", "were removed"),
    ("UPDATE checkpoints SET at = at + 1 WHERE number = 1", "bad signature"),
    ("DELETE FROM events WHERE checkpoint = 1; DELETE FROM checkpoints WHERE number = 1",
     "not by retention"),
    ("DELETE FROM checkpoints; DELETE FROM events WHERE review = 2 AND seq > 3", "last events"),
])
def test_tampering_shows_in_the_database_and_in_its_export(service, statements, complaint):
    for statement in statements.split(";"):
        service.query(statement)
    for done in [service.command("audit", "verify"), verify_offline(export(service))]:
        assert done.returncode == 1 and complaint in done.stdout, done.stdout + done.stderr


def rehash(records, review):
    last = {"hash": ""}
    for record in records:
        if record["record"] == "event" and record["review"] == review:
            record["prev"] = last["hash"]
            record["hash"] = event_hash(record)
            last = record
        elif record["record"] == "head" and record["review"] == review:
            record.update(seq=last["seq"], hash=last["hash"])


def test_a_rewritten_chain_fails_its_checkpoint_or_else_its_anchor(service):
    records = export(service)
    next(r for r in records if r.get("review") == 2)["data"]["actor"] = "someone else"
    rehash(records, 2)
    assert "rewritten or reordered" in verify_offline(records).stdout

    unsigned = [record for record in records if record["record"] != "checkpoint"]
    assert "not signed yet" in verify_offline(unsigned).stdout
    done = verify_offline(unsigned, "--anchor", service.anchor)
    assert done.returncode == 1 and "the chain was rewritten" in done.stdout


def test_a_cleanly_cut_tail_shows_against_an_anchor(service):
    first = service.query("SELECT MIN(checkpoint) AS n FROM events WHERE review = 2")[0]["n"]
    service.query(f"DELETE FROM events WHERE checkpoint >= {first}")
    service.query(f"DELETE FROM checkpoints WHERE number >= {first}")
    service.query("DELETE FROM chains")
    service.query("INSERT INTO chains SELECT review, MAX(seq), hash FROM events GROUP BY review")
    done = service.command("audit", "verify")
    assert done.returncode == 1 and "was rewound" in done.stdout
    assert verify_offline(export(service)).returncode == 0
    for done in [service.command("audit", "verify", "--anchor", service.anchor),
                 verify_offline(export(service), "--anchor", service.anchor)]:
        assert done.returncode == 1 and "the tail was cut" in done.stdout


def test_a_history_that_is_signed_anew_fails_until_that_is_accepted(service):
    service.query("DELETE FROM checkpoints")
    service.query("UPDATE events SET checkpoint = 0")
    service.start()
    service.stop()
    assert "is gone or replaced" in service.log
    for done in [service.command("audit", "verify"), verify_offline(export(service))]:
        assert done.returncode == 1 and "was rewound" in done.stdout
    flag, anchor = done.stdout.split()[-2:]
    assert service.command("audit", "verify", flag, anchor).returncode == 0
    assert service.command("audit", "verify", flag, anchor[:-16] + "0" * 16).returncode == 1


def test_bad_input_is_an_error_and_a_short_export_a_failure(service):
    assert "cut short" in verify_offline(export(service)[:-1]).stdout
    assert verify_offline([{"hello": 1}]).returncode == 2
    for args in [["verify", "--anchor", "1:2"], ["verify", "--public-key", "xyz"], ["sign"], []]:
        assert service.command("audit", *args).returncode == 2
    assert "--config" in bulkhead("audit", "verify").stderr
