"""The client against forges that misbehave, and against each forge's own traps."""

import base64
import json
import threading
import time
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest

from forge import FAKES, start_forge
from forge.client import Client, Failure
from forge.fake import sign
from forge.network import Proxy, private_tls
from forge.server import DROP

LINES = "".join(f"line {number}\n" for number in range(1, 41))
CHANGED = LINES.replace("line 5\n", "five\n").replace("line 30\n", "thirty\n")

every_fake = pytest.mark.parametrize("kind", FAKES)


@pytest.fixture(scope="module")
def client():
    with Client() as started:
        yield started


@pytest.fixture
def start(client, tmp_path):
    """Gives a forge, and a pull request that changes lines 5 and 30 of a.c."""
    with ExitStack() as stack:
        def started(kind, **options):
            forge = stack.enter_context(start_forge(kind, tmp_path / kind, **options))
            client.connect(forge)
            return forge, forge.create_repo("shop", {"a.c": LINES}).open_pull({"a.c": CHANGED})
        yield started


def failure(call, *args, **arguments):
    with pytest.raises(Failure) as caught:
        call(*args, **arguments)
    return caught.value


def draft(line, body=None, **more):
    return {"path": "a.c", "line": line, "body": body or f"On line {line}", **more}


def marked(text):
    return f"<!-- bulkhead:finding 1 -->\n\n{text}"


def sent(forge, operation):
    return [request for request in forge.requests if request.operation == operation]


@every_fake
def test_every_page_is_read(client, start, kind):
    forge, pull = start(kind)
    pull.add_comments(250)
    client.comment(pull, body="Summary")
    assert [comment["ours"] for comment in client.comments(pull)] == [False] * 250 + [True]

    forge.largest_page = 2
    for number in range(5):
        client.review(pull, drafts=[draft(5, f"Finding {number}")])
    pull.resolve(pull.threads()[-1])
    assert [thread["resolved"] for thread in client.threads(pull)] == [False] * 4 + [True]


def test_an_item_that_shifts_to_the_next_page_is_listed_once(client, start):
    forge, pull = start("github")
    pull.repo.open_pull({"b.c": "b\n"})
    forge.largest_page = 1
    gate = forge.hold("list_pulls", match="page=2")

    def touch():
        gate.reached.wait()
        pull.comment("Now first")
        gate.release()
    threading.Thread(target=touch).start()
    assert [found["number"] for found in client.list_pulls(pull.repo)] == [2]


def test_gitea_pages_go_on_past_hidden_reviews(client, start):
    _, pull = start("gitea")
    for _ in range(50):
        pull.add_review("", "developer", pending=True)
    client.review(pull, drafts=[draft(5)])
    assert len(client.threads(pull)) == 1


@pytest.mark.parametrize("kind, drafts", [("github", True), ("gitlab", True), ("gitlab", False)])
def test_a_misplaced_comment_does_not_stop_the_others(client, start, kind, drafts):
    forge, pull = start(kind)
    forge.has_drafts = drafts
    misplaced = (draft(30, "Two hunks", start_line=5) if kind == "github"
                 else draft(6, "Context without its old line"))
    rejected = client.review(pull, body="Review", drafts=[
        draft(18, "Outside", old_line=18), draft(5, "Kept\r\n"), misplaced, draft(30),
        draft(5, "x" * 1_000_001)])
    assert [body[:7] for body in rejected] == ["Outside", misplaced["body"][:7], "xxxxxxx"]
    assert [thread.line for thread in pull.threads()] == [5, 30]


@every_fake
def test_a_refused_comment_does_not_stop_the_others(client, start, kind):
    forge, pull = start(kind)
    forge.fail("post_review", 422, times=None, match="Refused")
    assert client.review(pull, drafts=[draft(5, "Refused"), draft(30)]) == ["Refused"]
    assert [thread.line for thread in pull.threads()] == [30]


