"""How often real history gets findings. Prints each one, to be read."""
import argparse

from replay import PROJECTS, checkouts, describe, replay


def measure(name, repo, options):
    commits = quiet = incomplete = total = 0
    for commit, report in replay(repo, options.commits, options.agents):
        commits += 1
        quiet += all(finding["severity"] == "low" for finding in report["findings"])
        incomplete += report["status"] == "incomplete"
        total += len(report["findings"])
        for finding in report["findings"]:
            print(name, describe(commit, finding), flush=True)
        if report["status"] == "incomplete":
            print(name, commit[:10], "INCOMPLETE",
                  [skip for skip in report["skipped"] if skip["blocking"]],
                  [agent for agent in report["agents"] if agent["status"] != "ok"], flush=True)
    return f"| {name} | {commits} | {quiet} | {total} | {incomplete} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts")
    parser.add_argument("projects", nargs="*", default=PROJECTS)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--agents")
    options = parser.parse_args()
    rows = [measure(name, repo, options)
            for name, repo in checkouts(options.checkouts, options.projects)]
    print("\n| Project | Commits | With nothing of medium or above | Findings | Incomplete |")
    print("|---|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
