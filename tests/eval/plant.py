"""Plants one fault at a time in a real project, by regular expressions that share nothing with the
agents' own reading of code. A planter gives (changed files, a word of the finding) or None."""
import posixpath
import re

from replay import git

LANGUAGES = {
    "flask": (r"src/flask/.*\.py", r"^( *)def (\w+)\(.*:\n(?:\1 .*\n|\n)*\1 .*\n"),
    "express": (r"lib/.*\.js",
                r"^()(?:function |[\w.]+\.)(\w+)(?: = function ?\w*)? ?\(.*\{\n"
                r"(?: .*\n|\n)*\};?\n"),
    "gin": (r"(?!.*_test\.go|testdata).*\.go",
            r"^()func (?:\(.*?\) )?(\w+)\(.*\{\n(?:\t.*\n|\n)*\}\n"),
    "gson": (r"gson/src/main/java/.*\.java",
             r"^(  )\w[\w<>?,\[\] ]* ([a-z]\w+)\(.*\{\n(?:   .*\n|\n)*  \}\n"),
    "libgit2": (r"src/(libgit2|util)/[^/]*\.[ch]",
                r"^()\w[\w *]*[ *](\w+)\(.*\)\n\{\n(?:\t.*\n|\w+:\n|\n)*\}\n"),
}
COMMENT_OR_DOCSTRING = re.compile(r'/\*.*?\*/|""".*?"""|(?<![:"\'])//[^\n]*|# [^\n]*', re.S)


def word(name):
    return re.compile(rf"(?<![\w$]){re.escape(name)}\b")


class Project:
    def __init__(self, name, repo):
        self.name, self.repo = name, repo
        wanted, function = LANGUAGES[name]
        paths = git(repo, "ls-tree", "-r", "--name-only", "HEAD").splitlines()
        self.texts = {path: git(repo, "show", f"HEAD:{path}")
                      for path in paths if re.fullmatch(wanted, path)}
        self.code = {path: COMMENT_OR_DOCSTRING.sub("", text) for path, text in self.texts.items()}
        self.functions = [(path, match) for path, text in self.texts.items()
                          for match in re.finditer(function, text, re.M)]

    def mentions(self, name):
        """Every line of the whole tree with the name."""
        return git(self.repo, "grep", "-Iw", name, "HEAD").splitlines()


def copy_function(project, path, match):
    """A function of 8 lines or more with a branch, under another name and with other locals."""
    code = COMMENT_OR_DOCSTRING.sub("", match[0])
    lines = [line for line in code.splitlines() if re.search(r"\w", line)]
    if len(lines) < 8 or not re.search(r"\b(if|for|while)\b", code):
        return None
    copy = word(match[2]).sub("planted", match[0])
    for local in sorted(set(re.findall(r"(?<![.>\w])([a-z]\w*) :?= ", code))):
        copy = re.sub(rf"(?<![.>\w]){local}\b", local + "_2", copy)
    text = project.texts[path]
    if path.endswith(".java"):
        return {path: text[:match.end()] + "\n" + copy + text[match.end():]}, "planted"
    if path.endswith(".py"):
        copy = re.sub(rf"^{match[1]}", "", copy, flags=re.M)
    package = re.search(r"^package \w+\n", text, re.M)
    new = posixpath.join(posixpath.dirname(path), "planted" + posixpath.splitext(path)[1])
    return {new: (package[0] if package else "") + copy}, "planted"


def is_private(path, match):
    if path.endswith(".go"):
        return match[2][0].islower()
    if path.endswith(".py"):
        return re.match(r"_[a-z]", match[2])
    return re.match(r"\s*(private|static|function) ", match[0]) and not path.endswith(".h")


def orphan_function(project, path, match):
    """Every call of a private function that no test names goes to another function."""
    name = match[2]
    if not is_private(path, match) or sum(other[2] == name for _, other in project.functions) > 1:
        return None
    if any(line.split(":")[1] not in project.texts for line in project.mentions(name)):
        return None
    text, call = project.texts[path], word(name)
    files = {other: call.sub("planted", content) for other, content in project.texts.items()
             if other != path and call.search(content)}
    files[path] = (call.sub("planted", text[:match.start()]) + match[0]
                   + call.sub("planted", text[match.end():]))
    used = sum(len(call.findall(code)) for code in project.code.values())
    return (files, name) if used > len(call.findall(match[0])) else None