@every_fake
@pytest.mark.parametrize("status", [502, DROP])
def test_a_write_with_an_unknown_outcome_is_never_repeated(client, start, kind, status):
    forge, pull = start(kind)
    client.comments(pull)  # leaves a connection to reuse
    forge.fail("post_comment", status, after=True)
    assert failure(client.comment, pull, body="Summary").kind == "unavailable"
    forge.fail("post_review", status, after=True)
    assert failure(client.review, pull, drafts=[draft(5), draft(30)]).kind == "unavailable"
    assert (len(pull.comments()), len(pull.threads()), len(pull.reviews)) == (1, 2, 1)


@pytest.mark.parametrize("kind", ["gitlab", "gitea"])
def test_what_an_interrupted_review_left_is_not_published(client, start, kind):
    forge, pull = start(kind)
    if kind == "gitlab":
        forge.fail("post_review")
        failure(client.review, pull, drafts=[draft(5, marked("Stale"))])
    else:
        review = pull.add_review("", forge.bot, pending=True)
        pull.add_note(marked("Stale"), forge.bot, path="a.c", line=5, review=review["id"],
                      pending=True)
    assert client.threads(pull) == []
    client.review(pull, drafts=[draft(30)])
    assert [note.body for note in pull.notes] == ["On line 30"]


@pytest.mark.parametrize("kind", ["gitlab", "gitea"])
def test_the_drafts_of_a_person_whose_token_we_have_are_left_alone(client, start, kind):
    forge, pull = start(kind)
    review = pull.add_review("", forge.bot, pending=True)
    mine = pull.add_note("Not yet.", forge.bot, path="a.c", line=5, review=review["id"],
                         pending=True, position={})
    if kind == "gitlab":
        assert client.review(pull, drafts=[draft(30)]) == [] and len(pull.threads()) == 1
    else:
        assert "unpublished review" in str(failure(client.review, pull, drafts=[draft(30)]))
    assert mine in pull.notes and mine.pending


@pytest.mark.parametrize("status, headers, body, seconds", [
    (429, {"Retry-After": 120}, None, 120),
    (403, {"Retry-After": 7}, None, 7),
    (403, {}, {"message": "You have exceeded a secondary rate limit"}, 60),
    (422, {}, {"errors": ["was submitted too quickly"]}, 60),
    (429, {"Retry-After": 10 ** 17}, None, 3600),
    (429, {"Retry-After": "Fri, 01 Jan 2100 00:00:30 GMT", "Date": "Fri, 01 Jan 2100 00:00:00 GMT"},
     None, 30),
])
def test_a_rate_limit_pauses_the_whole_installation(client, start, status, headers, body, seconds):
    forge, pull = start("github")
    other = forge.create_repo("other", {"a.c": LINES})
    forge.fail("get_pull", status, headers=headers, body=body)
    limited = failure(client.get_pull, pull)
    assert (limited.kind, limited.retry_after_ms) == ("unavailable", seconds * 1000)
    count = len(forge.requests)
    assert failure(client.comments, pull).retry_after_ms > 0 and len(forge.requests) == count
    assert failure(client.list_pulls, other).retry_after_ms > 0 and len(forge.requests) == count


def test_a_spent_quota_is_waited_out_by_the_forges_clock(client, start):
    forge, pull = start("github-token")
    other = forge.create_repo("other", {"a.c": LINES})
    forge.fail("get_pull", 403, headers={"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 900,
                                         "Date": "Thu, 01 Jan 1970 00:05:00 GMT"})
    assert failure(client.get_pull, pull).retry_after_ms == 600_000
    assert failure(client.list_pulls, other).kind == "unavailable"


def test_requests_resume_after_a_rate_limit(client, start):
    forge, pull = start("gitlab")
    forge.fail("get_pull", 429, headers={"Retry-After": 1})
    time.sleep(failure(client.get_pull, pull).retry_after_ms / 1000 + 0.01)
    for body in ("First", "Second"):
        client.comment(pull, body=body)
    assert pull.notes[1].created - pull.notes[0].created > 0.5
    forge.fail("get_pull", 429)
    assert failure(client.get_pull, pull).retry_after_ms == 120_000


