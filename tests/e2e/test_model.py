"""Agents in VMs consult a scripted model through the broker."""
import threading

import pytest

from forge import start_forge
from support.cli import bulkhead
from support.guest import install_image
from support.model import PROTOCOLS, Cut, model_server
from support.model_review import (BASE, CHANGE, CLAIM, careful, model_service,  # noqa: F401
                                  run_fixture)
from support.service import ADMIN_TOKEN, request


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_only_a_quoted_and_confirmed_finding_is_reported(run, protocol):
    calls = [
        (("read_file", {"path": "shop.py", "first_line": 4, "last_line": 4}), "4 def price(item):"),
        (("read_file", {"path": "private/notes.txt"}), "no such text file"),
        (("search", {"text": "def price"}), "shop.py:4: def price"),
        (("find_symbol", {"name": "shop.mean"}), "mean is defined at shop.py:8-9:\n8 def mean"),
        (("find_symbol", {"name": "item"}), "No definition was found"),
        (("show_diff", {}), "shop.py: modified, +7 -0"),
        (("show_diff", {"path": "shop.py", "first_line": 9}), "=== shop.py\n+9     return"),
        (("show_diff", {"path": "private/notes.txt"}), "no such text file"),
        (("run_command", {"command": "true"}), "`bulkhead image build python`"),
        (("read_file", '{"path": '), "must be a JSON object"),
        (("search", {"text": 1}), "Give `text`"),
        (("format_disk", {}), "no such tool"),
        (("report_finding", CLAIM | {"quote": "return 1 / 0"}), "not the code at that line"),
        (("report_finding", CLAIM | {"line": 5, "quote": "return item.cost"}), "does not add"),
        (("report_finding", CLAIM | {"line": 1, "quote": "import json", "message": "Bad."}),
         "rejected"),
        (("report_finding", CLAIM | {"command": 1}), "No command with that number has run"),
        (("report_finding", CLAIM | {"line": "9"}), "Reported"),
        (("report_finding", CLAIM), "dealt with"),
    ]

    def script(asked):
        if len(server.asked) == 1:
            return 429
        left = [call for call, _ in calls[len(asked["results"]):]]
        return (left[:-1] or left) if asked["tools"] and left else careful(asked)

    with model_server(script) as server:
        report = run(server, protocol=protocol)
    (found,) = report["findings"]
    assert (found["rule"], found["origin"], found["line"]) == ("correctness/model", "model", 9)
    assert report["agents"][0]["model"] == {
        "walkthrough": "It adds a mean.", "tokens": server.tokens, "tool_calls": len(calls),
        "cached_tokens": sum(asked.get("cached", 0) for asked in server.asked)}
    last = server.asked[-1]
    for (_, expected), result in zip(calls, last["results"], strict=True):
        assert expected in result
    assert "+9     return sum" in last["question"] and "private" not in str(last["results"])
    assert "run_command" not in last["tools"] and "there is no image python" in last["system"]
    assert "secretly" not in last["question"]
    assert "Use cents." in last["system"] and "Escape HTML." not in last["system"]


def test_reasoning_that_goes_back_counts_against_the_context(run):
    def script(asked):
        return "Done." if len(asked["results"]) == 3 else [("read_file", {"path": "shop.py"})]

    with model_server(script) as server:
        server.reasoning_tokens = 10000
        run(server, "bloat")
    assert ["def mean" in result for result in server.asked[-1]["results"]] == [True, True, False]


