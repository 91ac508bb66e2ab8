"""Exactly once and within limits, whatever the forge does or wherever the process dies."""
import itertools

import pytest

from forge import FAKES
from support.publishing import GATE, SUMMARY, finding, open_office, report, short_id


@pytest.fixture(params=FAKES)
def office(request, tmp_path):
    with open_office(request.param, tmp_path) as office:
        yield office


@pytest.mark.parametrize("after", [False, True], ids=["before", "after"])
def test_a_502_on_any_write_doubles_nothing(office, after):
    desk = office.desk(settings={"comments": {"max_inline": 40}} | GATE)
    findings = [finding(f"n{n}", n) for n in range(1, 41)]
    desk.begin()
    for operation in ("post_review", "post_comment", "set_check"):
        office.forge.fail(operation, after=after)
    for _ in range(3):
        assert desk.attempt("report", report=report(desk.pull.head, findings))["retry"]
    desk.publish(*findings)
    assert sorted(t.line for t in desk.threads()) == list(range(1, 41))
    assert len(desk.posts()) == 1 and desk.state_of() == "failure"
    assert not [r for r in office.forge.requests if r[1] == "DELETE" and "draft" not in r[2]
                and "reviews" not in r[2]]
    if office.kind != "gitlab":
        assert len(desk.pull.reviews) == 1


def test_dying_at_any_save_doubles_nothing(office):
    for save in itertools.count(1):
        desk = office.desk()
        findings = [finding("a", 1), finding("b", 2)]
        survived = desk.attempt("report", report=report(desk.pull.head, findings),
                                die_before_save=save)
        desk.publish(*findings)
        assert len(desk.threads()) == 2 and len(desk.posts()) == 1
        if survived:
            break
    assert save > 3
    assert not [r for r in office.forge.requests if r[1] == "DELETE"]


def test_nothing_is_posted_without_a_stored_intent(office):
    desk = office.desk()
    request = {"report": report(desk.pull.head, [finding("a")])}
    assert "lease" in desk.attempt("report", lose_lease_at_save=2, **request)["error"]
    assert desk.posts() == []
    assert "lease" in desk.attempt("report", lose_lease_at_save=3, **request)["error"]
    assert len(desk.posts()) == 1 and desk.threads() == []


def test_doubles_from_a_late_write_are_deleted(office):
    desk = office.desk()
    desk.review(finding("a"))
    thread = desk.thread("a")
    desk.call("post", body=thread.body, inline=True)
    desk.call("post", body=desk.summary())
    assert len(desk.threads()) == 2 and len(desk.posts()) == 2
    desk.call("refresh")
    assert desk.threads() == [thread] and len(desk.posts()) == 1


def test_a_rejected_comment_moves_to_the_summary(office):
    desk = office.desk()
    office.forge.fail("post_review", status=400 if office.kind == "gitlab" else 422, times=None,
                      match="Problem bad here")
    desk.review(finding("a", 1), finding("bad", 2), finding("c", 3))
    assert sorted(t.line for t in desk.threads()) == [1, 3]
    assert f"dismiss {short_id('bad')}" in desk.summary()
    asked = len([r for r in office.forge.requests if r[0] == "post_review"])
    desk.review(finding("a", 1), finding("bad", 2), finding("c", 3))
    assert len([r for r in office.forge.requests if r[0] == "post_review"]) == asked


def test_the_check_settles_when_comments_are_forbidden(office):
    desk = office.desk(settings=GATE)
    desk.begin()
    office.forge.fail("post_review", status=403, times=None)
    office.forge.fail("post_comment", status=403, times=None)
    result = desk.attempt("report", report=report(desk.pull.head, [finding("a")]))
    assert "summary" in result["error"] and not result["retry"]
    assert desk.state_of() == "failure"


def test_a_repeated_begin_is_tolerated(office):
    desk = office.desk(settings=GATE)
    desk.begin()
    assert desk.call("begin")["log"] == ""
    desk.publish()
    assert desk.state_of() == "success"


def test_the_summary_is_found_beyond_the_first_page(office):
    desk = office.desk()
    desk.pull.add_comments(250)
    desk.review(finding("a"))
    desk.push()
    desk.review()
    assert "1 fixed" in desk.summary()


def test_a_thread_that_may_not_be_resolved_is_only_marked(office):
    desk = office.desk()
    desk.review(finding("a"))
    office.forge.fail("resolve", status=403, times=None)
    desk.push()
    desk.review()
    assert "**Fixed**" in desk.thread("a").body and not desk.thread("a").resolved
    assert "HTTP" not in desk.summary()


def test_an_enormous_report_is_shortened_on_create_and_on_edit(office):
    desk = office.desk()
    step = {"path": "d/" * 1000 + "é.py", "line": 1, "note": "é@ " * 120}
    wordy = [finding(f"n{n}", n % 60 + 1, message="€" * 660, evidence=[step] * 32, fix="@ " * 900,
                     suggestion="€\n" * 1900) for n in range(150)]
    skipped = [{"path": f"€{n}" * 50, "reason": "€" * 300, "blocking": n % 2 == 0}
               for n in range(300)]
    for count in (150, 149):
        desk.push()
        desk.review(*wordy[:count], skipped=skipped)
        summary = desk.summary()
        assert summary.startswith(SUMMARY) and summary.endswith("</sub>")
        assert desk.pull.head[:7] in summary and "do not fit here" in summary
        assert summary.count("<details>") == summary.count("</details>")
    assert len(desk.threads()) == 10


def test_an_early_report_settles_and_fixes_nothing(office):
    desk = office.desk(settings=GATE)
    desk.review(finding("slow", 2, "medium", agent="behavior"))
    desk.push()
    desk.begin()
    early = {"report": report(desk.pull.head, [finding("a", 1, "medium")]), "awaited": ["behavior"]}
    desk.call("report", **early)
    desk.call("refresh")
    assert desk.state_of() == "pending" and desk.thread("a")
    assert "Fixed" not in desk.thread("slow").body and "has not reported yet" in desk.summary()
    desk.call("cancelled", commit=desk.pull.head)
    assert desk.state_of() == "failure"

    desk.review(finding("a", 1, "medium"))
    desk.call("report", **early)
    assert desk.state_of() == "success" and "**Fixed**" in desk.thread("slow").body