def test_failures_are_told_apart_and_explained(client, start):
    forge, pull = start("gitea")
    for status, body, kind, words in [
            (401, None, "denied", "HTTP 401"), (403, {"message": "no\nscope"}, "denied", "scope"),
            (422, None, "input", "HTTP 422"), (503, b"<html>", "unavailable", "HTTP 503"),
            (200, b"<html>Sign in", "unavailable", "not the API's"),
            (200, {"number": 1}, "input", "missing or malformed")]:
        forge.fail("get_pull", status, body=body)
        found = failure(client.get_pull, pull)
        assert found.kind == kind and words in str(found) and "\n" not in str(found)
    assert "another repository" in str(failure(client.get_pull, pull, repo_id=1))

    forge.hold("get_pull")
    client.connect(forge, timeout_seconds=1)
    assert failure(client.get_pull, pull).kind == "unavailable"
    client.connect(forge, timeout_seconds=600)
    gate = forge.hold("get_pull")
    threading.Thread(target=lambda: gate.reached.wait() and client.write("")).start()
    assert failure(client.get_pull_until_cancelled, pull).kind == "cancelled"


def test_the_token_follows_a_rename_but_never_leaves_the_forge(client, start):
    forge, pull = start("github-token")
    elsewhere, _ = start("gitea")
    client.connect(forge)
    path = f"/api/v3/repos/{pull.repo.name}/pulls/1"
    forge.fail("get_pull", 301, headers={"Location": forge.url + path})
    assert client.get_pull(pull, repo="acme/former")["repo"] == pull.repo.name

    forge.fail("get_pull", 301, headers={"Location": elsewhere.url + path})
    assert "redirect" in str(failure(client.get_pull, pull))
    forge.fail("list_pulls", 200, body=b"[]",
               headers={"Link": f'<{elsewhere.url}{path}?page=1>; rel="next"'})
    assert len(client.list_pulls(pull.repo)) == 1
    assert elsewhere.requests == []


def test_a_replaced_token_is_used_at_once_and_may_be_another_accounts(client, start):
    forge, pull = start("gitea")
    client.comment(pull, body="From the first account")
    assert client.comments(pull)[0]["ours"]
    forge.token, forge.bot = "second-token", "maintainer"
    assert failure(client.get_pull, pull).kind == "denied"
    client.set_secrets(secrets=forge.secrets() | {"main-token": "second-token\n"})
    assert not client.comments(pull)[0]["ours"]
    client.set_secrets(secrets={"main-token": "a\r\nX-Injected: 1"})
    assert "control character" in str(failure(client.get_pull, pull))


def test_a_private_ca_tls_13_and_a_proxy(client, start, tmp_path):
    tls, ca_file = private_tls(tmp_path)
    forge, pull = start("github", tls=tls)
    untrusted = failure(client.get_pull, pull)
    assert untrusted.kind == "denied" and "ca_file" in str(untrusted) and not forge.requests

    forge.client_ports.clear()
    with Proxy(forge.port) as proxy:
        client.connect(forge, {"proxy": proxy.url}, ca_file=ca_file, proxy="vault:proxy")
        access = client.git_access(pull)
        assert (access["proxy"], access["ca_file"]) == (proxy.url, ca_file)
        assert client.get_pull(pull) and forge.client_ports == proxy.ports


def test_a_certificate_for_another_host_is_refused(client, start, tmp_path):
    tls, ca_file = private_tls(tmp_path, address="127.0.0.2")
    forge, pull = start("gitlab", tls=tls)
    assert failure(client.connect(forge, ca_file=ca_file).get_pull, pull).kind == "denied"


@pytest.mark.parametrize("entry, words", [
    ({"kind": "gitea", "token": "vault:t"}, "url is required"),
    ({"kind": "gitea", "url": "git.example.org", "token": "vault:t"}, "https://"),
    ({"kind": "gitlab", "url": "https://a:b@example.org", "token": "vault:t"}, "user"),
    ({"kind": "gitlab"}, "token is required"),
    ({"kind": "gitlab", "token": "vault:absent"}, "absent is not set"),
    ({"kind": "gitlab", "token": "vault:t", "webhook_secret": "vault:blank"}, "is empty"),
    ({"kind": "gitlab", "token": "vault:t", "ca_file": "/absent.pem"}, "/absent.pem"),
    ({"kind": "gitlab", "token": "vault:t", "proxy": "http://a:b@proxy"}, "in the vault"),
    ({"kind": "gitlab", "url": "http://forge", "token": "vault:t", "proxy": "http://proxy"},
     "read the token"),
    ({"kind": "gitlab", "token": "vault:t", "name": "../x"}, "letters"),
    ({"kind": "gitlab", "app_id": 1, "private_key": "vault:t"}, "only for GitHub"),
    ({"kind": "github", "app_id": 1}, "both app_id and private_key"),
    ({"kind": "github", "app_id": 1, "private_key": "vault:t"}, "RSA private key"),
])
def test_bad_settings_are_explained_without_a_request(client, entry, words):
    found = failure(client.open_forges, forges=[{"name": "main"} | entry],
                    secrets={"t": "token", "blank": "\n"})
    assert words in str(found)