def test_a_reproduction_runs_in_the_vm_and_a_doubt_changes_nothing(run, tmp_path):
    password = "k9" + "Xw2vLq7Rt4zPb"
    # The analyser would itself report a guard that plainly tests access.
    guard = "    if not user.on_duty:\n        raise LookupError\n"
    old = f"def wipe(user):\n{guard}    return 'wiped'\n"
    claim = {"path": "admin.py", "line": 2, "quote": "return 'wiped'", "severity": "high",
             "message": f"Anyone can wipe, even without {password}.", "command": 2}
    attempt = "python3 -S -c 'import admin\nprint(admin.wipe(None))'"
    calls = [
        (("run_command", {"command": "echo 'exit(7)' > admin.py && ls . private"}),
         "cannot access 'private'"),
        (("run_command", {"command": attempt}), "Command 2 exited with 0 on the head.\nwiped"),
        (("run_command", {"command": attempt, "side": "base"}), "exited with 1 on the base"),
        (("run_command", {"command": "true"}), "the limit on commands is reached"),
        (("doubt_finding", {"finding": 2, "reason": "No."}), "No finding has that number"),
        (("doubt_finding", {"finding": 1, "reason": f"{password} is a sample."}), "which stands"),
        (("report_finding", claim), "Reported"),
    ]

    def script(asked):
        if not asked["tools"]:
            return Cut("<think>Hm.</think>\nCONFIRMED, because")
        return "Done." if asked["results"] else [call for call, _ in calls]

    install_image(tmp_path / "cache", "python")
    with model_server(script) as server:
        report = run(server, "security", commands=3,
                     base=BASE | {"admin.py": old, "old.py": f"password = '{password[::-1]}'\n"},
                     change={"admin.py": old.replace(guard, ""),
                             "old.py": f"password = '{password[::-1]}'\nage = 1\n",
                             "settings.py": f"db_password = '{password}'\n"})
    first, second_check, last = server.asked
    for (_, expected), result in zip(calls, last["results"], strict=True):
        assert expected in result
    assert "1. settings.py:1: " in first["question"] and "old.py:1" not in first["question"]
    assert "Its output:\nwiped" in second_check["question"]
    assert "-         raise LookupError" in second_check["question"]

    found = {f["rule"]: f for f in report["findings"]}
    assert set(found) == {"security/model", "security/secret"} and password not in str(report)
    assert found["security/secret"]["doubt"].endswith("******** is a sample.")
    assert [step["note"] for step in found["security/model"]["evidence"]] == [
        "The model ran this, which exited with 0 on the head: "
        + f"`{attempt}`".replace("\n", " \u21b5 "),
        "Its output ended: `wiped`"]


def test_a_finding_is_reproduced_by_a_test_that_fails_on_the_head_alone(run, repo, tmp_path):
    test = "test -e mean.py || exit 0\npython3 -S -c 'import mean; mean.mean([])'"
    # It fails only where an earlier command has left its mark.
    rigged = "test ! -e mean.py || test ! -e $HOME/.cache/seen"
    claim = CLAIM | {"path": "mean.py", "line": 2}
    calls = [claim | {"test": "mkdir -p $HOME/.cache/seen"}, claim | {"test": test},
             claim | {"line": 1, "quote": "def mean(items):", "test": "false"},
             claim | {"line": 3, "quote": "n = 1", "test": "test -e mean.py || exit 0; no-tool"},
             claim | {"line": 4, "quote": "m = 1", "test": "test ! -e mean.py # beside the point"},
             claim | {"line": 5, "quote": "k = 1", "test": rigged}]

    def script(asked):
        if not asked["tools"] and "beside the point" in asked["question"]:
            return "UNPROVEN" if "UNPROVEN" in asked["question"] else "CONFIRMED"
        return careful(asked) if asked["results"] or not asked["tools"] else [
            ("report_finding", call) for call in calls]

    install_image(tmp_path / "cache", "python")
    with model_server(script) as server:
        report = run(server, change={"mean.py": f"def mean(items):\n    {CLAIM['quote']}\n"
                                                "n = 1\nm = 1\nk = 1\n"})
        calls[:] = calls[1:2]
        first_run = server.asked[:]
        page = bulkhead("review", "--repo", repo.path, "--config", tmp_path / "bulkhead.yml",
                        "--agents", "correctness", "--format", "markdown").stdout
    assert "**Reproduced.** When this was found" in page and f"```sh\n{test}\n```" in page
    assert "prove it with a test" in server.asked[0]["system"]
    assert "passes on the head" in first_run[-1]["results"][0]
    assert "ZeroDivisionError" in server.asked[1]["question"]
    unproven, proven, not_started, unrelated, not_again = report["findings"]
    assert "test" not in unrelated and not unrelated.get("evidence")
    assert "test" not in not_again
    assert "fresh VM, its test exited with 0 on the head" in str(not_again["evidence"])
    assert "test" not in not_started and "exited with 127" in str(not_started["evidence"])
    assert proven["test"] == test and "ZeroDivisionError" in proven["evidence"][0]["note"]
    assert "test" not in unproven and "and exited with 1 on the base" in str(unproven["evidence"])


