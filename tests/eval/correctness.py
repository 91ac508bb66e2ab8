"""The correctness agent on real history: the known bugs that it finds, and all that it says about
each project's last commits, which is printed to be read."""
import argparse
import sys
from collections import Counter
from pathlib import Path

from model import NEAR_LINES, Data, read_cases, with_clones
from replay import describe, git, review

RULES = ("correctness/", "architecture/stale-caller", "architecture/missing-import")


def finds(case: Data, clone: Path) -> bool:
    first, last = case["lines"]
    commit = case["introduced"]
    report = review(clone, f"{commit}~1", commit, "correctness,architecture")
    return any(finding["severity"] != "low" and finding["rule"].startswith(RULES)
               and finding["path"] == case["path"]
               and first - NEAR_LINES <= finding["line"] <= last + NEAR_LINES
               for finding in report["findings"])


def measure_recall(cases: list[tuple[Data, Path]]) -> None:
    found: Counter[str] = Counter()
    for case, clone in cases:
        if finds(case, clone):
            found[case["class"]] += 1
        else:
            print("missed", case["id"], case["class"], case["path"], flush=True)
    print("\n| Kind | Bugs | Found |\n|---|---|---|")
    for kind, count in sorted(Counter(case["class"] for case, _ in cases).items()):
        print(f"| {kind} | {count} | {found[kind]} |")
    print(f"| All | {len(cases)} | {found.total()} |\n")


def list_findings(projects: dict[str, Path], commits: int) -> None:
    counts: Counter[str] = Counter()
    for name, clone in projects.items():
        for commit in git(clone, "rev-list", "--first-parent", f"-{commits}", "HEAD").split():
            try:
                report = review(clone, f"{commit}~1", commit, "correctness")
            except RuntimeError as error:
                print("NOT MEASURED:", error, file=sys.stderr)
                continue
            counts["commits"] += 1
            counts["incomplete"] += report["status"] == "incomplete"
            for finding in report["findings"]:
                counts[finding["severity"]] += 1
                print(name, describe(commit, finding), flush=True)
    print(dict(counts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--bugs", default="real_bugs.jsonl", help="a list beside this script")
    parser.add_argument("--only", choices=("recall", "precision"))
    parser.add_argument("--commits", type=int, default=100)
    options = parser.parse_args()
    cases = list(with_clones(read_cases(options.bugs), options.checkouts))
    if options.only != "precision":
        measure_recall(cases)
    if options.only != "recall":
        list_findings({case["repo"]: clone for case, clone in cases}, options.commits)


if __name__ == "__main__":
    main()