@pytest.mark.parametrize("kind, path, value", [
    ("github", "pull_request.head.sha", "--upload-pack=x"),
    ("github", "pull_request.base.ref", "main:refs/heads/x"),
    ("github", "pull_request.number", "1"),
    ("gitea", "repository.full_name", "acme/../../admin"),
    ("gitea", "repository.full_name", "acme/shop?x="),
    ("gitea", "pull_request", None),
    ("gitlab", "object_attributes.last_commit.id", "HEAD"),
    ("gitlab", "project.id", -1),
])
def test_an_authentic_but_malformed_event_is_refused(client, start, kind, path, value):
    forge, _ = start(kind)
    delivery = forge.deliveries[0]
    payload = holder = delivery.payload
    *parents, key = path.split(".")
    for parent in parents:
        holder = holder[parent]
    holder[key] = value
    assert failure(client.read, forge.emit(delivery.event, payload)).kind == "input"
    broken = forge.hook_headers(delivery.event, b"{")
    assert "malformed JSON" in str(failure(client.webhook, headers=broken, body="{"))


def test_no_webhook_is_taken_without_a_secret(client, start):
    forge, _ = start("gitlab")
    entry = forge.settings()
    del entry["webhook_secret"]
    client.open_forges(forges=[entry], secrets=forge.secrets())
    assert failure(client.read, forge.deliveries[0]).kind == "denied"


@pytest.mark.parametrize("kind", ["github", "gitea"])
def test_form_encoded_webhooks(client, start, kind):
    forge, pull = start(kind)
    delivery = forge.deliveries[0]
    form = urlencode({"payload": delivery.body})
    signed = form.encode() if kind == "github" else delivery.body
    event = client.webhook(headers=forge.hook_headers(delivery.event, signed), body=form)
    assert (event["kind"], event["pull"]["title"]) == ("opened", pull.title)


# GitHub


def test_github_signatures_match_a_known_value(client):
    client.open_forges(forges=[{"name": "main", "kind": "github", "token": "vault:k",
                                "webhook_secret": "vault:k"}], secrets={"k": "key"})
    digest = "a777724d943eb48dc69bca8a4a6d57a04db3f9ec7e1de4e581e860265bdf3032"
    assert sign("key", b"{}") == digest
    event = client.webhook(body="{}", headers={"x-github-event": "ping",
                                               "x-hub-signature-256": f"sha256={digest}"})
    assert event["kind"] == "ignored" and len(event["delivery"]) == 64


def test_app_tokens_are_narrow_long_hidden_and_reused(client, start):
    forge, pull = start("github")
    forge.create_repo("other", {"a.c": LINES})
    access = client.git_access(pull)
    assert len(access["token"]) == 600 and access["token"][10:30] not in access["logged"]
    assert access["token"][-20:] not in access["logged"]
    for _ in range(3):
        client.get_pull(pull)
    fetch, review = forge.tokens.values()
    assert fetch["repos"] == review["repos"] == [pull.repo.id]
    assert fetch["permissions"] == {"metadata": "read", "contents": "read"}
    assert review["permissions"]["contents"] == "read"


def test_app_tokens_are_replaced_when_old_revoked_or_reinstalled(client, start):
    forge, pull = start("github")
    client.read(forge.deliveries[0])
    client.get_pull(pull)
    assert not sent(forge, "app"), "the webhook named the installation"
    forge.revoke_tokens()
    forge.installation += 1
    client.comment(pull, body="Once")
    assert len(pull.comments()) == 1

    forge.token_seconds = 120
    assert client.git_access(pull)["token"] != client.git_access(pull)["token"]
    forge.installation = None
    assert "not installed on acme/shop" in str(failure(client.git_access, pull))


