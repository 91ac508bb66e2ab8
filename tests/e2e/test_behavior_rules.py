"""The behavior agent on one small project of each ecosystem, with real test runners and no VM."""
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.cli import missing
from support.paths import DEPS, ROOT
from support.supervisor import as_report, run_behavior


def python_test(name, total, wanted, skip=False):
    return (f"{'@pytest.mark.skip' * skip}\ndef test_{name}():\n"
            f"    assert fee({total}) == {wanted}\n")


def node_test(name, total, wanted, skip=False):
    return f"\ntest{'.skip' * skip}('{name}', () => {{\n  equal(fee({total}), {wanted})\n}})\n"


def go_test(name, total, wanted, skip=False):
    return (f"\nfunc Test_{name}(t *testing.T) {{\n" + "\tt.Skip()\n" * skip
            + f"\tif got := fee({total}); got != {wanted} {{\n"
            f'\t\tt.Errorf("got %d", got)\n\t}}\n}}\n')


def rust_test(name, total, wanted, skip=False):
    return (f"\n#[test]\n{'#[ignore]' * skip}\nfn {name}() {{\n"
            f"    assert_eq!(shop::fee({total}), {wanted});\n}}\n")


def java_test(name, total, wanted):
    return (f"    @org.junit.Test public void {name}() {{\n"
            f"        org.junit.Assert.assertEquals({wanted}, Fee.fee({total}));\n    }}\n")


def ruby_test(name, total, wanted):
    return f"  def test_{name}\n    assert_equal {wanted}, fee({total})\n  end\n"


# In each, a function's body starts on line 2, and `branch` takes as many lines as it has.
PROJECTS = {
    "python": SimpleNamespace(
        tool="python3", files={"pytest.ini": ""}, code="fee.py", tests="test_fee.py",
        start="import pytest\nfrom fee import fee\n", test=python_test,
        function="def {}(total):\n{}", branch="    if {}:\n        return {}\n",
        end="    return {}\n\n\n"),
    "node": SimpleNamespace(
        tool="node", code="fee.js", tests="fee.test.js",
        files={"package.json": '{"type": "module", "scripts": {"test": "node --test", '
                               '"test-ci": "nyc npm test"}}'},
        start="import test from 'node:test'\nimport { equal } from 'node:assert'\n"
              "import { fee } from './fee.js'\n", test=node_test,
        function="export function {}(total) {{\n{}", branch="  if ({}) {{\n    return {}\n  }}\n",
        end="  return {}\n}}\n\n"),
    "go": SimpleNamespace(
        tool="go", files={"go.mod": "module example.test/shop\n\ngo 1.19\n"}, code="fee.go",
        tests="fee_test.go", start='package shop\n\nimport "testing"\n', test=go_test,
        prefix="package shop; ", function="func {}(total int) int {{\n{}",
        branch="\tif {} {{\n\t\treturn {}\n\t}}\n", end="\treturn {}\n}}\n\n"),
    "rust": SimpleNamespace(
        tool="cargo", files={"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n'
                                           'edition = "2021"\n[lib]\ndoctest = false\n'},
        code="src/lib.rs", tests="tests/fee.rs", start="", test=rust_test,
        function="pub fn {}(total: i32) -> i32 {{\n{}",
        branch="    if {} {{\n        return {};\n    }}\n", end="    return {};\n}}\n\n"),
    "java": SimpleNamespace(
        tool="mvn", files={"pom.xml": (ROOT / "tests/ecosystems/pom.xml").read_text()},
        code="src/main/java/Fee.java", tests="src/test/java/FeeTest.java", test=java_test,
        start="public class FeeTest {\n", prefix="class Fee { ", closing="}\n",
        function="static int {}(int total) {{\n{}", end="    return {};\n}}\n\n"),
    "ruby": SimpleNamespace(
        tool="ruby", files={"Gemfile": ""}, code="lib/fee.rb", tests="test/fee_test.rb",
        start="require 'minitest/autorun'\nrequire 'fee'\nclass FeeTest < Minitest::Test\n",
        test=ruby_test, prefix="class Object; ", closing="end\n", function="def {}(total)\n{}",
        end="  return {}\nend\n\n"),
}
PROJECTS["typescript"] = SimpleNamespace(**vars(PROJECTS["node"]) | dict(
    code="fee.ts", tests="fee.test.ts", function="export function {}(total: number): number {{\n{}",
    files={"package.json": '{"type": "module",'
                           ' "scripts": {"test": "tsc && node --test out/*.test.js"}}',
           "tsconfig.json": '{"compilerOptions": {"outDir": "out", "sourceMap": true,'
                            ' "module": "nodenext", "noCheck": true, "lib": ["es5"]}}'}))
