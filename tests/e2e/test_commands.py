"""Commands, dismissals and the merge gate, on every forge."""
import pytest

from forge import FORGES
from support.publishing import GATE, finding, open_office, short_id

STRICT = {"gate": {"enabled": True, "author_may_dismiss": False}}
A = short_id("a")


@pytest.fixture(scope="module", params=FORGES)
def office(request, tmp_path_factory):
    with open_office(request.param, tmp_path_factory.mktemp("forge")) as office:
        yield office


def events(desk, kind):
    return [event for event in desk.events if event["type"] == kind]


def test_commands_need_write_access(office):
    desk = office.desk(settings=GATE, author="outsider", fork=True)
    desk.review(finding("a"))
    for command in ("review", "override trust me", f"dismiss {A} trust me"):
        assert desk.command(command, "outsider") == "none"
    assert not desk.may_merge()
    (refusal,) = desk.replies()
    assert "need write access" in refusal
    assert len(events(desk, "command.refused")) == 3
    assert desk.command("review") == "review"


def test_help_explain_config_and_mistakes(office):
    desk = office.desk(settings=GATE)
    desk.review(finding("a"))
    for command, expected in [
        ("", "`/bulkhead override [COMMIT] REASON`"),
        ("explain", "**Merging is blocked** by 1 finding"),
        (f"explain {A}", "It blocks merging"),
        ("config", 'gate: {"enabled": true}'),
        ("ask Is it safe?", "There is no model to ask"),
        ("reveiw", "Try `/bulkhead review`"),
        ("dismiss it is fine", "Which finding?"),
        ("dismiss 00000000 it is fine", "No finding here has that id"),
        (f"dismiss {A}", "give a reason"),
        ("override", "give a reason"),
        ("override 0000000 it is fine", "Nothing was overridden"),
    ]:
        assert desk.command(command) == "none"
        assert expected in desk.replies()[-1]
    assert not desk.may_merge()


def test_a_repeated_delivery_is_answered_once(office):
    desk = office.desk()
    hook = desk.say("Thanks.\n\n/bulkhead review")
    if office.kind != "real-gitea":
        office.forge.fail("post_comment", after=True)
        assert desk.attempt("comment", webhook=hook)["retry"]
    assert [desk.call("comment", webhook=hook)["action"] for _ in range(2)] == ["review"] * 2
    assert len(desk.replies()) == 1 and len(events(desk, "command.accepted")) == 1


@pytest.mark.parametrize("office", ["github"], indirect=True)
def test_the_commands_of_one_comment_run_in_order_up_to_a_cap(office):
    desk = office.desk(settings=GATE)
    desk.review(finding("a"))
    assert desk.command(f"pause\n/bulkhead dismiss {A} fine\n/bulkhead review") == "review"
    desk.command("explain" + "\n/bulkhead help" * 19 + f"\n/bulkhead restore {A}")
    assert desk.may_merge() and len(desk.replies()) == 2 and "first 20" in desk.replies()[1]


def test_our_own_comments_never_trigger_us(office):
    desk = office.desk()
    desk.call("post", body="/bulkhead pause")
    result = desk.call("comment", webhook=desk.hook_with("/bulkhead pause"))
    assert result["action"] == "none" and desk.replies() == [] and desk.events == []


def test_a_dismissal_lifts_the_gate_and_lasts(office):
    desk = office.desk(settings=GATE)
    desk.review(finding("a"), finding("b", 2, "medium"))
    desk.command(f"dismiss {A} only staff can reach it", "maintainer")
    assert desk.may_merge()
    assert "**Dismissed** by `maintainer`: only staff can reach it" in desk.thread("a").body
    assert "1 new, 1 dismissed" in desk.summary()
    assert events(desk, "finding.dismissed")[0]["reason"] == "only staff can reach it"

    for findings in ([], [finding("a", 9)]):
        desk.push()
        desk.review(*findings)
        assert desk.may_merge() and "**Dismissed**" in desk.thread("a").body

    desk.command(f"restore {A}")
    assert not desk.may_merge()
    assert "Dismissed" not in desk.thread("a").body and not desk.thread("a").resolved