@pytest.mark.parametrize("offset, logins", [(-30, 2), (-300, 3), (3600, 3)])
def test_app_login_survives_a_wrong_clock(client, start, offset, logins):
    forge, pull = start("github")
    forge.clock_offset = offset
    client.get_pull(pull)
    client.get_pull(pull)
    assert len(sent(forge, "app") + sent(forge, "token")) == logins


def test_a_wrong_app_id_is_explained(client, start):
    forge, pull = start("github")
    found = failure(client.connect(forge, app_id=1).get_pull, pull)
    assert found.kind == "denied" and "app_id" in str(found)


@pytest.mark.parametrize("kind", ["github", "github-token"])
def test_resolving_without_write_access_to_contents_says_so(client, start, kind):
    forge, pull = start(kind)
    forge.granted["contents"] = "read"
    client.review(pull, drafts=[draft(5)])
    thread = client.threads(pull)[0]
    found = failure(client.change_thread, pull, thread=thread, resolved=True)
    assert found.kind == "denied" and "write access to contents" in str(found)
    client.change_thread(pull, thread=thread, body="Fixed")
    assert 422 not in [request.status for request in forge.requests]


def test_reruns_replies_and_merge_groups(client, start):
    forge, pull = start("github")
    fork = pull.repo.open_pull({"b.c": "b\n"}, author="outsider", fork=True)
    for state in ("queued", "running", "success"):
        client.check(fork, state=state, title=state)
    assert len(pull.repo.statuses) == 1
    fork.rerun_check()
    event = client.read(forge.deliveries[-1])
    assert (event["kind"], event["pull"]["number"]) == ("rerun", fork.number)
    assert event["pull"]["head"] == fork.head

    client.review(pull, drafts=[draft(5)])
    pull.reply(pull.threads()[0], "/bulkhead dismiss")
    assert client.read(forge.deliveries[-1])["thread"] == client.threads(pull)[0]["thread"]

    commit = pull.repo.enqueue(pull)
    event = client.read(forge.deliveries[-1])
    assert (event["kind"], event["pull"]["head"]) == ("merge_group", commit)
    assert event["pull"]["source_branch"].startswith("gh-readonly-queue/main/")
    client.check(pull.repo, commit=commit, state="skipped", gating=True, title="Paused")
    assert pull.repo.check(commit).state == "skipped"


# GitLab


def test_signed_webhooks_cannot_be_replayed_or_downgraded(client, start):
    forge, pull = start("gitlab-signed")
    headers, body = forge.deliveries[0].headers, forge.deliveries[0].body.decode()
    other = "v1," + base64.b64encode(bytes(32)).decode()
    several = headers | {"webhook-signature": f"{other} {headers['webhook-signature']}"}
    assert client.webhook(headers=several, body=body)["delivery"] == headers["webhook-id"]
    for forged in [headers | {"webhook-id": "another"}, {"X-Gitlab-Token": forge.webhook_secret}]:
        assert failure(client.webhook, headers=forged, body=body).kind == "denied"
    for forge.clock_offset in (-400, 4000):
        pull.comment("Hello")
        assert "clock" in str(failure(client.read, forge.deliveries[-1]))


def test_a_review_waits_for_gitlabs_diff_and_uses_the_reviewed_version(client, start):
    forge, pull = start("gitlab")
    forge.diffs_ready = False
    missing = failure(client.review, pull, drafts=[draft(5)])
    assert (missing.kind, missing.retry_after_ms) == ("unavailable", 0)  # so tries are counted
    forge.diffs_ready, reviewed = True, pull.head
    pull.push({"a.c": LINES + "more\n"})
    assert client.review(pull, commit=reviewed, drafts=[draft(5)]) == []
    assert pull.threads()[0].position["head_sha"] == reviewed


