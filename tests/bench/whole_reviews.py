"""Whole reviews with the default agents, against the fastest peers and against the release."""
import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from generated import commit, module, path_of
from measure import NATIVE, Reviewer, heading, measure, show
from replay import checkouts, git, mainline
from support.repo import Repo

TYPESCRIPT = {"vitejs/vite": ".ts", "honojs/hono": ".ts", "trpc/trpc": ".ts"}
PYTHON = {"pallets/flask": ".py", "paperless-ngx/paperless-ngx": ".py"}
LARGE = {"rails/rails": ".rb", "spring-projects/spring-framework": ".java",
         "prometheus/prometheus": ".go", "redis/redis": ".c"}
AGENTS = ("security", "bloat", "architecture", "correctness")
# Where a pack's header says that its two indexes are; see base/pack/format.h.
INDEX_PLACE = slice(320, 352)


@dataclass
class Change:
    head: str
    base: str
    files: list[str]  # in the project's language


Peers = Callable[[Path, Change], float]


def histories(options: argparse.Namespace,
              projects: dict[str, str]) -> Iterator[tuple[str, Path, list[Change]]]:
    """Each chosen project's latest mainline commits that change its source, oldest first."""
    chosen = [name for name in projects
              if not options.projects or name.split("/")[1] in options.projects.split()]
    for name, repo in checkouts(options.checkouts, chosen):
        changes: list[Change] = []
        for head, base in mainline(repo, 300):
            paths = git(repo, "diff", "--name-only", "--no-renames", "--diff-filter=d", base, head)
            if files := [path for path in paths.splitlines() if path.endswith(projects[name])]:
                changes.insert(0, Change(head, base, files))
            if len(changes) == options.commits:
                break
        yield name, repo, changes


def warm_review(reviewer: Reviewer, repo: Path, change: Change, flags: tuple[str, ...]) -> float:
    """With the target's pack cached and indexed, as on a second push."""
    reviewer.warm(repo, change.base)
    cost = reviewer.review(repo, change.head, change.base, *flags)
    if json.loads(cost.output)["status"] == "incomplete":
        print(f"  (the review of {change.head[:10]} by {reviewer.program} is incomplete)")
    return cost.seconds


def fallow_and_oxlint(tree: Path, change: Change) -> float:
    audit = measure(["fallow", "audit", "--base", change.base, "--format", "json"],
                    cwd=tree, accept=(0, 1))
    assert json.loads(audit.output)["changed_files_count"], "fallow saw no change"
    # A project's own settings may name plugins that are not installed.
    (tree.parent / "oxlint.json").write_text("{}")
    lint = measure(["oxlint", "--config", tree.parent / "oxlint.json", "--no-ignore",
                    "--format", "json", *change.files], cwd=tree, accept=(0, 1))
    assert json.loads(lint.output)["number_of_files"], "oxlint read nothing"
    return audit.seconds + lint.seconds


def ruff_and_jscpd(tree: Path, change: Change) -> float:
    lint = measure(["ruff", "check", "--isolated", "--exit-zero", *change.files], cwd=tree)
    copies = measure(["jscpd", "--silent", "--format", "python", "."], cwd=tree)
    assert " in 0 " not in copies.output, f"jscpd read nothing: {copies.output}"
    return lint.seconds + copies.seconds


def against_peers(options: argparse.Namespace, projects: dict[str, str], peers: Peers,
                  flags: tuple[str, ...]) -> None:
    reviewer = Reviewer(options.folder)
    if not flags:
        reviewer.make_template()
    for name, repo, changes in histories(options, projects):
        tree = options.folder / name / "tree"
        git(repo, "clone", "-q", "--shared", "--no-checkout", ".", tree)
        ours, theirs = [], []
        for change in changes:
            # A partial clone lacks its largest files, and says so.
            subprocess.run(["git", "-C", tree, "checkout", "-qf", change.head], capture_output=True)
            assert git(tree, "rev-parse", "HEAD").strip() == change.head
            if not theirs:
                peers(tree, change)  # they keep caches too
            theirs.append(peers(tree, change))
            ours.append(warm_review(reviewer, repo, change, flags))
        ratios = [peer / own for own, peer in zip(ours, theirs)]
        show(f"{name}, {len(changes)} commits: {statistics.median(ours):.2f} s against"
             f" {statistics.median(theirs):.2f} s",
             f"{statistics.median(ratios):.2f} times as fast, {min(ratios):.2f} at worst")


def row_vms(options: argparse.Namespace) -> None:
    heading("In VMs, against fallow and oxlint (target: twice as fast, and half at worst)")
    against_peers(options, TYPESCRIPT, fallow_and_oxlint, ())


