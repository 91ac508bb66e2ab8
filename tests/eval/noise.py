"""How often real history gets findings. Prints each finding, to be read."""
import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

from replay import checkouts, describe, kept_review, mainline

Data = dict[str, Any]
PROJECTS = sorted({json.loads(line)["repo"] for line in
                   Path(__file__).with_name("real_bugs.jsonl").read_text().splitlines()})
COLUMNS = ("Commits", "With a comment", "Medium or above", "Low", "Incomplete", "No report")


def serious(report: Data) -> list[Data]:
    return [finding for finding in report["findings"] if finding["severity"] != "low"]


def has_something_to_read(report: Data) -> bool:
    return bool(serious(report)) or report["status"] == "incomplete"


def measure(name: str, repo: Path, options: argparse.Namespace) -> Counter[str]:
    counts: Counter[str] = Counter()
    for commit, parent in mainline(repo, options.commits, options.head):
        counts["Commits"] += 1
        try:
            report = kept_review(options.reports, repo, parent, commit, options.agents,
                                 lambda kept: options.again and has_something_to_read(kept))
        except RuntimeError as error:
            counts["No report"] += 1
            print(name, commit[:10], "NO REPORT", str(error).strip(), flush=True)
            continue
        commented = len(serious(report))
        counts["With a comment"] += commented > 0
        counts["Medium or above"] += commented
        counts["Low"] += len(report["findings"]) - commented
        for finding in report["findings"]:
            print(name, describe(commit, finding), flush=True)
        if report["status"] == "incomplete":
            counts["Incomplete"] += 1
            print(name, commit[:10], "INCOMPLETE",
                  [skip for skip in report["skipped"] if skip["blocking"]],
                  [agent for agent in report["agents"] if agent["status"] != "ok"], flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts")
    parser.add_argument("projects", nargs="*", default=PROJECTS)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--head", default="HEAD", help="the last of the commits")
    parser.add_argument("--agents")
    parser.add_argument("--reports", help="a folder of reports, which are reused")
    parser.add_argument("--again", action="store_true",
                        help="but for those that have a comment or are incomplete")
    options = parser.parse_args()
    rows = {name: measure(name, repo, options)
            for name, repo in checkouts(options.checkouts, options.projects)}
    rows["All"] = sum(rows.values(), Counter())
    print("\n| Project", *COLUMNS, sep=" | ", end=" |\n")
    print("|---" * (len(COLUMNS) + 1) + "|")
    for name, counts in rows.items():
        print(f"| {name}", *(counts[column] for column in COLUMNS), sep=" | ", end=" |\n")


if __name__ == "__main__":
    main()
