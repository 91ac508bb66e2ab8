"""What the behavior agent chooses to run, from the target's files alone."""
import json

import pytest

from support.cli import review
from support.supervisor import run_behavior

CI = ".github/workflows/ci.yml"
NODE = json.dumps({"scripts": {"test": "vitest run"}})


def workflow(key, *versions, run="true"):
    return json.dumps({"jobs": {"a": {"strategy": {"matrix": {key: versions}},
                                      "steps": [{"run": run}]}}})


# The target's files, the packages that it asks for, and what the note says.
CASES = {
    "newest in CI": ({"pyproject.toml": "", CI: workflow("python", "3.9", "3.12", "3.14-dev")},
                     "python=3.12", "Python 3.12 from `.github/workflows/ci.yml`"),
    "version file as saved": ({"setup.py": "", ".python-version": b"\xef\xbb\xbf3.10.4\r\n",
                               CI: workflow("python", "3.12")}, "python=3.10", ""),
    "uv": ({"pyproject.toml": '[project]\nrequires-python = ">=3.13"\n'
                              '[dependency-groups]\n"tests" = ["pytest"]\n', "uv.lock": ""},
           "python=3.13", "the group `tests` from `pyproject.toml`, the versions from `uv.lock`"),
    "tox": ({"tox.ini": "[tox]\nenvlist = py310, py312\n[testenv]\ndeps = pytest\n"},
            "python=3.12", "tox's dependencies"),
    "one file of tests": ({"requirements.txt": "", "tests.py": ""}, "python=3.11",
                          "pytest 'tests.py'`"),
    "Django": ({"manage.py": "", "shop/tests.py": ""}, "python=3.11", "manage.py test`"),
    "CI's own selection": ({"setup.py": "", CI: workflow("os", run="pytest tests/unit -v")},
                           "python=3.11", "pytest tests/unit`"),
    "styles beside Python": ({"package.json": "{}", "test_a.py": ""}, "python=3.11", "pytest"),
    "documentation beside Node": ({"package.json": NODE, "requirements.txt": "sphinx"},
                                  "nodejs=22", "npm"),
    "pnpm": ({"package.json": json.dumps({"packageManager": "pnpm@9.1.0", **json.loads(NODE)}),
              ".nvmrc": "v20.1.0"}, "nodejs=20", "pnpm 9.1.0"),
    "Yarn": ({"package.json": NODE, "yarn.lock": "", CI: workflow("node-version", "18.x", 23)},
             "nodejs=18", "Yarn 1"),
    "Go": ({"go.mod": "module a\ngo 1.23.1\n", CI: workflow("go", "1.9", "stable")},
           "go-nocgo=1.23", "go test"),
    "Rust": ({"Cargo.toml": "", "rust-toolchain.toml": "toolchain.channel = '1.80.1'"},
             "rust=1.80", "cargo test"),
    "Maven": ({"pom.xml": "<project><properties><maven.compiler.release>21"
                          "</maven.compiler.release></properties></project>", "build.gradle": ""},
              "openjdk=21 maven", "`mvn test`"),
    "Gradle": ({"build.gradle": "", "gradle/wrapper/gradle-wrapper.properties": "gradle-8.5-bin"},
               "openjdk=17 gradle=8", "`gradle cleanTest test`"),
    "PDM": ({"pyproject.toml": '[tool.pdm.dev-dependencies]\ntest = ["pytest>=8"]\n'},
            "python=3.11", "the tests' dependencies from `pyproject.toml`"),
    "Hatch": ({"pyproject.toml": '[tool.hatch.envs.default]\ndependencies = ["pytest"]\n'},
              "python=3.11", "the tests' dependencies from `pyproject.toml`"),
    "tox's extra": ({"setup.py": "", "tox.ini": "[testenv]\ndeps = a\nextras =\n  check\n"},
                    "python=3.11", "the extra `check`"),
    "npm's workspaces": ({"package.json": '{"workspaces": ["packages/*"]}'},
                         "nodejs=22", "--workspaces"),
    "pnpm's workspaces": ({"package.json": "{}", "pnpm-workspace.yaml": "", "pnpm-lock.yaml": ""},
                          "nodejs=22", "pnpm --recursive"),
    "RSpec": ({"Gemfile": "", "spec/a_spec.rb": ""}, "", "`rspec`"),
    "Minitest": ({"a.gemspec": "", "test/unit/a_test.rb": ""}, "", "`ruby -Ilib"),
    "PHPUnit": ({"composer.json": "{}", "phpunit.xml.dist": ""}, "", "phpunit`"),
    "in a folder": ({"src/go.mod": "module a\n"}, "go-nocgo", "In `src/`"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_toolchain_and_the_tests_are_found(name, repo, tmp_path):
    files, packages, said = CASES[name]
    if "tests.py" not in str(files) and packages.startswith("python"):
        files = {**files, "tests/unit/test_a.py": ""}
    repo.change(files, {"src/edit": "", ".python-version": "3.8", ".nvmrc": "16", "go.mod": ""})
    records = run_behavior(repo.path, tmp_path, {"PATH": ""}, plan_only=True)
    [wish] = [one for one in records if one["type"] == "toolchain"]
    [note] = [one["text"] for one in records if one["type"] == "note"]
    assert f"{' '.join(wish['conda'])} ".startswith(f"{packages} ") and said in note, (wish, note)


def test_each_language_that_the_change_touches_is_tested(repo, tmp_path):
    repo.change({"package.json": NODE, "go.mod": "", "test_a.py": ""}, {"a.ts": "", "a.py": ""})
    records = run_behavior(repo.path, tmp_path, {"PATH": ""}, plan_only=True)
    [wish] = [one for one in records if one["type"] == "toolchain"]
    assert wish["conda"][:2] == ["nodejs=22", "python=3.11"] and "image" not in wish


def test_a_branchs_own_settings_count_only_when_they_are_tried(repo):
    repo.change({"go.mod": ""}, {".bulkhead.yml": "behavior: {test: make check}"})
    for options, chosen in ((), "`go test"), (("--try-settings",), "`make check`"):
        [agent] = review(repo, "--agents", "behavior", *options)["agents"]
        assert chosen in agent["notes"][0] and "only in a VM" in agent["error"]
