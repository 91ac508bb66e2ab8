"""Above agents/ecosystem/, code asks what a language does, and never which one it is."""
import re
import subprocess

import pytest

from support.paths import ROOT

LANGUAGES = [path.parent.name for path in ROOT.glob("agents/lang/*/language.c")]
FAMILIES = [path.parent.name for path in ROOT.glob("agents/ecosystem/*/layout.c")]
# Too many other things are called "c" or "h".
EXTENSIONS = {word for path in ROOT.glob("agents/lang/*/language.c")
              for words in re.findall(r'[.]extensions = "(.*)"', path.read_text())
              for word in words.split() if len(word) > 1}
ANY_EXTENSION = "|".join(map(re.escape, EXTENSIONS))
NAMING = re.compile(
    rf"\b(?i:(?:language|family|ecosystem)_(?:{'|'.join(LANGUAGES + FAMILIES)}))\b"
    rf'|"(?:{"|".join(name for name in LANGUAGES if name != "c")})"'
    rf'|"[^"\n]*[.](?:{ANY_EXTENSION})[ "]'
    rf'|"(?:\w+ )*(?:{ANY_EXTENSION})(?: \w+)*",\s*path_extension'
    rf'|path_extension[^,;]*,\s*"(?:{ANY_EXTENSION})"')
BELOW = ("agents/ecosystem/", "agents/lang/", "agents/syntax/", "agents/job/")
# Rules about programs and the files of builds, which are told by name; and the host's own files.
EXEMPT = {"agents/security/supply/patterns.c", "agents/flow/command_line.c",
          "server/console/console.c", "server/doctor/sandbox.c", "server/cli/cmd_image.c"}


def tracked(*patterns):
    return subprocess.run(["git", "ls-files", "-co", "--exclude-standard", *patterns], cwd=ROOT,
                          check=True, capture_output=True, text=True).stdout.splitlines()


def code_of(path):
    return re.sub(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\])')|/\*.*?\*/""", r"\1",
                  (ROOT / path).read_text(), flags=re.S)


def test_no_code_above_the_ecosystems_names_a_language():
    assert [(path, found) for path in tracked("agents/*.[ch]", "server/*.[ch]")
            if not path.startswith(BELOW) and path not in EXEMPT
            for found in NAMING.findall(code_of(path))] == []


@pytest.mark.parametrize("folders, words", [
    ("csharp|dotnet", r"csharp|c#|c-sharp|dotnet|nuget|razor|\.cs\b|csproj|cshtml"),
    ("kotlin|jvm", r"kotlin|\bkts?\b|ktor"),
])
def test_a_language_needs_three_files_outside_its_folders(folders, words):
    outside = [path for path in tracked(":!tests", ":!docs", ":!*.md", ":!schema/catalogue")
               if not re.search(rf"/(?:{folders})[/.]", path)
               and re.search(words.encode(), (ROOT / path).read_bytes(), re.I)]
    assert 0 < len(outside) <= 3, outside