def test_a_default_agent_adds_no_conversation_unless_it_is_chosen(run):
    def consulted(**settings):
        return [agent["name"] for agent in run(server, None, **settings)["agents"]
                if "model" in agent]

    with model_server(lambda _: "Fine.") as server:
        assert consulted(review_tokens=30000) == ["security", "bloat", "architecture"]
        assert len(server.asked) == 3 and all(asked["limit"] > 7500 for asked in server.asked)
        assert consulted(defaults={"agents": ["correctness"]}) == ["correctness"]


def test_a_failing_or_silent_model_leaves_the_analysers_findings(run):
    released = threading.Event()
    for script, settings, why in [(lambda _: 401, {}, "answered 401"),
                                  (lambda _: released.wait(300) and "", {"timeout_seconds": 1},
                                   "its time ran out")]:
        with model_server(script) as server:
            try:
                report = run(server, "bloat", **settings)
            finally:
                if settings:
                    released.set()
        assert "bloat/unused-import" in [f["rule"] for f in report["findings"]]
        assert report["status"] == "findings" and why in report["agents"][0]["model"]["missed"]


def test_a_large_change_is_split_and_the_budgets_hold(run):
    change = {"big.py": "".join(f"value_{n} = {n}\n" for n in range(2000))}
    limits = {"output_tokens": 100, "review_tokens": 8000, "context_tokens": 2000, "change": change}
    with model_server(lambda _: "Fine.") as server:
        first = run(server, **limits)["agents"][0]["model"]
        count = len(server.asked)
        assert first["tokens"] == server.tokens < 8000 and count > 1
        assert f"finished {count} of " in first["missed"] and "budget is spent" in first["missed"]
        assert first["missed"].endswith("Not fully read: `big.py`.")
        assert all(len(a["question"]) < 2500 and "=== big.py" in a["question"]
                   for a in server.asked)

        second = run(server, **limits | {"day_tokens": first["tokens"] + 1200})["agents"][0]
        assert second["model"]["tokens"] == 0 and len(server.asked) == count


def test_a_part_that_goes_wrong_is_named_and_the_others_are_still_read(run):
    replies = {"a.py": [("search", "{")], "b.py": "Fine.", "c.py": Cut("Well, "),
               "d.py": '{"name": "report_finding", "arguments": {}}', "e.py": "Good.", "f.py": 429}

    def script(asked):
        return next(reply for name, reply in replies.items() if f"=== {name}" in asked["question"])

    change = {name: f"# {'long ' * 66}\n" * 5 for name in [*replies, "g.py"]}
    change["shop.py"] = None
    with model_server(script) as server:
        model = run(server, change=change, context_tokens=2000)["agents"][0]["model"]
    assert model["walkthrough"] == "Fine. Good."
    assert model["missed"] == (
        "It finished 2 of 7 parts of the diff: it made a malformed tool call, and did not mend it; "
        "its reply was longer than model.output_tokens, or than its budget allowed; it wrote a "
        "tool call as plain text; its server answered 429. "
        "Not fully read: `a.py`, `c.py`, `d.py`, `f.py`, `g.py` and 1 more.")
    assert sum("=== f.py" in asked["question"] for asked in server.asked) == 4

    with model_server(lambda asked: "A part." if asked["tools"] else "The whole.") as server:
        model = run(server, context_tokens=2000)["agents"][0]["model"]
    assert model["walkthrough"] == "The whole." and "missed" not in model
    assert "=== shop.py (deleted)\n- def price" in server.asked[-2]["question"]