MEASURED = ["python", "node", "typescript", "go"]
USUAL = [("small", 1, 5), ("medium", 50, 5)]


def write(project, branches=(), fee=5, tests=USUAL, other=0):
    def function(name, branches, last):
        body = "".join(project.branch.format(*one) for one in branches) + project.end.format(last)
        return project.function.format(name, body)

    code = function("other", (), other) + function("fee", branches, fee)
    suite, closing = "".join(project.test(*one) for one in tests), getattr(project, "closing", "")
    return {**project.files, project.code: getattr(project, "prefix", "") + code + closing,
            project.tests: project.start + suite + closing}


@pytest.fixture
def run(repo, tmp_path):
    def run(name, base, head, message="Fix the fee", **behavior):
        project = PROJECTS[name]
        path = f"/usr/bin:{os.environ['PATH']}:{DEPS.resolve()}/c8/node_modules/.bin"
        if not shutil.which(project.tool, path=path):
            missing(project.tool)
        repo.change(write(project, **base), {})
        files = write(project, **head)
        repo.commit(files, message)
        report = as_report(run_behavior(repo.path, tmp_path / "guest", {
            "PATH": path, "GOCACHE": str(DEPS.resolve() / "go-cache"), "GOPROXY": "off",
            "npm_config_offline": "true", "CARGO_NET_OFFLINE": "true",
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        }, behavior, registries={"maven": (DEPS.resolve() / "maven/repository").as_uri()}))
        assert not report["skipped"], report
        found = report["findings"]
        return SimpleNamespace(
            findings=found, notes=" ".join(one["text"] for one in report["notes"]),
            places=[(one["rule"].removeprefix("behavior/"),
                     files[one["path"]].splitlines()[one["line"] - 1].strip()) for one in found])

    return run


def assert_places(result, *wanted):
    assert [rule for rule, _ in result.places] == [rule for rule, _ in wanted], result
    assert all(text in line for (_, text), (_, line) in zip(wanted, result.places)), result


@pytest.mark.parametrize("name", PROJECTS)
def test_one_broken_line_among_other_edits_is_one_finding_with_the_assertion(run, name):
    tests = [("a", 1, 5), ("b", 2, 5), ("c", 3, 5)]
    result = run(name, dict(tests=tests), dict(tests=tests, other=1, fee=77))
    assert_places(result, ("test-regression", "return 77"))
    [finding] = result.findings
    assert "2 more fail with it. Undoing this edit mends that" in finding["message"]
    assert sum("77" in step["note"] for step in finding["evidence"]) == 3


@pytest.mark.parametrize("name", MEASURED)
def test_a_well_tested_change_is_clean_and_says_what_ran(run, name):
    result = run(name, {}, dict(branches=[("total >= 100", 0)], tests=[*USUAL, ("free", 100, 0)]))
    assert_places(result)
    assert "3 tests ran" in result.notes and "2 of 2 changed lines" in result.notes
    assert "noticed 1 of 1" in result.notes


@pytest.mark.parametrize("name", MEASURED)
def test_a_fix_whose_test_misses_it_is_untested_vacuous_and_weak(run, name):
    result = run(name, {}, dict(branches=[("total >= 100", 0), ("total == 7", 1)],
                                tests=[*USUAL, ("free", 99, 5)]))
    assert_places(result, ("untested-change", "return 0"), ("vacuous-test", "free"),
                  ("weak-test", "total >= 100"))
    assert "1 more" in result.findings[0]["message"] and "2 of 4" in result.notes
    assert "total > 100" in result.findings[2]["message"]


@pytest.mark.parametrize("name", MEASURED)
def test_a_test_that_is_skipped_or_removed_is_reported_only_if_it_fails(run, name):
    base = [("kept", 1, 5), ("skipped", 100, 5), ("same", 2, 5), ("removed", 200, 5),
            ("other", 3, 5), ("spare", 4, 5), ("more", 6, 5), ("updated", 300, 5)]
    head = [base[0], (*base[1], True), base[2], base[4], base[6], ("updated", 300, 0)]
    result = run(name, dict(tests=base), dict(branches=[("total >= 100", 0)], tests=head),
                 mutation_seconds=0)
    assert [one["message"].split("`")[0] + one["message"].split("`")[1][-7:]
            for one in result.findings] == [
        "The change skips skipped", "The change removes removed"]
    assert "kip" in result.places[0][1]