def test_a_comment_that_crashes_gitlab_halfway_neither_doubles_nor_stops_the_others(client, start):
    forge, pull = start("gitlab")
    forge.crashing_line = 6
    drafts = [draft(5, marked(5)), draft(6, marked(6), old_line=6), draft(30, marked(30))]
    assert client.review(pull, drafts=drafts) == [marked(6)]
    assert [(note.line, note.pending) for note in pull.notes] == [(5, False), (30, False)]


def test_a_late_verdict_approves_no_other_head_or_target(client, start):
    _, pull = start("gitlab")
    pull.repo.require_approvals([pull.forge.bot])
    reviewed = pull.head
    pull.push({"b.c": "b\n"})
    client.check(pull, commit=reviewed, state="success", gating=True)
    client.check(pull, branch="release", state="success", gating=True)
    assert not pull.may_merge()
    client.check(pull, state="success", gating=True)
    assert pull.may_merge()


def test_a_thread_that_a_push_resolved_names_no_resolver(client, start):
    forge, pull = start("gitlab")
    client.review(pull, drafts=[draft(5)])
    pull.resolve(pull.threads()[0], "developer")
    assert client.read(forge.deliveries[-1])["kind"] == "resolved"
    pull.add_reply(pull.notes[0], "changed this line in version 2", "developer", system=True)
    assert [(t["resolved"], t["resolver"]) for t in client.threads(pull)] == [(True, None)]


# Gitea


def test_access_is_inferred_only_where_that_is_exact(client, start):
    forge, pull = start("gitea")
    forge.access[forge.bot] = "write"

    def access(login):
        return client.who(pull, id=forge.user_ids[login], login=login)
    for forge.teams in (None, {"Owners": "owner", "Developers": "write"}):
        assert (access("developer"), access("outsider")) == ("write", "none")
    forge.teams["Readers"] = "read"
    assert "administrators" in str(failure(access, "outsider"))


def test_later_giteas_resolve_and_forgejo_has_its_own_headers(client, start):
    forge, pull = start("gitea")
    forge.can_resolve = True
    client.review(pull, drafts=[draft(5)])
    client.change_thread(pull, thread=client.threads(pull)[0], resolved=True)
    assert client.threads(pull)[0]["resolved_by_us"]

    payload = forge.deliveries[0].payload
    del payload["pull_request"]["draft"]
    payload["pull_request"]["title"] = "[wip] Older releases have no draft field"
    body = json.dumps(payload)
    headers = {name.replace("Gitea", "Forgejo"): value
               for name, value in forge.hook_headers("pull_request", body.encode()).items()}
    assert client.webhook(headers=headers, body=body)["pull"]["draft"]


# Health


def troubles(client):
    notes = [note for note in client.health() if note[0] != "ok"]
    assert all(fix for _, _, fix in notes)
    return [f"{level}: {text}" for level, text, _ in notes]


def test_an_apps_health_names_what_is_missing(client, start):
    forge, _ = start("github")
    del forge.granted["issues"]
    forge.granted["checks"] = "read"
    forge.events.remove("merge_group")
    forge.clock_offset = 900
    assert [text[:44] for text in troubles(client)] == [
        "warning: the forge's clock and this host's a",
        "warning: the App does not receive the event ",
        "failure: acme has not granted checks: write",
        "warning: acme has not granted issues: read, ",
        "warning: the latest webhook failed: failed t"]


def test_a_tokens_health_covers_scope_expiry_access_and_disabled_hooks(client, start):
    forge, _ = start("gitlab")
    soon = time.strftime("%Y-%m-%d", time.gmtime(time.time() + 5.5 * 86400))
    forge.token_details = {"scopes": ["read_api"], "expires_at": soon}
    forge.access[forge.bot] = "read"
    forge.hooks += [{"holder": "groups/acme", "id": number, "alert_status": "disabled", "url": url}
                    for number, url in enumerate(["https://b/webhooks/main", "https://other/"], 1)]
    client.connect(forge, {"main-token": forge.owner_token})
    assert [text[:40] for text in troubles(client) if "expires in" not in text] == [
        "failure: the token cannot post", "failure: the account cannot set a check ",
        "failure: the webhook of acme was disable"]
    assert any("expires in 4 days" in t or "expires in 5 days" in t for t in troubles(client))