# Gitea's webhooks do not say which thread a reply is in.
@pytest.mark.parametrize("office", ["github", "gitlab"], indirect=True)
def test_a_command_in_a_thread_needs_no_id(office):
    desk = office.desk(settings=GATE)
    desk.review(finding("a"), finding("b", 2))
    desk.command("dismiss 00000000 a mistyped id", thread=desk.thread("b"))
    assert "Dismissed" not in desk.thread("b").body
    hook = desk.say("/bulkhead dismiss it is a constant", thread=desk.thread("b"))
    for after in (False, True):
        office.forge.fail("reply", after=after)
        assert desk.attempt("comment", webhook=hook)["retry"]
    desk.call("comment", webhook=hook)
    assert "**Dismissed**" in desk.thread("b").body and "Dismissed" not in desk.thread("a").body
    assert [r.ours for r in desk.thread("b").replies] == [False, True, False, True]
    assert desk.replies() == []


def test_resolving_dismisses_but_not_the_authors_own_gating_finding(office):
    desk = office.desk(settings=GATE)
    findings = [finding("a"), finding("b", 2), finding("c", 3, "medium")]
    desk.review(*findings)
    desk.pull.resolve(desk.thread("a"), "maintainer")
    desk.pull.resolve(desk.thread("b"), "developer")
    desk.pull.resolve(desk.thread("c"), "developer")
    desk.call("refresh")
    desk.push()
    desk.review(*findings)
    assert ["**Dismissed**" in desk.thread(name).body for name in "abc"] == [True, False, True]
    assert all(t.resolved for t in desk.threads()) and len(desk.threads()) == 3
    assert not desk.may_merge()


def test_an_outsider_who_resolves_dismisses_nothing(office):
    desk = office.desk(author="outsider", fork=True)
    desk.review(finding("a"))
    desk.pull.resolve(desk.thread("a"), "outsider")
    desk.call("refresh")
    assert desk.thread("a").resolved and "dismissed" not in desk.summary()


def test_the_operator_can_forbid_authors_to_dismiss(office):
    desk = office.desk(operator=STRICT, settings=GATE)
    desk.review(finding("a"), finding("b", 2, "medium"))
    desk.command(f"dismiss {A} mine is fine")
    desk.command("override mine is fine")
    assert not desk.may_merge()
    assert all("Ask another maintainer" in reply for reply in desk.replies())
    desk.command(f"dismiss {short_id('b')} it does not gate")
    assert "**Dismissed**" in desk.thread("b").body
    desk.command(f"dismiss {A} agreed", "maintainer")
    assert desk.may_merge()


def test_a_barred_authors_dismissal_ends_once_the_finding_gates(office):
    desk = office.desk(operator=STRICT, settings=GATE)
    names = {"a": 1, "b": 2, "c": 3}
    desk.review(*(finding(name, line, "medium") for name, line in names.items()))
    desk.command(f"dismiss {A} it does not gate")
    desk.pull.resolve(desk.thread("b"), "developer")
    desk.command(f"dismiss {short_id('c')} agreed", "maintainer")
    assert all("**Dismissed**" in desk.thread(name).body for name in names)
    desk.push()
    desk.review(*(finding(name, line, "critical") for name, line in names.items()))
    assert ["**Dismissed**" in desk.thread(name).body for name in names] == [False, False, True]
    assert not desk.may_merge()


def test_a_suppression_in_the_change_lifts_no_gate_until_accepted(office):
    desk = office.desk(settings=GATE)
    desk.review(finding("b", 2, "medium"))
    desk.push()
    desk.review(finding("a", suppressed=True), finding("b", 2, "medium", suppressed=True))
    assert "**Silenced**" in desk.thread("b").body and len(desk.threads()) == 1
    assert not desk.may_merge() and "1 new, 1 silenced" in desk.summary()
    desk.command(f"dismiss {A} accepted", "maintainer")
    assert desk.may_merge()