def test_new_tests_beside_a_refactoring_are_not_vacuous(run):
    result = run("python", {}, dict(fee="int(5)", tests=[*USUAL, ("large", 99, 5)]),
                 message="Refactor the fee")
    assert_places(result)


def test_a_minimum_is_not_mutated_into_itself(run):
    result = run("python", {}, dict(branches=[("total < 0", 0)], tests=[*USUAL, ("owed", -1, 0)]))
    assert_places(result)


def test_a_change_that_drops_a_lock_file_is_set_up_without_it(repo, tmp_path):
    lock = '{"lockfileVersion": 3, "packages": {"": {}}}'
    repo.change({**write(PROJECTS["node"]), "package-lock.json": lock}, {"package-lock.json": None})
    env = {"PATH": os.environ["PATH"], "npm_config_offline": "true"}
    assert as_report(run_behavior(repo.path, tmp_path / "guest", env))["status"] == "clean"


def test_python_is_measured_in_subprocesses_and_in_files_that_nothing_loads(repo, tmp_path):
    tests = ("import os, subprocess, sys\ndef test_tool():\n"
             "    assert 'NO_COLOR' not in os.environ\n"
             "    subprocess.run([sys.executable, os.path.abspath('a [1].py')], cwd='/')\n")
    code = "def f():\n    return int({})\n"
    repo.change({"pytest.ini": "", "test_tool.py": tests, "a [1].py": "", "b.py": code.format(1)},
                {"a [1].py": code.format(2) + "f()\n", "b.py": code.format(2)})
    report = as_report(run_behavior(repo.path, tmp_path / "guest", {"PATH": "/usr/bin"}))
    assert [(one["rule"], one["path"]) for one in report["findings"]] == [
        ("behavior/untested-change", "b.py")], report


@pytest.mark.parametrize("base, head, status", [
    ("1", {"Gemfile": "gem 'rack'", "needs": ""}, "incomplete"),
    ("", {"note": ""}, "incomplete"),
    ("1", {"needs": ""}, "findings"),
])
def test_a_failure_that_may_be_for_want_of_gems_says_so(repo, tmp_path, base, head, status):
    (tmp_path / "rspec").write_text("#!/bin/sh\n[ -s needs ] && echo '1 example, 0 failures'\n")
    (tmp_path / "rspec").chmod(0o755)
    repo.change({"Gemfile": "", "spec/a_spec.rb": "", "needs": base}, head)
    env = {"PATH": f"{tmp_path}:/usr/bin"}
    report = as_report(run_behavior(repo.path, tmp_path / "guest", env))
    assert report["status"] == status
    assert ("does not install gems" in str(report["skipped"])) == (status == "incomplete")


def test_options_for_coverage_reach_a_runner_that_another_script_starts(repo, tmp_path):
    jest = ('for option; do case $option in --coverageDirectory=*)\n'
            '  printf "SF:a.js\\nDA:2,0\\n" > "${option#*=}/lcov.info"; esac; done\n')
    code = "function f() {{\n  return g({})\n}}\n"
    repo.change({"package.json": '{"scripts": {"test": "true && npm run unit", "unit": "sh jest"}}',
                 "jest": jest, "a.js": code.format(1)}, {"a.js": code.format(2)})
    env = {"PATH": os.environ["PATH"], "npm_config_offline": "true"}
    [finding] = as_report(run_behavior(repo.path, tmp_path / "guest", env))["findings"]
    assert finding["rule"] == "behavior/untested-change"


def test_the_confirming_run_gets_a_fresh_temporary_folder(repo, tmp_path):
    repo.change({"run": ""}, {"run": 'mkdir "$TMPDIR/seen" 2>/dev/null && exit 1; true'})
    report = as_report(run_behavior(repo.path, tmp_path / "guest", {"PATH": "/usr/bin"},
                                    {"test": "sh run"}))
    assert [one["rule"] for one in report["findings"]] == ["behavior/test-regression"]
