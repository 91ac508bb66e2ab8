"""Routes, guards and templates, on the changes in web/*.txt."""
import pytest

from support.cli import review
from support.marked import cases, sides
from support.repo import Repo


def security(tmp_path, base, head):
    return review(Repo(tmp_path / "repo").change(base, head), "--agents", "security")


@pytest.mark.parametrize("case", cases("web"))
def test_change(tmp_path, case):
    base, head, expected = sides(case)
    report = security(tmp_path, base, head)
    assert sorted((f["rule"].removeprefix("security/"), f["path"], f["line"])
                  for f in report["findings"] if f["severity"] != "low") == expected
    assert report["skipped"] == []


def test_a_new_route_shows_its_neighbours(tmp_path):
    routes = "".join(f"router.get('/orders/{name}', signedIn, (req, res) => res.end());\n"
                     for name in ("open", "paid"))
    added = "router.get('/orders/all', (req, res) => res.end());\n"
    [finding] = security(tmp_path, {"a.js": routes}, {"a.js": routes + added})["findings"]
    assert (finding["line"], finding["cwe"]) == (3, 862)
    assert [(step["line"], step["note"]) for step in finding["evidence"]] == [
        (1, "`GET /orders/open` has `signedIn`"), (2, "`GET /orders/paid` has `signedIn`")]


@pytest.mark.parametrize("path, text", [
    ("a.twig", "<p>{{ name </p>\n"),
    ("a.html", "<p><%= name %></p>\n"),
    ("a.html", "{{ " + "(" * 100 + "a" + ")" * 100 + " }}\n"),
    ("a.ejs", "<p><%- name </p>\n"),
    ("a.ftl", "<p>${name}</p>\n"),
], ids=["open tag", "unknown engine", "nested", "open code", "no reader"])
def test_a_template_that_cannot_be_read_is_listed(tmp_path, path, text):
    report = security(tmp_path, {"README.md": "# Shop\n"}, {path: text})
    assert [entry["path"] for entry in report["skipped"]] == [path]


def test_bun_s_binary_lock_file_is_listed_and_is_no_script(tmp_path):
    lock = "#!/usr/bin/env bun\nbun-lockfile-format-v0\n)(} a \1\2 @@ ]]\n"
    report = security(tmp_path, {"a.js": "1;\n"}, {"bun.lockb": lock})
    assert [entry["reason"] for entry in report["skipped"]] == ["unsupported language (lock file)"]
