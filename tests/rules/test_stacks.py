"""All four agents on small applications, as written and then mended."""
import pytest

from support.cli import review
from support.marked import cases, side, sides


def commented(report):
    assert (report["status"] != "incomplete", report["skipped"]) == (True, [])
    return sorted((f["rule"].split("/")[1], f["path"], f["line"])
                  for f in report["findings"]
                  if f["severity"] != "low" or f["rule"] == "bloat/dead-code")


@pytest.mark.parametrize("case", cases("stacks"))
def test_change(repo, case):
    base, head, expected = sides(case)
    assert commented(review(repo.change(base, head))) == expected
    if "\n~" in case:
        repo.commit(side(case, "~")[0])
        assert commented(review(repo)) == []


def test_both_languages_in_real_vms(repo):
    chosen = (": razor", ": webflux", ": correctness", ": bloat")
    base, head, expected = sides("".join(case.values[0] for case in cases("stacks")
                                         if case.id.endswith(chosen)))
    assert commented(review(repo.change(base, head), vm=True)) == expected


BROKEN = """import org.springframework.web.bind.annotation.*
@RestController
class Tools {
    @GetMapping("/a")
    fun a(@RequestParam q: String) {
        val x = when (q) { is ! => @@ }
        Runtime.getRuntime().exec(q)
    }
    @GetMapping("/b")
    fun b(@RequestParam q: String, new !! syntax<) {
        Runtime.getRuntime().exec(q)
    }
    @GetMapping("/c")
    fun c(@RequestParam q: String) {
        val [a, b] = q.split(",")
        Runtime.getRuntime().exec(a)
    }
}
"""


@pytest.mark.parametrize("agent", ["security", "correctness"])
def test_changed_lines_that_an_error_swallows_never_pass(repo, agent):
    repo.change({"README.md": "# Tools\n"}, {"Tools.kt": BROKEN})
    report = review(repo, "--agents", agent)
    assert (report["status"], report["skipped"]) == ("incomplete", [
        {"path": "Tools.kt", "reason": "lines 1 to 18 do not parse as kotlin", "blocking": True}])


def test_a_file_with_a_local_error_is_listed_as_not_checked_for_bugs(repo):
    sound = "".join(f"fun f{i}() = {i}\n" for i in range(20))
    repo.change({"A.kt": sound + "val odd = @version@\n"},
                {"A.kt": "fun first() = 0\n" + sound + "val odd = @version@\n"})
    skipped, = review(repo)["skipped"]
    assert (skipped["reason"], skipped["blocking"]) == (
        "not checked for bugs, since a part from line 22 does not parse as kotlin", False)