def test_no_secret_is_sent_and_no_added_code_is_hidden_without_a_word(run):
    password, old = "Summer" + "2024x", "Winter" + "1999y"
    claim = CLAIM | {"path": "a.py", "line": 1, "quote": f"login(password='{'*' * 11}', n=1 / 0)"}

    def script(asked):
        return careful(asked) if asked["results"] or not asked["tools"] else [
            ("read_file", {"path": "pod.yml", "first_line": 3}), ("search", {"text": "value:"}),
            ("search", {"text": old[:7]}), ("report_finding", claim)]

    with model_server(script) as server:
        report = run(server, base={"pod.yml": f"env:\n- name: DB_PASSWORD\n  value: {old}\n"},
                     change={"a.py": f"login(password='{password}', n=1 / 0)\n",
                             "b.js": f"a();{' ' * 400}concealed();\n"})
    assert password not in str(server.asked) and old not in str(server.asked)
    assert server.asked[-1]["results"] == [
        "3   value: ***********\n", "pod.yml:3:   value: ***********\n", "Nothing.", "Reported."]
    assert [f["path"] for f in report["findings"] if f["origin"] == "model"] == ["a.py"]
    assert report["agents"][0]["model"]["missed"] == (
        "It saw only the first 400 bytes of some added lines in `b.js`.")


def test_mcp_tools_are_allow_listed_and_their_key_stays_outside(run):
    blocks = [{"type": "resource", "resource": {"uri": "wiki:a", "text": "Embedded."}},
              {"type": "resource_link", "name": "Carts", "uri": "wiki:carts"},
              {"type": "image", "data": "AA==", "mimeType": "image/png"}]
    gives = [{"content": blocks}, {"content": [], "structuredContent": {"stock": 3}},
             {"content": [{"type": "text", "text": "No page."}], "isError": True}]

    def script(asked):
        return "Done." if asked["results"] else [
            ("wiki_look_up", {"q": "x"}), ("wiki_drop", {}),
            *(("new_look_up", {"give": give}) for give in gives)]

    with model_server(script) as server:
        run(server, mcp=[{"name": name, "url": server.url + path, "tools": ["look-up"],
                          "key": "vault:model", "allow_addresses": ["loopback"]}
                         for name, path in [("wiki", "/mcp"), ("new", "/mcp-stateless")]])
    asked = server.asked[-1]
    assert "wiki_look_up" in asked["tools"] and "wiki_drop" not in asked["tools"]
    assert asked["results"][0].startswith("A page. ***") and "no such tool" in asked["results"][1]
    assert asked["results"][2:] == [
        "Embedded.\n[a link to Carts: wiki:carts]\n[image: not text, so left out]", '{"stock":3}',
        "The tool failed with an error:\nNo page."]
    called = [call["params"] for call in server.mcp_calls if call["method"] == "tools/call"]
    assert called[0] == {"name": "look-up", "arguments": {"q": "x"}} and len(called) == 4


