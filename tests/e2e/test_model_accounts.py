"""What the service keeps of the model's work: transcripts, and the count of tokens."""
import shutil
import threading

import pytest

from forge import start_forge
from support.admin import Admin
from support.model import KEY, PROTOCOLS, model_server
from support.model_review import model_service
from support.postgres import Postgres

PASSWORD = "correct horse"
CHANGE = {"shop.py": f"password = '{PASSWORD}'\ntotal = 1\n"}


@pytest.fixture
def forge(tmp_path):
    with start_forge("github", tmp_path / "forge") as started:
        yield started


def transcripts(service, review):
    admin = Admin(service)
    return [[(entry["role"], entry["text"])
             for entry in admin.get(f"transcripts/{one['id']}")["entries"]]
            for one in admin.get(f"reviews/{review['id']}/transcripts")["transcripts"]]


def spent(service):
    return sum(int(row["tokens"]) for row in service.query("SELECT tokens FROM model_days"))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_conversation_is_kept_once_without_secrets_and_expires(tmp_path, forge, protocol):
    def script(asked):
        if asked["results"]:
            return f"I was given {KEY}.\n" + "word " * 10000
        return [("read_file", {"path": "shop.py"})]

    with model_server(script) as server, \
            model_service(tmp_path / "service", forge, server, protocol=protocol) as service:
        review = service.wait_reviewed(forge.create_repo("shop", {"a": "a"}).open_pull(CHANGE))
        [entries] = transcripts(service, review)
        said = dict(entries)
        assert [role for role, text in entries if text != "Let me see."] == [
            "system", "user", "call", "tool", "assistant"]
        assert "total = 1" in said["user"] and "total = 1" in said["tool"]
        assert said["call"].replace(" ", "") == 'read_file{"path":"shop.py"}'
        assert said["assistant"].startswith("I was given ***")
        assert said["assistant"].endswith(" more bytes]") and len(said["assistant"]) < 42000
        assert PASSWORD not in str(server.asked) + str(entries) + str(service.events())

        service.stop()
        if protocol == "openai":
            service.query("UPDATE transcripts SET started_at = started_at - 8 * 86400000")
        else:
            service.configure(workflow={"transcript_days": 0})
        service.query("DELETE FROM duties")
        service.start()
        service.wait_until(lambda: not service.query("SELECT 1 FROM transcript_entries"))
        assert service.query("SELECT 1 FROM scans") and transcripts(service, review) == []
        if protocol != "openai":
            service.wait_reviewed(forge.create_repo("next", {"a": "a"}).open_pull(CHANGE))
            assert len(server.asked) == 4 and not service.query("SELECT 1 FROM transcripts")


def test_an_outsider_stops_at_a_small_budget_and_transcripts_at_their_limit(tmp_path, forge):
    change = {"big.py": "".join(f"value_{n} = {n}\n" for n in range(6500))}
    with model_server(lambda _: "word " * 8000) as server:
        service = model_service(tmp_path / "service", forge, server, context_tokens=6000,
                                output_tokens=100, outsider_tokens=9000)
        with service:
            pull = forge.create_repo("shop", {"a": "a"}).open_pull(change, author="outsider",
                                                                   fork=True)
            model = service.wait_reviewed(pull)["report"]["agents"][0]["model"]
            asked = len(server.asked)
            assert 0 < server.tokens == model["tokens"] == spent(service) < 9000
            assert "budget is spent" in model["missed"]

            service.query("UPDATE model_days SET tokens = 10000000 / 4")
            pull.push({"more.py": "more = 1\n"})
            model = service.wait_reviewed(pull)["report"]["agents"][0]["model"]
            assert len(server.asked) == asked and "budget is spent" in model["missed"]

            pull.comment("/bulkhead review", "maintainer")
            service.wait_until(lambda: len(server.asked) > asked)
            review = service.wait_reviewed(pull)
            assert "missed" not in review["report"]["agents"][0]["model"]
            [kept] = service.query(
                "SELECT SUM(LENGTH(text)) AS bytes, SUM(text LIKE 'The limit%') AS notes FROM"
                " transcript_entries JOIN transcripts t ON t.id = transcript_id"
                " WHERE generation = 3")
            assert 900_000 < kept["bytes"] < 1_050_000 and kept["notes"] == 1


def test_a_cancelled_run_counts_and_the_day_holds_on_another_node(tmp_path, forge):
    released = threading.Event()
    with Postgres() as postgres, model_server(lambda _: released.wait(300) and "") as server:
        database = postgres.create_database()
        first, second = (model_service(tmp_path / name, forge, server, database, day_tokens=43000,
                                       output_tokens=40000) for name in ("first", "second"))
        for file in ("vault.key", "data/vault.json"):
            shutil.copy(first.folder / file, second.folder / file)
        forge.hook_url = first.hook_url
        repo = forge.create_repo("shop", {"a": "a"})
        with first:
            pull = repo.open_pull(CHANGE)
            first.wait_until(lambda: server.asked)
            assert spent(first) == 43000
            admin, review = Admin(first), first.review(pull)
            admin("POST", f"/api/v1/reviews/{review['id']}/cancel")
            metrics = first.wait_until(
                lambda: "tokens_total{" in (text := admin("GET", "/metrics")) and text)
            released.set()
            estimate = spent(first)
            assert 40000 < estimate < 43000
            assert f'bulkhead_model_tokens_total{{agent="correctness"}} {estimate}\n' in metrics
            assert [role for role, _ in transcripts(first, review)[0]] == ["system", "user"]

        forge.hook_url = second.hook_url
        with second:
            report = second.wait_reviewed(repo.open_pull({"b.py": "b = 1\n"}))["report"]
            assert "budget is spent" in report["agents"][0]["model"]["missed"]
            assert len(server.asked) == 1 and spent(second) == estimate
