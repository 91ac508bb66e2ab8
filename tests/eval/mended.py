"""The share of bloat and architecture findings that a project mended within its next commits.

A run of commits is reviewed as one change. A finding is mended if a review from the same base
to a later commit is free of it. One whose file is gone by then is not counted.
"""
import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from noise import PROJECTS, Data
from replay import checkouts, describe, git, kept_review

AGENTS = "bloat,architecture"
OTHERS = ("Kareadita/Kavita", "linkwarden/linkwarden", "mealie-recipes/mealie",
          "louislam/uptime-kuma", "dgtlmoon/changedetection.io", "pyload/pyload",
          "sissbruecker/linkding", "babybuddy/babybuddy")


def stands(finding: Data, later: Data) -> bool:
    """The later finding may be a group, with this one among its evidence."""
    subject = re.search("`[^`]+`", finding["message"])
    return (later["rule"] == finding["rule"]
            and finding["path"] in (place["path"] for place in [later, *later["evidence"]])
            and (not subject or subject[0] in json.dumps(later, ensure_ascii=False)))


def outcomes(repo: Path, options: argparse.Namespace) -> Iterator[tuple[str, Data, bool]]:
    history = git(repo, "rev-list", "--first-parent", "HEAD").split()
    newest = range(options.following, len(history) - options.span, options.span)
    for at in newest[:options.runs]:
        base, head, later = (history[at + step] for step in (options.span, 0, -options.following))
        findings = kept_review(options.reports, repo, base, head, AGENTS)["findings"]
        if not findings:
            continue
        report = kept_review(options.reports, repo, base, later, AGENTS)
        if any(agent["status"] != "ok" for agent in report["agents"]):
            continue
        files = set(git(repo, "ls-tree", "-rz", "--name-only", later).split("\0"))
        for finding in findings:
            if finding["path"] in files:
                yield head, finding, not any(stands(finding, it) for it in report["findings"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts")
    parser.add_argument("projects", nargs="*", default=[*PROJECTS, *OTHERS])
    parser.add_argument("--runs", type=int, default=6, help="of commits, in each project")
    parser.add_argument("--span", type=int, default=25, help="commits in a run")
    parser.add_argument("--following", type=int, default=200)
    parser.add_argument("--reports", help="a folder of reports, which are reused")
    options = parser.parse_args()
    tally: Counter[Any] = Counter()
    for name, repo in checkouts(options.checkouts, options.projects):
        try:
            for commit, finding, mended in outcomes(repo, options):
                tally[finding["rule"], finding["severity"], mended] += 1
                print(name, "MENDED" if mended else "STANDS", describe(commit, finding), flush=True)
        except RuntimeError as error:
            print(name, "NO REPORT", str(error).strip(), flush=True)
    print("\n| Rule | Severity | Findings | Mended |\n|---|---|---|---|")
    for rule, severity in sorted({key[:2] for key in tally}):
        mended = tally[rule, severity, True]
        print(f"| {rule} | {severity} | {mended + tally[rule, severity, False]} | {mended} |")


if __name__ == "__main__":
    main()
