"""Sources, ways to move data and sinks, one to a line, in the files of tables/.

    = PATH        starts a file that every case can import, up to an empty line
    @ RULE NAME   starts a template for files called NAME, likewise; $$ is a case's body
    ! RULE        changes the rule for the cases that follow
    + CODE        must have a finding of the rule, and `- CODE` must have none

In CODE, ` ¶ ` breaks the line, and what comes before ` § ` goes to the template's %%.
"""
import re
from pathlib import Path

import pytest

from support.cli import review

TABLES = sorted((Path(__file__).parent / "tables").glob("*.txt"))


def filled(template, code):
    top, _, body = code.rpartition(" § ")
    indent = re.search(r"^([ \t]*).*\$\$", template, re.M)[1]
    return (template.replace("%%", top.replace(" ¶ ", "\n"))
            .replace("$$", body.replace(" ¶ ", "\n" + indent)))


def read(table):
    """The files, and for each case's folder its line and its rule."""
    files, cases = {}, {}
    lines = iter(table.read_text().splitlines())
    for line in lines:
        kind, rest = line[:1], line[2:]
        if kind == "=":
            files[rest] = "\n".join(iter(lines.__next__, "")) + "\n"
        elif kind == "@":
            rule, name = rest.split()
            template = "\n".join(iter(lines.__next__, "")) + "\n"
        elif kind == "!":
            rule = rest
        elif kind:
            folder = f"c{len(cases)}"
            files[f"{folder}/{name}"] = filled(template, rest)
            cases[folder] = line, "security/" + rule
    return files, cases


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.stem)
def test_table(repo, table):
    files, cases = read(table)
    repo.commit(files)
    report = review(repo, "--all", "--agents", "security")
    assert (report["status"], report["skipped"]) == ("findings", [])
    found = {(f["path"].split("/")[0], f["rule"]) for f in report["findings"]}
    assert [line for folder, (line, rule) in cases.items()
            if ((folder, rule) in found) != line.startswith("+")] == []