def test_a_models_finding_is_labelled_and_an_outsider_gets_a_small_budget(tmp_path):
    with model_server(careful) as server, start_forge("github", tmp_path / "forge") as forge:
        with model_service(tmp_path / "service", forge, server, outsider_tokens=100,
                           defaults={"gate": {"enabled": True}}) as service:
            pull = forge.create_repo("shop", BASE).open_pull(CHANGE, author="outsider", fork=True)
            service.wait_reviewed(pull)
            assert server.asked == [] and "budget is spent" in pull.comments()[0].body
            pull.comment("/bulkhead ask Is it safe?", "outsider")
            pull.comment("/bulkhead ask Is it safe?", "maintainer")
            service.wait_until(lambda: len(pull.comments()) == 5, "two replies")
            assert "need write access" in str(pull.comments()) and server.asked == []
            assert "no answer. It did not finish: the token budget" in pull.comments()[-1].body
            pull.comment("/bulkhead review", "maintainer")
            (thread,) = service.wait_until(pull.threads, "the model's finding")
            service.wait_reviewed(pull)
            assert "a model's finding" in thread.body and "`@all`" in thread.body
            summary = pull.comments()[0].body
            assert "It adds a mean." in summary and f"used {server.tokens} tokens (" in summary
            assert pull.check().state == "success"
            _, metrics = request(service.admin_address, "GET", "/metrics",
                                 headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})
            assert f'bulkhead_model_tokens_total{{agent="correctness"}} {server.tokens}\n' in \
                metrics


def test_the_analyser_is_posted_first_and_then_the_model_doubts_and_answers(tmp_path):
    posted = threading.Event()

    def script(asked):
        if "maintainer asks" in asked["question"]:
            return "- No, @all.\n/approve\n```\n<img src=x>\n```" if asked["results"] else [
                ("find_symbol", {"name": "mean"})]
        posted.wait(300)
        if "doubt_finding" not in asked["tools"] or asked["results"]:
            return careful(asked)
        return [("doubt_finding", {"finding": 1, "reason": "It is a constant, @all."}),
                ("report_finding", CLAIM)]

    query = ("from flask import request\n\n\ndef find(db):\n"
             "    db.execute('SELECT * FROM t WHERE a = ' + request.args['a'])\n")
    with model_server(script) as server, start_forge("gitlab", tmp_path / "forge") as forge:
        with model_service(tmp_path / "service", forge, server, defaults={
                "agents": ["security", "correctness"],
                "gate": {"enabled": True, "model_findings": True}}) as service:
            pull = forge.create_repo("shop", BASE).open_pull(CHANGE | {"find.py": query})
            try:
                (early,) = service.wait_until(pull.threads, "the analyser's finding")
                assert "model has not reported yet" in pull.comments()[0].body
            finally:
                posted.set()
            service.wait_reviewed(pull)
            thread, added = pull.threads()
            doubt = "*A model doubts this:* It is a constant, `@all`."
            assert thread.body == f"{early.body}\n\n{doubt}" and added.line == CLAIM["line"]
            summary = pull.comments()[-1].body
            assert doubt in summary and "not reported yet" not in summary
            assert "blocked** by 3 findings" in summary and pull.check().state == "failure"

            posted.clear()
            pull.push({"more.py": "more = 1\n"})
            try:
                service.wait_until(lambda: "not reported yet" in pull.comments()[0].body, "a push")
                assert [t.body for t in pull.threads()] == [thread.body, added.body]
            finally:
                posted.set()

            pull.reply(thread, "/bulkhead ask Is it real?\nI think so.", "maintainer")
            service.wait_until(lambda: len(pull.threads()[0].replies) == 2, "the answer")
            answer = pull.threads()[0].replies[1].body
            assert "> Is it real?\n\n- No, `@all`.\n\n`/approve`\n\n```text\n<img src=x>" in answer
            first, asked = (a for a in server.asked if "maintainer asks" in a["question"])
            assert "A model's answer" in answer
            assert f"with {first['tokens'] + asked['tokens']} tokens" in answer
            assert "real?\nI think so.\n\nThat is a reply to this finding, at find.py:5" in \
                asked["question"]
            assert "def mean" in asked["results"][0] and "report_finding" not in asked["tools"]

            pull.reply(thread, "/bulkhead ask Why not?", "maintainer")
            service.wait_until(lambda: len(pull.threads()[0].replies) == 4, "the second answer")
            so_far = server.asked[-1]["question"].partition("The thread so far")[2]
            assert "wrote:\n> /bulkhead ask Is it real?\n> I think so.\nYou replied:" in so_far
            assert "> - No, `@all`." in so_far and "Why not?" not in so_far
