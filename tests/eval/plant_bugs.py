"""Makes the slips that people make, at real sites, by regular expressions that share nothing with
the agent's own reading of code. A planter gives the new text of a site's line, or None."""
import builtins
import re
from collections import Counter
from functools import cached_property

NAME = r"[A-Za-z_]\w*"
RECEIVER = r"(?:\bself\.|\bthis\.|\$this->)"
SIGNATURE = re.compile(
    rf"\s*(?:(?:async|static|export|public|private|protected) )*(?:def (?:self\.)?|function |(?= *"
    rf"\w+\(.*\) \{{$))(?!(?:if|for|while|switch|catch|function)\b)({NAME}) ?\(([^()]*)\)")
INERT = re.compile(r'""".*?"""|/\*.*?\*/|(?<!\S)(?://|#(?![{\w]))[^\n]*'
                   r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`""", re.S)
SYNONYMS = [("get", "fetch"), ("get", "find"), ("set", "update"), ("remove", "delete"),
            ("add", "append"), ("name", "title"), ("path", "file"), ("url", "uri"),
            ("error", "err"), ("message", "msg"), ("options", "opts"), ("config", "settings"),
            ("response", "resp"), ("request", "req"), ("id", "key"), ("data", "info")]


def words(text):
    return set(re.findall(NAME, text))


def bare_words(text):
    return set(re.findall(rf"(?<![.\w>:@]){NAME}", text))


def indent(line):
    return len(line) - len(line.lstrip())


class File:
    """`code` has the lines with their comments and strings blanked."""

    def __init__(self, path, text):
        self.path, self.lines = path, text.split("\n")
        self.text = INERT.sub(lambda inert: re.sub(r"[^\n]", "~", inert[0]), text)
        self.code = self.text.split("\n")

    @cached_property
    def functions(self):
        """(first line, past the last) of the outermost ones."""
        spans = []
        for first, line in enumerate(self.code):
            if SIGNATURE.match(line) and (not spans or first >= spans[-1][1]):
                ends = (at for at in range(first + 1, len(self.code))
                        if self.code[at].strip("~ \t{") and indent(self.code[at]) <= indent(line))
                spans.append((first, next(ends, len(self.code))))
        return spans

    @cached_property
    def outer_words(self):
        inside = {at for span in self.functions for at in range(*span)}
        return words(" ".join(line for at, line in enumerate(self.code) if at not in inside)) | {
            SIGNATURE.match(self.code[first])[1] for first, _ in self.functions}


class Tree:
    def __init__(self, files):
        self.files = files
        found = [match for file in files for match in map(SIGNATURE.match, file.code) if match]
        counts = Counter(match[1] for match in found)
        self.signatures = {match[1]: match[2] for match in found if counts[match[1]] == 1}
        self.members = set(counts).union(
            *(re.findall(rf"{RECEIVER}({NAME}) = ", file.text) for file in files))


class Site:
    def __init__(self, tree, file, at, random):
        self.tree, self.file, self.at, self.random = tree, file, at, random
        self.line, self.code = file.lines[at], file.code[at]

    @cached_property
    def function(self):
        return next(("\n".join(self.file.code[first:end]) for first, end in self.file.functions
                     if first <= self.at < end), "")

    def near(self, offset):
        return self.file.lines[(self.at + offset) % len(self.file.lines)]

    def pick(self, pattern, fits=lambda match: True):
        matches = list(filter(fits, re.finditer(pattern, self.code)))
        return self.random.choice(matches) if matches else None

    def put(self, match, text, group=1):
        return self.line[:match.start(group)] + text + self.line[match.end(group):]

    def is_free(self, name):
        return name not in bare_words(self.function) | self.file.outer_words | set(dir(builtins))


def misremembered(name, random):
    """Another name that its author might have had in mind."""
    parts = re.findall(r"_*[A-Za-z][a-z0-9]*", name)
    at = random.randrange(len(name))
    styled = (re.sub(r"(?<=[a-z])_(\w)", lambda part: part[1].upper(), name) if "_" in name[1:]
              else re.sub(r"(?<=[a-z])[A-Z]", lambda part: "_" + part[0].lower(), name))
    choices = {name[:-1] if name.endswith("s") else name + "s", styled,
               name[1:] if name[0] == "_" else "_" + name, name[:at] + name[at + 1:],
               "".join(parts[:-1]), "".join(parts[:1] + parts[2:])}
    for pair in SYNONYMS:
        choices |= {re.sub(rf"(?<![a-z]){old}(?![a-z])", new, name)
                    for old, new in (pair, pair[::-1])}
    return random.choice(sorted(other for other in choices - {name}
                                if re.fullmatch(NAME, other)))


def locals_of(code):
    return set(re.findall(rf"^\s*(?:const |let |var |\$)?({NAME}) = .*[^,]$", code, re.M))


def read_of_local(site):
    own = locals_of(site.function)
    return site.pick(rf"(?<![.\w>:@])({NAME})\b(?!\s*(?:[:(]|=[^=]))",
                     lambda match: match[1] in own and " for " not in f" {site.code}")


def other_functions_local(site):
    read = read_of_local(site)
    others = read and sorted(filter(site.is_free, locals_of(site.file.text)))
    return others and site.put(read, site.random.choice(others))


def misnamed_local(site):
    read = read_of_local(site)
    name = read and misremembered(read[1], site.random)
    return read and site.is_free(name) and site.put(read, name)


def renamed_parameter(site):
    own = SIGNATURE.match(site.code) and site.pick(rf"(?:\(|, |\$)({NAME})(?=[,)]| ?=)")
    if not own or own[1] in {"self", "cls"} | site.file.outer_words:
        return None
    body, name = site.function.partition("\n")[2], misremembered(own[1], site.random)
    return (site.function.startswith(site.code) and site.is_free(name)
            and own[1] in bare_words(body) - locals_of(body) and site.put(own, name))


def lost_import(site):
    name = re.fullmatch(rf"(?:from \S+ import|import|const|use [\w\\]+\\) ?({NAME})"
                        r"(?: from ~+| = require\(~+\))?;?", site.code)
    return name and re.search(rf"(?<![.\w]){name[1]}(?:[.(]\w|::)", site.file.text) and " "


def lost_receiver(site):
    use = site.function and site.pick(rf"({RECEIVER})({NAME})\b(?! =[^=])")
    return (use and use[2] not in bare_words(site.function) | words(" ".join(
        line for line in site.file.code if not indent(line))) and site.put(
        use, "$" * (use[1][0] == "$" and site.code[use.end():][:1] != "(")))


def misnamed_member(site, owner):
    use = site.pick(rf"{owner}({NAME})\b(?! =[^=]|: )",
                    lambda match: match[1] in site.tree.members and len(match[1]) > 3)
    name = use and misremembered(use[1], site.random)
    return (use and not re.search(r"\b(import|def) ", site.code) and name not in site.tree.members
            and name not in words(site.file.text) and site.put(use, name))


def misnamed_own_member(site):
    return misnamed_member(site, rf"(?:{RECEIVER}|(?<![\w@])@(?=\w.*\W))")


def misnamed_other_member(site):
    return misnamed_member(site, r"(?<!self)(?<!this)(?:\.|->|::)(?=_?[a-z]+[_A-Z])")


def other_classes_member(site):
    use = site.pick(rf"{RECEIVER}({NAME})\b(?! =[^=])")
    donor = use and site.random.choice(site.tree.files)
    others = use and sorted(set(re.findall(rf"{RECEIVER}({NAME}) = ", donor.text))
                            - words(site.file.text))
    return others and site.put(use, site.random.choice(others))


def own_call(site):
    """A call with plain arguments, and the parameters of the one function so named."""
    call = not SIGNATURE.match(site.code) and site.pick(
        rf"({NAME})\(([^()\[\]{{}}*]+)\)",
        lambda match: match[1] in site.tree.signatures and re.search("[a-z][_A-Z]", match[1]))
    declared = call and site.tree.signatures[call[1]]
    if not call or re.search(r"[\[{*&]|\.\.\.", declared):
        return None, [], []
    parameters = [each.strip() for each in declared.split(",")]
    return call, call[2].split(","), [each for each in parameters if each not in ("self", "cls")]


def dropped_argument(site):
    call, given, taken = own_call(site)
    required = [each for each in taken if not re.search(r"=|\?:", each)]
    kept = call and site.line[call.start(2):call.end(2) - len(given[-1])].rstrip(",")
    return call and len(given) == len(required) and "=" not in call[2] and site.put(call, kept, 2)


def extra_argument(site):
    call, given, taken = own_call(site)
    extra = call and sorted(locals_of(site.function) - words(site.code))
    return (extra and len(given) == len(taken) and site.put(
        call, "$" * ("$" in site.function) + f"{extra[0]}, {site.line[slice(*call.span(2))]}", 2))


def wrong_keyword(site):
    call, _, taken = own_call(site)
    key = call and site.pick(rf"({NAME})=(?!=)", lambda match: call.start() < match.start()
                             < call.end())
    name = key and misremembered(key[1], site.random)
    return key and name not in words(" ".join(taken)) and site.put(key, name)


def unedited_copy(site):
    """Of two like lines that differ in several names, one name stays as it was."""
    old, new = (re.split(f"({NAME})", line) for line in (site.near(-1), site.line))
    changed = [at for at, pair in enumerate(zip(old, new)) if pair[0] != pair[1]]
    if old[::2] != new[::2] or len(changed) < 2 or not re.search(r"\w ?[=(:]", site.code):
        return None
    stems = [set(re.findall(r"[a-z]+", re.sub(r"(?=[A-Z][a-z])", " ", new[at]).lower()))
             for at in changed]
    at = site.random.choice(changed)
    return (set.intersection(*stems) and "~" not in site.code[len("".join(new[:at]))]
            and "".join(new[:at] + [old[at]] + new[at + 1:]))


def rewrite(pattern, replacement, before="", after=""):
    """A planter for a line that fits a pattern, between lines that fit the other two."""
    def planter(site):
        match = re.search(pattern, site.line)
        return (match and site.code.strip("~ \t") and re.search(before, site.near(-1))
                and re.search(after.replace("SAME", re.escape(match[1] or "")), site.near(1))
                and re.sub(pattern, replacement, site.line, count=1))
    return planter


SCRIPTS = "py js ts rb php"
ANY = f"{SCRIPTS} go java"
VALUE = r"[\w.$>-]+"
NULL = "(?:null|nil|None)"
# For each class of real_bugs.jsonl: the slip, the files that can have it, and its planter.
PLANTERS = {
    "undefined-name": [
        ("another function's local", SCRIPTS, other_functions_local),
        ("misnamed local", SCRIPTS, misnamed_local),
        ("renamed parameter", SCRIPTS, renamed_parameter),
        ("lost import", "py js ts php", lost_import),
        ("lost receiver", "py js ts php", lost_receiver)],
    "undefined-attribute": [
        ("misnamed own member", SCRIPTS, misnamed_own_member),
        ("misnamed other member", SCRIPTS, misnamed_other_member),
        ("another class's member", "py js ts php", other_classes_member)],
    "wrong-arguments": [
        ("dropped argument", SCRIPTS, dropped_argument),
        ("extra argument", SCRIPTS, extra_argument),
        ("wrong keyword", "py", wrong_keyword)],
    "copy-paste": [("unedited copy", ANY, unedited_copy)],
    "format": [
        ("dropped value", ANY, rewrite(
            rf"""^(?!.{{200}})(.*(?:%[sdvwq]|\{{\}}).*["'](?:, | % \(|\.format\().*)"""
            rf", {VALUE}\)", r"\1)")),
        ("lost prefix", "py", rewrite(r"""\bf(["'][^"']*\{\w)""", r"\1")),
        ("wrong quotes", "js ts", rewrite(r"`([^`']*\$\{[^`']*)`", r"'\1'")),
        ("wrong quotes", "rb", rewrite(r'''"([^"']*#\{[^"']*)"''', r"'\1'"))],
    "missing-await": [
        ("lost await", "py", rewrite(r"(= |^ +|if |not )await (?=[\w.]+\()", r"\1")),
        ("lost await", "js ts", rewrite(r"(= |if \(!?\(?)await (?=[\w.]+\()", r"\1"))],
    "error-handling": [
        ("nil for the error", "go", rewrite(r"(return (?:.*, )?)err$", r"\1nil", "err != nil {$")),
        ("inverted test", "go", rewrite(r"(\berr) != nil \{$", r"\1 == nil {", after=r"\berr\b")),
        ("lost return", "go", rewrite(r"^(\t+)return$", r"\1", r"Error\w*\(w, |\(w, r, err")),
        ("lost return", "js ts", rewrite(r"return (res\.(?:sendS|s)tatus\([45])", r"\1")),
        ("lost throw", "py js ts java php", rewrite(r"^(\s+)(?:raise|throw) (?=[\w ]+\()", r"\1"))],
    "null-dereference": [
        ("inverted guard", "go java php js ts", rewrite(
            rf"if \(?({VALUE}) !==? {NULL}\)? \{{$", lambda match: match[0].replace("!", "="),
            after=r"(?<![\w.])SAME(?:\.|->)\w")),
        ("inverted guard", "py", rewrite(rf"if ({VALUE}) is not None:", r"if \1 is None:",
                                         after=r"(?<![\w.])SAME[.\[]")),
        ("or for and", ANY, rewrite(
            rf"(?<![\w.!$>])(?<!not )(({VALUE})(?: !==? {NULL}| is not None)? )(&&|and)"
            r"(?= !?\2(?:\.|->))",
            lambda match: match[1] + {"&&": "||", "and": "or"}[match[3]]))],
    "unused-result": [
        ("lost assignment", ANY, rewrite(
            rf"^(\s+)({VALUE}) = (?!append)(?=\2\.\w+\(|[\w.]+\((?:.*, )?\2[,)])", r"\1")),
        ("lost return", "py js ts php", rewrite(rf"^(\s+)return (?={RECEIVER}\w+\()", r"\1"))],
    "constant-condition": [
        ("lost call", "py js ts", rewrite(r"(if \(?(?:not |!)?[\w.]+\.\w+)\(\)(?=[:)])", r"\1")),
        ("or for and", ANY, rewrite(
            r"""((?<![\w.$>])([\w.$>-]+) !==? ["'\d]\S* )(&&|and)(?= \2 !==? ["'\d])""",
            lambda match: match[1] + {"&&": "||", "and": "or"}[match[3]])),
        ("length of at least 0", ANY, rewrite(
            r"((?:\b(?:len|count)\([\w.$]+\)|\.length|\.size\(\)) >) 0", r"\1= 0"))],
    "leak": [("lost close", "go", rewrite(r"^(\t+)defer [\w.]+\.Close\(\)$", r"\1"))],
}