def test_a_finding_that_another_tools_mark_hides_is_not_called_fixed(office):
    desk = office.desk(settings=GATE)
    desk.review(finding("a"), finding("b", 2, "medium"))
    desk.push()
    desk.review(suppressions=[{"path": "app.py", "line": 2, "kind": "ignore",
                               "rule": "security/sql-injection"}])
    assert "**Fixed**" in desk.thread("a").body and "**Silenced**" in desk.thread("b").body
    assert desk.may_merge()
    desk.push()
    desk.review()
    assert "**Fixed**" in desk.thread("b").body


def test_the_gate_goes_by_severity_and_origin(office):
    desk = office.desk(settings={"gate": {"enabled": True, "severity": "medium",
                                          "model_findings": True}})
    desk.review(finding("low", 1, "low"), finding("model", 2, "critical", origin="model"))
    assert desk.may_merge() and "a model's finding" in desk.thread("model").body
    desk.review(finding("medium", 3, "medium"))
    assert not desk.may_merge()
    desk.review(agent_status="failed")
    assert not desk.may_merge()


def test_an_override_passes_one_commit_even_in_mid_scan(office):
    desk = office.desk(settings=GATE)
    desk.begin()
    assert desk.command(f"override {desk.pull.head[:7]} the site is down", "maintainer") == "none"
    assert desk.may_merge()
    assert events(desk, "gate.overridden") == [{
        "type": "gate.overridden", "by": "maintainer", "reason": "the site is down",
        "commit": desk.pull.head}]
    desk.publish(finding("a"))
    desk.begin()
    assert desk.may_merge()
    assert "**Merge gate overridden** by `maintainer`: the site is down" in desk.summary()

    desk.push()
    desk.review(finding("a"))
    assert not desk.may_merge()
    desk.call("override", reason="from the console")
    assert desk.may_merge()
    desk.pull.retarget("release")
    desk.review(finding("a"))
    assert not desk.may_merge()


def test_pause_and_resume_settle_the_check(office):
    desk = office.desk(settings=GATE)
    desk.begin()
    assert desk.command("pause") == "cancel"
    assert not desk.may_merge() and "paused" in desk.pull.check().title
    desk.push()
    assert "paused" in desk.begin()
    assert not desk.may_merge()
    assert desk.command("resume") == "review"
    desk.review()
    assert desk.may_merge()
    desk.command("pause")
    assert desk.command("resume") == "none" and desk.may_merge()
    desk.push()
    assert desk.command("pause") == "cancel" and not desk.may_merge()


def test_drafts_and_filtered_pull_requests_are_not_reviewed(office):
    desk = office.desk(settings=GATE, draft=True)
    assert "draft" in desk.begin()
    desk.pull.mark_ready()
    assert not desk.may_merge()
    for filters, word in [({"authors": {"except": ["DEV*"]}}, "author"),
                          ({"authors": {"only": ["maintainer"]}}, "author"),
                          ({"branches": {"only": ["release/**"]}}, "branch")]:
        desk.settings = STRICT | filters
        assert word in desk.begin() and desk.may_merge()
    assert desk.posts() == []
    assert desk.begin(requested=True) is None
    settings = {"drafts": True, "branches": {"only": ["main"]}}
    assert office.desk(settings=settings, draft=True).begin() is None


def test_the_merge_queue_gets_the_heads_verdict(tmp_path):
    with open_office("github", tmp_path) as office:
        desk = office.desk(settings=GATE)
        desk.begin()
        queued = desk.pull.repo.enqueue(desk.pull)
        assert desk.attempt("queue", commit=queued)["retry"]
        desk.publish(finding("a"))
        desk.call("queue", commit=queued)
        assert not office.forge.passes(desk.pull.repo, queued, "Bulkhead (main)")
        desk.command("override urgent")
        desk.call("queue", commit=queued)
        assert office.forge.passes(desk.pull.repo, queued, "Bulkhead (main)")
