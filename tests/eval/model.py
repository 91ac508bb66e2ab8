"""Runs the configured model on commits that brought in real bugs, and on others. See docs/model.md.

This spends the model's tokens, within its `day_tokens`.
"""
import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from replay import BULKHEAD, describe

Data = dict[str, Any]
HERE = Path(__file__).parent
NEAR_LINES = 2


def read_cases(name: str) -> list[Data]:
    return [json.loads(line) for line in (HERE / name).read_text().splitlines()]


def with_clones(cases: list[Data], checkouts: Path) -> Iterator[tuple[Data, Path]]:
    """A clone of OWNER/NAME is the folder NAME, OWNER+NAME or OWNER+NAME/repo."""
    absent = set()
    for case in cases:
        joined = checkouts / case["repo"].replace("/", "+")
        places = [joined / "repo", joined, checkouts / case["repo"].split("/")[1]]
        clone = next((place for place in places if place.is_dir()), None)
        if clone:
            yield case, clone
        elif case["repo"] not in absent:
            absent.add(case["repo"])
            print(f"NOT MEASURED: git clone https://github.com/{case['repo']} {joined}",
                  file=sys.stderr)


def review(clone: Path, commit: str, config: Path, agents: str) -> Data:
    done = subprocess.run([BULKHEAD, "review", "--repo", clone, "--base", f"{commit}~1", "--head",
                           commit, "--config", config, "--agents", agents, "--format", "json"],
                          capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        sys.exit(f"reviewing {commit} of {clone}: {done.stderr}")
    report: Data = json.loads(done.stdout)
    return report


class Tally:
    def __init__(self, options: argparse.Namespace):
        self.options = options
        self.outcomes: list[Data] = []
        self.reviews = self.unread = 0

    def findings(self, clone: Path, commit: str) -> list[Data]:
        """The model's own, which would be comments."""
        report = review(clone, commit, self.options.config, self.options.agents)
        outcomes = [agent["model"] for agent in report["agents"] if "model" in agent]
        if not outcomes:
            sys.exit(f"no model was asked: check `model` in {self.options.config}")
        for outcome in outcomes:
            if outcome.get("unread"):
                print(commit[:10], "NOT FULLY READ", outcome["missed"], flush=True)
        self.outcomes += outcomes
        self.reviews += 1
        self.unread += any(outcome.get("unread") for outcome in outcomes)
        return [finding for finding in report["findings"]
                if finding["origin"] == "model" and finding["severity"] != "low"]

    def cost(self) -> str:
        tokens, cached, money = (sum(one.get(key, 0) for one in self.outcomes) / self.reviews
                                 for key in ("tokens", "cached_tokens", "cost"))
        currency = self.outcomes[0].get("currency")
        return f"{tokens:.0f} tokens, {cached:.0f} cached, " + (
            f"{money:.4f} {currency}" if currency else "no prices set")


def finds(finding: Data, case: Data) -> bool:
    first, last = case["lines"]
    return bool(finding["path"] == case["path"]
                and first - NEAR_LINES <= finding["line"] <= last + NEAR_LINES)


def spread(cases: list[tuple[Data, Path]], count: int) -> list[tuple[Data, Path]]:
    count = min(count, len(cases))
    return [cases[n * len(cases) // count] for n in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("config", type=Path, help="settings that have a `model`")
    parser.add_argument("--agents", default="correctness")
    parser.add_argument("--cases", type=int, default=sys.maxsize, help="how many of each kind")
    options = parser.parse_args()
    bugs, clean = (spread(list(with_clones(read_cases(name), options.checkouts)), options.cases)
                   for name in ("real_bugs.jsonl", "clean_commits.jsonl"))
    if not bugs or not clean:
        sys.exit(f"{options.checkouts} has none of the clones")

    tally, found, comments = Tally(options), 0, []
    for case, clone in bugs:
        hits = [f for f in tally.findings(clone, case["introduced"]) if finds(f, case)]
        found += bool(hits)
        print("FOUND" if hits else "MISSED", case["id"], case["note"],
              *(f"\n  the model: {hit['message']}" for hit in hits), flush=True)
    for case, clone in clean:
        findings = tally.findings(clone, case["commit"])
        comments.append(len(findings))
        for finding in findings:
            print("COMMENT", case["repo"], describe(case["commit"], finding), flush=True)
    print(f"\nRecall: {found} of {len(bugs)} bugs ({100 * found / len(bugs):.0f}%)\n"
          f"Clean commits: {sum(comments)} comments on {sum(map(bool, comments))} of {len(clean)}\n"
          f"Not fully read: {tally.unread} of {tally.reviews} commits\n"
          f"Cost of a review: {tally.cost()}")


if __name__ == "__main__":
    main()
