"""The behavior agent on real projects, with no settings. It installs their packages.

By default, each project's pinned commit is reviewed in a VM. With --history, the rules' findings on
the commits before it are counted; those tests run with no VM, on this machine's own toolchains.
"""
import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.paths import BULKHEAD, DEPS  # noqa: E402
from support.supervisor import as_report, run_behavior  # noqa: E402

PROJECTS = {
    "cors": "5317ebe", "itsdangerous": "672971d", "pflag": "5fdac2d", "chi": "735ae2b",
    "defu": "80c0146", "microblog": "a975ef6", "itoa": "1577ed9", "JSON-java": "1795e8c",
    "cleo": "544d081", "cachetools": "28d4506", "memoize-one": "deec8be", "morgan": "f183233",
    "logrus": "0b920ad", "walkdir": "3be5734", "commons-cli": "0f561e59",
    "JavaHamcrest": "3d58e993",
}
RULES = ["untested-change", "weak-test", "vacuous-test", "test-disabled", "test-regression"]
# A commit that changes none of these is not counted, since only a regression could be found in it.
SOURCES = ["*.py", "*.js", "*.mjs", "*.cjs", "*.ts", "*.go", "*.rs", "*.java"]
# What the package managers need to reach their registries.
PASSED_ON = ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "PIP_INDEX_URL", "GOPROXY",
             "npm_config_registry", "https_proxy", "no_proxy")


def review_in_vm(repo: Path, commit: str) -> str:
    done = subprocess.run(
        [BULKHEAD, "review", "--repo", repo, "--base", f"{commit}~", "--head", commit,
         "--agents", "behavior", "--allow-registries", "--format", "json"], stdout=subprocess.PIPE)
    report = json.loads(done.stdout)
    [agent] = report["agents"]
    return f"{report['status']} | {agent['stats'].get('tests', 0)} | {agent['ms'] // 1000} s"


def count_history(repo: Path, newest: str, count: int) -> str:
    commits = subprocess.check_output(
        ["git", "-C", repo, "rev-list", "--first-parent", f"-{count}", newest, "--", *SOURCES],
        text=True).split()
    env = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
    env |= {"PATH": os.environ["PATH"], "GOCACHE": str(DEPS.resolve() / "go-cache")}
    fired: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for commit in commits:
            records = run_behavior(repo, Path(folder), env, base=f"{commit}~", head=commit)
            report = as_report(records)
            fired.update({found["rule"].split("/")[1] for found in report["findings"]})
            fired["incomplete"] += report["status"] == "incomplete"
            fired["measured"] += any("changed_lines" in one.get("values", ()) for one in records)
            print(repo.name, commit[:10], report["status"],
                  *(note["text"] for note in report["notes"][1:]), flush=True)
            for one in report["findings"] + report["skipped"]:
                print("   ", one["path"], one.get("line"), one.get("message") or one["reason"])
    return " | ".join(map(str, [len(commits), *(
        fired[name] for name in ["measured", *RULES, "incomplete"])]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("projects", nargs="*", default=PROJECTS)
    parser.add_argument("--history", type=int, metavar="COMMITS")
    options = parser.parse_args()
    columns = (["Commits", "With changed logic", *RULES, "Incomplete"] if options.history
               else ["Status", "Tests", "Time"])
    rows = []
    for name in options.projects:
        repo = options.checkouts / name
        if not repo.is_dir():
            print(f"{name}: there is no clone at {repo}", file=sys.stderr)
        elif options.history:
            rows.append(f"| {name} | {count_history(repo, PROJECTS[name], options.history)} |")
        else:
            rows.append(f"| {name} | {review_in_vm(repo, PROJECTS[name])} |")
    print(f"\n| Project | {' | '.join(columns)} |", "|---" * (len(columns) + 1) + "|", *rows,
          sep="\n")


if __name__ == "__main__":
    main()