def rename_export(project, path, match):
    """A function that another file calls is renamed where it is defined, and only there."""
    name, stem = match[2], posixpath.splitext(posixpath.basename(path))[0]
    if sum(other[2] == name for _, other in project.functions) > 1:
        return None
    callers = {
        ".py": None if match[1] else rf"from \S*\b{stem} import {name}\b",
        ".js": rf"require\('\./{stem}'\)\.{name}\b" if match[0].startswith("exports.") else None,
        ".go": None if match[0].startswith("func (") else rf"(?<![.\w])(?:{stem}\.)?{name}\(",
        ".java": rf"\b{stem}\.{name}\(",
        ".c": None if match[0].startswith("static") else rf"^\t.*\b{name}\(",
    }.get(posixpath.splitext(path)[1])
    if not callers or not any(re.search(callers, code, re.M)
                              for other, code in project.code.items() if other != path):
        return None
    return {path: word(name).sub("planted", project.texts[path])}, name


def imports(project):
    """(importer, imported, the line that would import the importer) for top-level imports."""
    for path, code in project.code.items():
        folder, stem = posixpath.dirname(path), posixpath.splitext(posixpath.basename(path))[0]
        if path.endswith(".py") and stem != "__init__":
            for name in re.findall(r"^from \.(\w+) import", code, re.M):
                yield path, f"{folder}/{name}.py", f"from . import {stem}"
        elif path.endswith(".js"):
            for name in re.findall(r"^var .*require\('\./(\w+)'\)", code, re.M):
                yield path, f"{folder}/{name}.js", f"require('./{stem}');"
        elif path.endswith(".h"):
            for name in re.findall(r'^#include "(\w+\.h)"', code, re.M):
                yield path, f"{folder}/{name}", f'#include "{stem}.h"'
        elif path.endswith(".go"):
            module = "github.com/gin-gonic/gin"
            package = posixpath.join(module, folder).rstrip("/")
            for name in re.findall(rf'^\t"{module}/(.+)"', code, re.M):
                for other in project.texts:
                    if posixpath.dirname(other) == name:
                        yield path, other, f'import _ "{package}"'


def close_cycle(project, importer, imported, line):
    text = project.texts.get(imported)
    stem = posixpath.splitext(posixpath.basename(importer))[0]
    if not text or importer == imported or line in text or f"\nfrom .{stem} import" in text:
        return None
    after = re.search(r"^(package .*|#define INCLUDE_.*)\n", text, re.M)
    at = after.end() if after else len(text)
    return {imported: text[:at] + line + "\n" + text[at:]}, imported


def close_package_cycle(project, path):
    """gson's packages already reach one another, so the cycle goes through a new package."""
    text = project.texts[path]
    package = re.search(r"^package (.*);\n", text, re.M)
    if not path.endswith(".java") or not package or "-info" in path:
        return None
    name = posixpath.basename(path).removesuffix(".java")
    return {
        path: text[:package.end()] + "import org.planted.Planted;\n" + text[package.end():],
        "gson/src/main/java/org/planted/Planted.java":
            f"package org.planted;\nimport {package[1]}.{name};\nclass Planted {{ {name} a; }}\n",
    }, "planted"


def planters(project):
    """(kind, rule, planter, the places at which to try it)."""
    cycles = ((close_package_cycle, [(path,) for path in project.texts]) if project.name == "gson"
              else (close_cycle, sorted(set(imports(project)))))
    return [
        ("copy", "bloat/duplicate", copy_function, project.functions),
        ("orphan", "bloat/dead-code", orphan_function, project.functions),
        ("cycle", "architecture/cycle", *cycles),
        ("rename", "architecture/stale-caller", rename_export, project.functions),
    ]
