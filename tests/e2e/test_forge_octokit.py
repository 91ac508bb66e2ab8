"""Our requests and our reading of webhooks, against what GitHub publishes."""

import collections

import jsonschema
import pytest

from forge import octokit, start_forge
from forge.client import Client
from support.service import Service


def use_everything(client, forge):
    pull = forge.create_repo("shop", {"a.c": "1\n2\n3\n"}).open_pull({"a.c": "1\nb\nc\n"})
    client.connect(forge)
    client.list_repos()
    client.list_repos(name=pull.repo.name)
    client.list_pulls(pull.repo)
    client.list_pulls(pull.repo, open_only=True)
    client.get_pull(pull)
    client.git_access(pull)
    client.who(pull, id=forge.user_ids["developer"], login="developer")
    for state in ("queued", "running", "success", "failure", "neutral", "skipped"):
        client.check(pull, state=state, gating=True, title="Title", summary="Summary",
                     url="https://bulkhead.example.org/")
    client.check(pull, state="neutral", title="Advice")
    client.catch_up(pull)
    summary = client.comment(pull, body="Summary")
    client.comment(pull, id=summary, body="Edited")
    client.comments(pull)
    client.comment(pull, id=summary)
    client.review(pull, body="Review", drafts=[
        {"path": "a.c", "start_line": 2, "line": 3, "body": "A range"},
        {"path": "a.c", "line": 99, "body": "Outside the diff"}])
    thread = client.threads(pull)[0]
    for change in [{"body": "Edited"}, {"reply": "Reply"}, {"resolved": True}, {"resolved": False},
                   {}]:
        client.change_thread(pull, thread=thread, **change)
    client.health()
    client.connect(forge, {"main-token": forge.owner_token})
    for owner in ["acme", "acme/shop"] * 2:
        client.register_hook(owner=owner, url="https://bulkhead.example.org/webhooks/main")


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    found = []
    for kind in ("github", "github-token"):
        with start_forge(kind, tmp_path_factory.mktemp(kind)) as forge, Client() as client:
            use_everything(client, forge)
            found += forge.requests
    return found


@pytest.mark.parametrize("name", ["api.github.com", "ghes-3.17"])
def test_rest_requests_match_the_description(requests, name):
    description = octokit.Description(name)
    rest = [request for request in requests if request.path != "/api/graphql"]
    assert len({description.check(request) for request in rest}) == 40

    review = next(request for request in rest if request.path.endswith("/reviews"))
    for wrong in [{"event": "APPROVED"}, {"comments": [{"path": "a", "body": "b", "lines": 1}]}]:
        with pytest.raises(jsonschema.ValidationError):
            description.check(review._replace(body=review.body | wrong))


def test_graphql_matches_the_schema(requests):
    queries = {request.body["query"] for request in requests if request.path == "/api/graphql"}
    assert len(queries) == 3
    problems = octokit.graphql_problems([*queries, "{ viewer { noSuchField } }"])
    assert len(problems) == 1 and "noSuchField" in problems[0], problems


def test_every_example_webhook_is_understood(tmp_path):
    kinds = collections.defaultdict(set)
    with start_forge("github", tmp_path) as forge, Client() as client:
        client.connect(forge)
        for name, payload in octokit.webhook_examples():
            event = client.read(forge.emit(name, payload))
            if event["kind"] != "ignored":
                kinds[event["name"]].add(event["kind"])
            if name == "pull_request":
                pull, expected = event["pull"], payload["pull_request"]
                assert (pull["number"], pull["head"], pull["target_branch"], pull["repo_id"]) == (
                    expected["number"], expected["head"]["sha"], expected["base"]["ref"],
                    payload["repository"]["id"])
    assert kinds == {
        "pull_request.opened": {"opened"},
        "pull_request.reopened": {"opened"},
        "pull_request.synchronize": {"pushed"},
        "pull_request.ready_for_review": {"ready"},
        "pull_request.closed": {"closed"},
        "pull_request_review_comment.created": {"comment"},
        "pull_request_review_thread.resolved": {"resolved"},
        "pull_request_review_thread.unresolved": {"resolved"},
        "merge_group.checks_requested": {"merge_group"},
        "installation.deleted": {"uninstalled"},
        "installation.suspend": {"uninstalled"},
        "installation_repositories.removed": {"uninstalled"},
    }


def test_the_service_takes_every_example_webhook_and_carries_on(tmp_path):
    with start_forge("github", tmp_path / "forge") as forge, \
            Service(tmp_path / "service", forge, defaults={"agents": ["bloat"]}) as service:
        statuses = collections.Counter(
            forge.emit(name, payload).status for name, payload in octokit.webhook_examples()
            if name.startswith(("pull_request", "issue_comment", "check_", "merge_group", "inst")))
        assert set(statuses) <= {200, 202} and statuses.total() > 70, statuses
        service.wait_idle()
        pull = forge.create_repo("shop", {"a.py": "a = 1\n"}).open_pull({"a.py": "a = 2\n"})
        service.wait_reviewed(pull)
        assert pull.check().state == "success"
