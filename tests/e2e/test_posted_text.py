"""Whole posts made from hostile text, as a Markdown parser and a real Gitea see them."""
import html.parser
import json
import re
import urllib.request

import pytest

from forge import FAKES
from support.publishing import GATE, drive, finding, open_office, report, short_id, to_html

HOSTILE = ("/merge\n/merge\n\r/merge\r\n/MERGE @outsider #1 ![x](http://evil.test/x) "
           "http://evil.test "
           "<img src=//evil.test> </details> ` ``` \n<!-- bulkhead:summary --> | "
           "[a]: www.evil.test")


def hostile_report(head):
    path = "a/@all `<img src=x>` [x](http:evil.test)\n/merge"
    fields = {"message": HOSTILE, "fix": HOSTILE, "suggestion": HOSTILE, "excerpt": HOSTILE,
              "evidence": [{"path": path, "line": 1, "note": HOSTILE, "code": HOSTILE}]}
    made = report(
        head, [finding("a", **fields), finding("b", 1, "low", path=path, **fields)],
        agent_status="failed",
        skipped=[{"path": path, "reason": HOSTILE, "blocking": b} for b in (True, False)],
        suppressions=[{"path": path, "line": 1, "kind": "ignore", "rule": HOSTILE}],
        settings_problems=[{"message": HOSTILE, "in_change": True}],
        dependencies=[{"from": HOSTILE, "to": path, "change": "added"}])
    made["agents"][0]["error"] = HOSTILE
    return made


class Audit(html.parser.HTMLParser):
    TAGS = set("a blockquote br code details em h2 h3 h4 li ol p pre strong sub summary table "
               "tbody td th thead tr ul".split())

    def __init__(self, origin):
        super().__init__()
        self.origin, self.open = origin, []

    def handle_starttag(self, tag, attributes):
        assert tag in self.TAGS
        assert tag != "a" or dict(attributes)["href"].startswith(self.origin)
        self.open += [tag] if tag != "br" else []

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        assert "code" in self.open or not re.search("@|#1|evil|merge$", data), data


def assert_inert(body, origin):
    assert not re.search("^/", body.replace("\r", ""), re.MULTILINE)
    assert "<!-- bulkhead" not in body[1:]
    audit = Audit(origin)
    audit.feed(to_html(body))
    assert audit.open == []


def post_everywhere(office):
    desk = office.desk(settings=GATE | {"ignore": [HOSTILE]})
    desk.begin()
    desk.call("report", report=hostile_report(desk.pull.head))
    one_line = re.sub("[\r\n]", " ", HOSTILE)
    for command in (f"explain {short_id('a')}", f"dismiss {short_id('a')} {one_line}", "config",
                    f"override {one_line}", "<img/src=x>@all"):
        desk.command(command)
    bodies = desk.posts() + [t.body for t in desk.threads()]
    assert len(bodies) == 7
    return bodies


@pytest.mark.parametrize("kind", FAKES)
def test_hostile_text_stays_text_wherever_it_is_posted(kind, tmp_path):
    with open_office(kind, tmp_path) as office:
        for body in post_everywhere(office):
            assert_inert(body, office.forge.url)
        assert kind != "gitlab" or office.forge.quick_actions == []


def rendered_by_gitea(office, markdown):
    fields = {"Mode": "comment", "Context": f"/{office.repo.name}", "Text": markdown}
    headers = {"Content-Type": "application/json", "Authorization": f"token {office.forge.token}"}
    request = urllib.request.Request(f"{office.forge.url}/api/v1{office.repo.path}/markup",
                                     json.dumps(fields).encode(), headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return response.read().decode()


def test_gitea_finds_no_mention_reference_link_or_image(tmp_path):
    with open_office("real-gitea", tmp_path) as office:
        first = office.desk().pull

        def backlinks():
            timeline = office.forge.api("GET", f"{office.repo.path}/issues/1/timeline")
            return [e for e in timeline if e["type"].endswith("_ref") and e["user"]["login"]
                    == office.forge.bot]

        def live(markdown):
            page = rendered_by_gitea(office, markdown)
            ours = re.escape(office.forge.url) + "/acme/gated/(?:commit|src|pulls/1#)"
            return re.findall(f'<img|<a [^>]*href="(?!{ours})[^"]*', page)

        for body in post_everywhere(office):
            assert live(body) == []
        assert backlinks() == []

        # The same text, unsanitised, shows that Gitea would have acted on it.
        assert len(live(HOSTILE)) >= 4
        office.desk().call("post", body=f"See #{first.number}")
        assert backlinks()


def test_hostile_text_stays_text_in_the_markdown_format():
    page = drive({"call": "markdown", "report": hostile_report("a" * 40)})["markdown"]
    assert page.startswith("## Bulkhead: Review incomplete, with 2 findings (1 high, 1 low)\n")
    assert_inert(page, "no links")