def row_native(options: argparse.Namespace) -> None:
    heading("Natively, against fallow and oxlint (target: 10 times as fast)")
    against_peers(options, TYPESCRIPT, fallow_and_oxlint, NATIVE)


def row_python(options: argparse.Namespace) -> None:
    heading("Natively, against ruff and jscpd (target: twice as fast)")
    against_peers(options, PYTHON, ruff_and_jscpd, NATIVE)


def row_large(options: argparse.Namespace) -> None:
    heading("The slowest review of a large project in VMs, against the release's (target: 0.25)")
    reviewers = Reviewer(options.folder), Reviewer(options.folder / "release", options.release)
    for reviewer in reviewers:
        reviewer.make_template()
    for name, repo, changes in histories(options, LARGE):
        ours, theirs = zip(*([warm_review(reviewer, repo, change, ()) for reviewer in reviewers]
                             for change in changes))
        show(f"{name}, {len(changes)} commits: {max(ours):.1f} s against {max(theirs):.1f} s",
             f"{max(ours) / max(theirs):.2f} times as long,"
             f" {statistics.median(ours) / statistics.median(theirs):.2f} at the median")


def row_tenfold(options: argparse.Namespace) -> None:
    heading("The same change among 2,000 files, then among 20,000 (target: 1.5 times as long)")
    reviewer, repos = Reviewer(options.folder), []
    reviewer.make_template()
    for files in (2_000, 20_000):
        repos.append(Repo(options.folder / str(files)))
        commit(repos[-1], "main", {path_of(n): module(n, 4) for n in range(files)})
        commit(repos[-1], "change", {path_of(n): module(n, 5) for n in (900, 1400, 1900)}, "main")
    for title, flags in (("natively", NATIVE), ("in VMs", ())):
        small, large = (warm_review(reviewer, repo.path, Change("change", "main", []), flags)
                        for repo in repos)
        show(f"{title}: {small:.2f} s, then {large:.2f} s", f"{large / small:.2f} times as long")


def row_index(options: argparse.Namespace) -> None:
    heading("The agents natively, with the indexes and without (the reports must be equal)")
    reviewer = Reviewer(options.folder)
    for name, repo, changes in histories(options, TYPESCRIPT | PYTHON | LARGE):
        seconds = [0.0, 0.0]
        for change in changes:
            reviewer.warm(repo, change.base)
            packs = json.loads(reviewer.packs(repo, change.head, change.base).output)
            bare = Path(shutil.copytree(packs["dir"], options.folder / "bare", dirs_exist_ok=True))
            for part in ("pack", "delta"):
                with (bare / part).open("r+b") as pack:
                    pack.seek(INDEX_PLACE.start)
                    pack.write(bytes(INDEX_PLACE.stop - INDEX_PLACE.start))
            for agent in AGENTS:
                costs = [reviewer.agent_on(agent, packs | {"dir": folder})
                         for folder in (packs["dir"], bare)]
                indexed, plain = ([line for line in cost.output.splitlines()
                                   if json.loads(line)["type"] != "stats"] for cost in costs)
                assert indexed == plain, f"{agent} reports differently on {change.head}"
                seconds = [total + cost.seconds for total, cost in zip(seconds, costs)]
        show(f"{name}, {len(changes)} commits: {seconds[0]:.1f} s against {seconds[1]:.1f} s",
             f"{seconds[0] / seconds[1]:.2f} times as long")


ROWS = {
    "vms": (row_vms, ["fallow", "oxlint"]),
    "native": (row_native, ["fallow", "oxlint"]),
    "python": (row_python, ["ruff", "jscpd"]),
    "large": (row_large, []),
    "tenfold": (row_tenfold, []),
    "index": (row_index, []),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkouts", default="")
    parser.add_argument("--release", type=Path, required=True, help="the released program")
    parser.add_argument("--projects", default="", help='such as "vite redis"')
    parser.add_argument("--commits", type=int, default=15)
    parser.add_argument("rows", nargs="*", metavar="|".join(ROWS))
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row named {unknown.pop()}")
    for key in options.rows or ROWS:
        row, tools = ROWS[key]
        lacks = ["CHECKOUTS"] * (not options.checkouts and key != "tenfold")
        lacks += [f"{tool} on PATH" for tool in tools if not shutil.which(tool)]
        if lacks:
            print(f"NOT MEASURED: {key} needs {', '.join(lacks)}; see docs/performance.md",
                  file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
            options.folder = Path(folder)
            row(options)


if __name__ == "__main__":
    main()
