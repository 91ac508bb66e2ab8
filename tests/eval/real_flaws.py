"""Plays public fixes of flaws backwards, as pull requests. See docs/accuracy-security.md."""
import argparse
import tempfile
from collections import Counter
from pathlib import Path

from model import Data, read_cases, with_clones
from replay import git, review, scratch_clone


def is_found(case: Data, clone: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        scratch = scratch_clone(clone, folder)
        undone = git(scratch, "-c", "user.name=eval", "-c", "user.email=eval@example.org",
                     "commit-tree", case["fix"] + "~1^{tree}", "-p", case["fix"], "-m", "Undo")
        report = review(scratch, case["fix"], undone.strip(), "security")
    return any(finding["severity"] != "low" and finding.get("cwe") in case["cwes"]
               and any(place["path"] in case["paths"] for place in [finding, *finding["evidence"]])
               for finding in report["findings"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--kind", help="only flaws of this kind, such as sql")
    options = parser.parse_args()
    cases = [case for case in read_cases("real_flaws.jsonl")
             if options.kind in (None, case["kind"])]
    tried: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for case, clone in with_clones(cases, options.checkouts):
        tried[case["kind"]] += 1
        if is_found(case, clone):
            found[case["kind"]] += 1
        else:
            print("MISSED", case["id"], case["language"], case["kind"], flush=True)
    print("\n| Kind | Found |\n|---|---|")
    for kind, count in tried.most_common():
        print(f"| {kind} | {found[kind]} of {count} |")
    print(f"| **All** | **{found.total()} of {tried.total()}** |")


if __name__ == "__main__":
    main()
