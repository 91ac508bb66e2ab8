"""Safeguards that a change removes, and regular expressions that are slow."""
import re
import subprocess
import sys

import pytest

from support.cli import review
from support.repo import Repo

FETCH = """
    from .net import client, is_private_host

    def fetch(url):
        host = client.parse(url).host
        if is_private_host(host):
            raise ValueError(url)
        return client.load(url)
"""
CHECK = FETCH[FETCH.index("        host ="):FETCH.index("        return")]
SET = """
    function put(store, key, value) {
      if (key === '__proto__') return;
      store.write(key, value);
    }
"""
SAVE = "def save(box, name):\n    box.put(sanitize_filename(name))\n    return name\n"
FAST = "import re\n\ndef trim(text):\n    return re.sub(r'^ +', '', text)\n"


@pytest.fixture
def changed(tmp_path):
    return lambda base, head: review(Repo(tmp_path / "repo").change(base, head),
                                     "--agents", "security")["findings"]


@pytest.mark.parametrize("path, base, old, new, rules", [
    ("net.py", FETCH, CHECK, "", ["ssrf"]),
    ("net.py", FETCH, CHECK, "        ensure_public(url)\n", []),
    ("net.py", FETCH, "is_private_host(host)", "is_private_ip(host)", []),
    ("net.py", FETCH, CHECK + "        return client.load(url)", "        return None", []),
    ("test_net.py", FETCH, CHECK, "", []),
    ("put.js", SET, "if (key === '__proto__') return;", "", ["prototype-pollution"]),
    ("save.py", SAVE, "sanitize_filename(name)", "name", ["path-traversal"]),
    ("save.py", SAVE, "box.put(sanitize_filename(name))", "pass", []),
    ("trim.py", FAST, "^ +", "^ *,? *$", ["redos"]),
    ("trim.py", FAST, "^ +", " +$", []),
    ("trim.py", FAST, "^ +", "^ *", []),
])
def test_a_protection_counts_as_lost_only_if_nothing_takes_its_place(
        changed, path, base, old, new, rules):
    found = changed({path: base}, {path: base.replace(old, new)})
    assert [finding["rule"].removeprefix("security/") for finding in found] == rules


def test_a_removed_safeguard_is_reported_where_it_stood(changed):
    [finding] = changed({"net.py": FETCH}, {"net.py": FETCH.replace(CHECK, "")})
    assert finding["line"] == 4


def test_the_input_that_is_shown_keeps_python_busy(changed):
    pattern = r'^id="(\\.|[^"])*"$'
    [finding] = changed({"a.py": ""}, {"a.py": f"import re\nre.compile(r'{pattern}')\n"})
    [shown] = re.findall(r"try `(.*)`", finding["message"])
    with pytest.raises(subprocess.TimeoutExpired):
        subprocess.run([sys.executable, "-c", f"import re; re.search({pattern!r}, {shown})"],
                       timeout=1)


@pytest.mark.parametrize("path, old, new, lost", [
    ("a.html.haml", "%p= shop.name", "%p!= shop.name", True),
    ("a.html.haml", "%p= h(shop.name).html_safe", "%p= shop.name.html_safe", True),
    ("a.html.haml", "%p= h(shop.name)", "%p= shop.name", False),
    ("a.html.haml", "%p= t('.hello')", "%p!= t('.hello')", False),
    ("a.tpl", "<p>{$shop.name|escape:'html'}</p>", "<p>{$shop.name}</p>", True),
    ("a.ftl", "<p>${shop.name?html}</p>", "<p>${shop.name}</p>", True),
    ("a.vm", "<p>$tools.escapeHTML($shop.name)</p>", "<p>$shop.name</p>", True),
    ("a.html", '<p data-bind="text: name"></p>', '<p data-bind="html: name"></p>', True),
])
def test_a_lost_escape_needs_no_reader_for_the_engine(changed, path, old, new, lost):
    found = changed({path: f"-\n{old}\n"}, {path: f"-\n{new}\n"})
    assert [(finding["rule"], finding["line"]) for finding in found] == [("security/xss", 2)] * lost
