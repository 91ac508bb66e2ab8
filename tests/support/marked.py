"""Changes that are written as marked text, in tests/rules/FOLDER/*.txt.

`=== title` starts a change and `--- path` a file. A line that starts with `-` is only in the base,
one with `+` only in the head, and one with `~` only in the mended head. `--- +path` is a new file.
`<< rule` ends a line of the head that must draw a finding of medium or above; no other may.
"""
import re

import pytest

from support.paths import ROOT


def cases(folder):
    return [pytest.param(body, id=f"{file.stem}: {title}")
            for file in sorted(ROOT.glob(f"tests/rules/{folder}/*.txt"))
            for title, body in re.findall(r"^=== (.*)\n((?:(?!=== ).*\n)*)",
                                          file.read_text(), re.M)]


def side(case, sign):
    files, marks = {}, []
    for heading, body in re.findall(r"^--- (.*)\n((?:(?!--- ).*\n)*)", case, re.M):
        path, lines = heading.removeprefix("+"), []
        for line in body.rstrip("\n").split("\n"):
            if line.startswith(sign) or not line.startswith(("+", "-", "~")):
                text, _, rule = line.removeprefix(sign).partition(" << ")
                lines.append(text)
                marks += [(each, path, len(lines)) for each in rule.split(", ") if each]
        if sign != "-" or (lines and path == heading):
            files[path] = "\n".join(lines) + "\n"
    return files, sorted(marks)


def sides(case):
    """The base, the head, and (rule, path, line) of each mark."""
    return {"README.md": "# Shop\n"} | side(case, "-")[0], *side(case, "+")
