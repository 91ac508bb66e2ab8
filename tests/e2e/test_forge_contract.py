"""What forge.h promises, on every fake and on a real Gitea."""

import itertools
import time
from urllib.parse import quote

import pytest

from forge import start_forge
from forge.client import Client, Failure, Inbox
from forge.driver import git
from forge.real_gitea import poll

KINDS = ["github", "github-token", "gitlab", "gitlab-signed", "gitea", "real-gitea"]
LINES = "".join(f"line {number}\n" for number in range(1, 41))
NAMES = (f"shop-{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def inbox():
    with Inbox() as server:
        yield server


@pytest.fixture(scope="module", params=KINDS)
def forge(request, tmp_path_factory, inbox):
    with start_forge(request.param, tmp_path_factory.mktemp("forge")) as started:
        started.hook_url = inbox.url
        yield started


@pytest.fixture(scope="module")
def client(forge):
    with Client() as started:
        yield started.connect(forge)


@pytest.fixture(scope="module")
def shop(forge):
    return forge.create_repo(next(NAMES), {"a.c": LINES, "old.c": LINES.upper()})


@pytest.fixture
def pull(shop):
    """Adds lines 10 to 12 of a.c, and changes its line 33."""
    changed = LINES.replace("line 10\n", "x\ny\nz\nline 10\n").replace("line 30\n", "thirty\n")
    return shop.open_pull({"a.c": changed}, title="Fix naïve «quoting»")


@pytest.fixture
def events(client, inbox):
    """Waits for the next event of a kind, and fails on any other that would start a review."""
    inbox.received.clear()

    def expect(kind, pull):
        def arrived():
            while inbox.received:
                event = client.read(inbox.received.pop(0))
                subject = event["pull"]["repo_id"], event["pull"]["number"]
                if subject == (pull.repo.id, pull.number):
                    if event["kind"] == kind:
                        return event
                    assert event["kind"] not in ("pushed", "retargeted", "ready"), event
        return poll(arrived, f"an event of the kind {kind}")
    return expect


def draft(line, body=None, **more):
    return {"path": "a.c", "line": line, "body": body or f"On line {line}", **more}


def test_a_pull_requests_life_is_told_in_neutral_events(forge, events):
    repo = forge.create_repo(next(NAMES), {"a.c": LINES})
    repo.push({"b.c": "b\n"}, branch="release/1.x", start="main")
    pull = repo.open_pull({"c.c": "c\n"}, draft=True)
    opened = events("opened", pull)
    assert opened["actor"]["login"] == opened["pull"]["author"]["login"] == "developer"
    assert (opened["pull"]["head"], opened["pull"]["target_branch"]) == (pull.head, "main")
    assert opened["pull"]["repo"] == repo.name and opened["pull"]["draft"]
    assert abs(opened["pull"]["updated_ms"] / 1000 - time.time()) < 1800

    pull.mark_ready()
    assert not events("ready", pull)["pull"]["draft"]
    pull.assign_reviewer()
    assert events("ignored", pull)["reason"]
    pull.push({"c.c": "more\n"})
    pushed = events("pushed", pull)
    assert pushed["pull"]["head"] == pull.head and pushed["delivery"] != opened["delivery"]
    pull.retarget("release/1.x")
    assert events("retargeted", pull)["pull"]["target_branch"] == "release/1.x"
    posted = pull.comment("/bulkhead help", "outsider")
    comment = events("comment", pull)
    assert (comment["comment"], comment["comment_id"]) == ("/bulkhead help", posted.id)
    assert comment["actor"]["id"] == forge.user_ids["outsider"]

    for action, kind in [(pull.request_changes, "changes_requested"), (pull.approve, "approved"),
                         (pull.close, "closed"), (pull.reopen, "opened"), (pull.merge, "merged")]:
        action()
        events(kind, pull)


def test_a_forks_commits_are_fetched_from_the_target(client, shop, tmp_path):
    pull = shop.open_pull({"fork.c": "f\n"}, author="outsider", fork=True)
    found = client.get_pull(pull)
    assert found["from_fork"] and found["head"] == pull.head and found["state"] == "open"
    assert found["base"] == git(shop.work, "rev-parse", "main")

    access = client.git_access(pull)
    url = access["url"].replace("//", f"//{access['user']}:{quote(access['token'])}@", 1)
    git(tmp_path, "init", "-q")
    git(tmp_path, "fetch", url, access["ref"])
    assert git(tmp_path, "rev-parse", "FETCH_HEAD") == pull.head
    with pytest.raises(RuntimeError):
        git(tmp_path, "fetch", access["url"], access["ref"])
    client.check(pull, state="success", gating=True, title="Clean")
    if shop.forge.kind != "gitlab":  # where the pipeline runs in the fork
        assert pull.check().state == "success"


def test_repositories_and_pull_requests_are_listed(forge, client):
    repo = forge.create_repo(next(NAMES), {"a.c": LINES})
    first, second, third = (repo.open_pull({name: "x\n"}) for name in "xyz")
    second.close()
    time.sleep(1.1)  # the forges' times are in whole seconds
    first.comment("Still wanted")

    def numbers(**query):
        return [found["number"] for found in client.list_pulls(repo, **query)]
    assert numbers(open_only=True) == [first.number, third.number]
    assert numbers(limit=1) == [first.number] and len(numbers()) == 3
    assert numbers(since=client.get_pull(first)["updated_ms"]) == [first.number]
    assert client.list_repos()[repo.name] == repo.id
    assert client.list_repos(name=repo.name) == {repo.name: repo.id}
    with pytest.raises(Failure, match="not_found"):
        client.get_pull(repo, number=999)
    with pytest.raises(Failure, match="not_found"):
        client.list_repos(name="acme/absent")


def test_access_is_what_the_forge_reports(forge, client, pull):
    found = {login: client.who(pull, id=number, login=login)
             for login, number in forge.user_ids.items()}
    assert found == {"maintainer": "admin", "developer": "write", "outsider": "read",
                     forge.bot: "self"}
    assert client.who(pull, id=987654, login="no-such-user") == "none"
    assert client.who(pull, id=987654, login="maintainer") == "none", "a login that changed hands"


def test_the_summary_is_posted_edited_and_told_from_a_copy(client, pull, events):
    body = "Summary ✓ <!-- marker -->"
    posted = client.comment(pull, body=body)
    echo = events("comment", pull)
    assert client.who(pull, **echo["actor"]) == "self"
    pull.comment(body, "outsider")
    client.review(pull, drafts=[draft(10)])
    assert [(c["body"], c["ours"]) for c in client.comments(pull)] == [(body, True), (body, False)]
    assert client.comments(pull)[0]["url"].startswith(pull.url)

    client.comment(pull, id=posted, body="Edited")
    assert [comment.body for comment in pull.comments()] == ["Edited", body]
    with pytest.raises(Failure, match="limit"):
        client.comment(pull, id=posted, body="é" * 500_001)
    client.comment(pull, id=posted)
    with pytest.raises(Failure, match="not_found"):
        client.comment(pull, id=posted, body="Too late")


def test_a_review_places_comments_on_added_context_new_and_renamed_lines(client, pull):
    pull.push({"dir/né w.c": "first\n", "old.c": None,
               "new.c": LINES.upper().replace("LINE 5\n", "five\n")})
    drafts = [draft(12, start_line=10), draft(13, old_line=10), draft(33), draft(33, "Another"),
              draft(1, path="dir/né w.c"), draft(5, path="new.c", old_path="old.c")]
    assert client.review(pull, body="Six findings", drafts=drafts) == []
    expected = [(d["path"], d["line"], d["body"]) for d in drafts]
    assert [(t.path, t.line, t.body) for t in pull.threads()] == expected
    assert [(t["path"], t["line"], t["body"]) for t in client.threads(pull)] == expected
    assert len(pull.reviews) == 1


def test_a_review_of_a_head_that_has_just_been_replaced_does_not_fail(client, pull):
    reviewed = pull.push({"brief.c": "1\n2\n"})
    pull.push({"a.c": "short\n", "brief.c": None})
    drafts = [draft(33), draft(2, path="brief.c")]
    assert client.review(pull, commit=reviewed, drafts=drafts) == []
    assert len(client.threads(pull)) == 2


def test_a_thread_is_edited_answered_resolved_and_deleted(forge, client, pull):
    client.review(pull, drafts=[draft(10), draft(11), draft(33)])
    first, second, third = client.threads(pull)
    client.change_thread(pull, thread=first, body="Edited")
    client.change_thread(pull, thread=first, reply="Our answer")
    pull.reply(pull.threads()[0], "Theirs")
    pull.resolve(pull.threads()[1])
    client.change_thread(pull, thread=third)

    assert [reply.body[:6] for reply in pull.threads()[0].replies] == ["Our an", "Theirs"]
    replies = client.threads(pull, replies=True)
    assert [(r["body"][:6], r["ours"], r["thread"]) for r in replies] == [
        ("Our an", True, first["thread"]), ("Theirs", False, first["thread"])]
    assert [(t["body"], t["ours"], t["resolver"], t["resolved_by_us"])
            for t in client.threads(pull)] == [
        ("Edited", True, None, False), (second["body"], True, "maintainer", False)]

    if forge.kind == "gitea":
        with pytest.raises(Failure, match="denied.*cannot resolve"):
            client.change_thread(pull, thread=first, resolved=True)
        return
    client.change_thread(pull, thread=first, resolved=True)
    assert pull.threads()[0].resolved and client.threads(pull)[0]["resolved_by_us"]
    client.change_thread(pull, thread=first, resolved=False)
    assert not pull.threads()[0].resolved


def test_a_later_finding_on_a_resolved_line_is_not_resolved(client, pull):
    client.review(pull, drafts=[draft(10)])
    pull.resolve(pull.threads()[0])
    client.review(pull, drafts=[draft(10, "Something else")])
    assert [thread["resolved"] for thread in client.threads(pull)] == [True, False]


def test_a_gating_check_moves_through_its_states_and_can_be_repeated(client, pull):
    for state, shown in [("queued", "pending"), ("running", "pending"), ("running", "pending"),
                         ("queued", "pending"), ("failure", "failure"), ("running", "pending"),
                         ("success", "success"), ("success", "success")]:
        client.check(pull, state=state, gating=True, title=f"{state} 🎉\n" + "é" * 300,
                     summary="Details", url="https://bulkhead.example.org/reviews/1")
        assert pull.check().state == shown
    assert pull.check().title.startswith("success")


def test_an_advisory_check_is_never_a_failure(forge, client, pull):
    for state in ("running", "neutral", "failure", "success"):
        client.check(pull, state=state, title=state)
        assert pull.check() is None or (forge.kind == "github" and pull.check().state != "failure")


def test_links_are_escaped_and_in_the_forges_form(forge, client, pull):
    links = client.links(pull, path="a b/(c)#.py", start_line=3, line=5)
    page, lines, tag = {"github": ("blob", "L3-L5", "suggestion"),
                        "gitlab": ("-/blob", "L3-5", "suggestion:-2+0"),
                        "gitea": ("src/commit", "L3-L5", None)}[forge.kind]
    root = f"{forge.url}/{pull.repo.name}"
    assert links["file"] == f"{root}/{page}/{pull.head}/a%20b/%28c%29%23.py#{lines}"
    assert (links["pull"], links["suggestion"]) == (pull.url, tag)


def test_only_an_authentic_webhook_is_parsed(forge, client, inbox, shop):
    inbox.received.clear()
    shop.open_pull({"signed.c": "s\n"})
    delivery = poll(lambda: inbox.received, "a webhook")[0]
    headers, body = delivery.headers, delivery.body.decode()
    assert client.read(delivery)["delivery"] == client.read(delivery)["delivery"]

    proofs = [name for name in headers if "signature" in name.lower() or "token" in name.lower()]
    forged = [({name: value for name, value in headers.items() if name not in proofs}, body),
              (headers | {name: "" for name in proofs}, body),
              (headers | {name: headers[name][:-2] for name in proofs}, body),
              (headers | {name: headers[name][:-8] + "00000000" for name in proofs}, "{")]
    if "X-Gitlab-Token" not in headers:
        forged += [(headers, body + " "), (headers, "{"), (headers, "")]
    for bad_headers, bad_body in forged:
        with pytest.raises(Failure, match="denied"):
            client.webhook(headers=bad_headers, body=bad_body)


def test_threads_can_share_a_forge(forge, client, pull):
    client.review(pull, drafts=[draft(10)])
    assert client.connect(forge).race(pull) == [1] * 8


def test_a_well_set_up_forge_is_healthy_and_a_wrong_credential_is_not(forge, client, shop):
    assert {level for level, _, _ in client.connect(forge).health()} == {"ok"}
    wrong = {"app_id": 1} if "app_id" in forge.settings() else {}
    [(level, text, fix)] = client.connect(forge, {"main-token": "wrong"}, **wrong).health()
    assert level == "failure" and "401" in text and "secret set" in fix
    client.connect(forge)


@pytest.mark.parametrize("forge", ["real-gitea"], indirect=True)
def test_a_gitea_account_that_is_no_administrator_still_knows_the_writers(forge, client):
    repo = forge.create_repo(next(NAMES), {"a.c": LINES})
    repo.set_access(forge.bot, "write")

    def access(login):
        return client.who(repo, id=forge.user_ids[login], login=login)
    assert (access("developer"), access("outsider")) == ("write", "none")

    team = forge.api("POST", "/orgs/acme/teams", {
        "name": "readers", "units_map": {"repo.code": "read", "repo.pulls": "read"}})["id"]
    forge.api("PUT", f"/teams/{team}/members/outsider")
    forge.api("PUT", f"/teams/{team}/repos/{repo.name}")
    with pytest.raises(Failure, match="denied.*administrators"):
        access("outsider")
