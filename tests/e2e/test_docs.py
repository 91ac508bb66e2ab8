"""The README and the manual, against the product that they describe."""

import json
import os
import re
import subprocess

import pytest
import yaml

from support.cli import bulkhead
from support.paths import BULKHEAD, ROOT
from support.reference import reference
from support.samples import SQL_INJECTION

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    found = re.findall(rf"^( *)```{language}\n(.*?)^\1```", page.read_text(), re.M | re.S)
    return [re.sub(rf"^{indent}", "", text, flags=re.M) for indent, text in found]


def commands(page):
    return [line for block in blocks(page, "sh")
            for line in block.replace("\\\n", " ").splitlines()]


def pages_with(found):
    return pytest.mark.parametrize("page", [page for page in PAGES if found(page)],
                                   ids=lambda page: str(page.relative_to(ROOT)))


def links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)


@pytest.fixture(scope="module")
def keys():
    return {kind: set(json.loads(bulkhead("config", "schema", *option).stdout)["properties"])
            for kind, option in [("--operator", []), ("--repository", ["--repository"])]}


@pytest.fixture(scope="module")
def make_targets():
    makefiles = [ROOT / "Makefile", *(path for folder in ROOT.iterdir() if folder.name != "build"
                                      for path in folder.glob("**/*.mk"))]
    return {name for path in makefiles
            for name in re.findall(r"^([a-z0-9-]+):", path.read_text(), re.M)}


def test_every_fence_names_its_language():
    """The other tests find examples by it."""
    for page in PAGES:
        assert all(re.findall(r"^ *```(.*)", page.read_text(), re.M)[::2]), page


@pages_with(lambda page: blocks(page, "yaml"))
def test_examples_of_settings_load(page, keys, tmp_path):
    """Any other YAML must say on its first line, in a comment, which file it is."""
    for text in blocks(page, "yaml"):
        used = {key for document in yaml.safe_load_all(text) for key in document}
        if re.match(r"# (?!\.?bulkhead\.yml)[\w./-]+\.ya?ml\n", text):
            continue
        (tmp_path / "example.yml").write_text(text)
        kind = max(keys, key=lambda kind: len(used & keys[kind]))
        done = bulkhead("config", "check", tmp_path / "example.yml", kind)
        assert done.returncode == 0, f"{text}\n{done.stderr}"


@pages_with(lambda page: re.search(r"\b(make|bulkhead) ", "\n".join(commands(page))))
def test_commands_options_and_make_targets_exist(page, make_targets):
    for line in commands(page):
        for target in re.findall(r"(?:^|&& |sudo )make ([a-z][a-z0-9-]*)", line):
            assert target in make_targets, line
        for name, rest in re.findall(r"(?:^|[ /])(?<!-[ug] )bulkhead ([a-z]+)([^#|&<]*)", line):
            usage = bulkhead(name, "--help").stdout
            assert f"bulkhead {name}" in usage, line
            assert all(option in usage for option in re.findall(r"--[a-z0-9-]+", rest)), line


def test_the_reference_is_up_to_date():
    assert (ROOT / "docs/reference.md").read_text() == reference(), "run `make settings-reference`"


@pages_with(links)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readmes_review_command_runs_as_written(repo, tmp_path):
    repo.change({"a.txt": "a\n"}, {"app.py": SQL_INJECTION})
    (tmp_path / "project").symlink_to(repo.path)
    (tmp_path / "build").mkdir()
    (tmp_path / "build/bulkhead").symlink_to(BULKHEAD)
    line = next(line for line in commands(PAGES[0]) if "bulkhead review --repo" in line)
    done = subprocess.run(["bash", "-c", line], cwd=tmp_path, capture_output=True, text=True,
                          env=os.environ | {"HOME": str(tmp_path)})
    assert done.returncode == 1 and "security/sql-injection" in done.stdout, done.stderr
