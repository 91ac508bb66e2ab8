"""How CPU time and peak memory grow with a tenfold input. Fails if either misses its target."""
import argparse
import json
import resource
import sys
import tempfile
from pathlib import Path

import inputs
from generated import commit
from measure import NATIVE, Reviewer, heading, show
from support.repo import Repo

AGENTS = ("security", "correctness", "bloat", "architecture")
TARGET = 12
TRIES = 3  # of a miss, since noise only ever adds time
# The larger size of each input.
SIZES = {"repository": 20_000, "files": 1_000, "functions": 20_000, "members": 20_000,
         "edits": 3_000, "removals": 1_000, "statements": 5_000, "variables": 5_000,
         "callers": 3_000, "imports": 3_000, "routes": 1_000, "findings": 2_000, "bundle": 3_800}
ONE_LANGUAGE = {"repository": "python", "files": "python", "bundle": "typescript"}


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Change:
    def __init__(self, folder, base, head):
        self.repo, self.reviewer = Repo(folder / "repo"), Reviewer(folder)
        commit(self.repo, "main", {"README.md": "A shop.\n", **base})
        commit(self.repo, "change", head, "main")
        self.reviewer.warm(self.repo.path, "main")
        self.packs = json.loads(self.reviewer.packs(self.repo.path, "change", "main").output)

    def cost(self, part):
        """In CPU time, which a busy machine changes least."""
        start = cpu_seconds()
        if part in AGENTS:
            cost = self.reviewer.agent_on(part, self.packs)
        elif part == "packing":
            with tempfile.TemporaryDirectory(dir=self.repo.path.parent) as cache:
                cost = Reviewer(cache).packs(self.repo.path, "change", "main")
        else:
            cost = self.reviewer.review(self.repo.path, "change", "main", *NATIVE)
        cost.seconds = cpu_seconds() - start
        return cost


def meets_target(part, changes):
    runs = []
    for _ in range(TRIES):
        runs.append([change.cost(part) for change in changes])
        small, large = (min(costs, key=lambda cost: cost.seconds) for costs in zip(*runs))
        time, memory = large.seconds / small.seconds, large.mib / small.mib
        if not TARGET < time < 2 * TARGET:
            break
    met = max(time, memory) <= TARGET
    show(f"{part}: {small} to {large}",
         f"time {time:4.1f}, memory {memory:4.1f} times{'' if met else '  MISSED'}")
    return met


def count_misses(row, language, size, parts):
    make = getattr(inputs, row)
    heading(f"{row}, {language}: {make.__doc__}; n = {size // 10:,}, then {size:,}")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        changes = [Change(Path(folder) / str(n), *make(inputs.LANGUAGES[language], n))
                   for n in (size // 10, size)]
        return sum(not meets_target(part, changes) for part in parts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(SIZES)}")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--language", action="append", choices=inputs.LANGUAGES)
    parser.add_argument("--part", action="append", choices=(*AGENTS, "packing", "review"))
    options = parser.parse_args()
    if unknown := set(options.rows) - set(SIZES):
        parser.error(f"there is no row named {min(unknown)}")
    misses = 0
    for row in options.rows or SIZES:
        size = max(round(SIZES[row] * options.scale / 100), 1) * 100
        parts = options.part or (*AGENTS, "packing", *["review"] * (row == "findings"))
        languages = options.language or inputs.LANGUAGES
        for language in [ONE_LANGUAGE[row]] if row in ONE_LANGUAGE else languages:
            misses += count_misses(row, language, size, parts)
    print(f"{misses} missed the target of {TARGET} times.")
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main())
