"""Base and head together, once warm, against two plain runs of the same tests in the same VM.

A plain run is a review whose base has run before and whose change needs no coverage, so the tests
run once. Times are the VMMs' processor time, which other load disturbs least.
"""
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.paths import BULKHEAD
from support.repo import Repo

ROUNDS = int(os.environ.get("ROUNDS", 3))
CODE = "def steps(n):\n    return 0 if n < 2 else 1 + steps(3 * n + 1 if n % 2 else n // 2)\n"
FILES = {
    ".bulkhead.yml": "behavior: {mutation_seconds: 0}\n",
    "requirements.txt": "pytest\n",
    "steps.py": CODE,
    "test_steps.py": "import pytest\nfrom steps import steps\n"
                     "@pytest.mark.parametrize('n', range(1, 200))\n"
                     "def test_doubling(n):\n    assert steps(2 * n) == steps(n) + 1\n",
}


def descendants(pid):
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in listing.read_text().split():
            yield child
            yield from descendants(child)


def review_seconds(repo, changed_lines=None):
    """A VMM's time reaches no parent, so it is read while it runs."""
    ticks = {}
    with subprocess.Popen([BULKHEAD, "review", "--repo", repo.path, "--agents", "behavior",
                           "--allow-registries", "--format", "json"],
                          stdout=subprocess.PIPE) as review:
        while review.poll() is None:
            time.sleep(0.1)
            try:
                for pid in descendants(review.pid):
                    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
                    ticks[pid] = int(fields[11]) + int(fields[12])
            except OSError:
                continue
        report = json.load(review.stdout)
    stats = report["agents"][0]["stats"]
    if (report["status"], stats.get("changed_lines_run")) != ("clean", changed_lines):
        sys.exit(f"the review is not clean, or its coverage is not as expected: {report}")
    return sum(ticks.values()) / os.sysconf("SC_CLK_TCK")


def main():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as temporary:
        repo = Repo(Path(temporary) / "repo").change(FILES, {"note": ""})
        print(f"cold: {review_seconds(repo):.1f} s", flush=True)
        all_both = all_plain = 0
        for n in range(ROUNDS):
            repo.git("checkout", "-q", "main")
            repo.commit({"news": str(n)})
            repo.git("checkout", "-qb", f"logic-{n}")
            repo.commit({"steps.py": CODE.replace("n < 2", "n <= 1")})
            both = review_seconds(repo, changed_lines=1)
            repo.git("checkout", "-qb", f"note-{n}", "main")
            repo.commit({"note": str(n)})
            plain = review_seconds(repo)
            print(f"base and head: {both:.1f} s; one plain run: {plain:.1f} s; "
                  f"ratio {both / (2 * plain):.2f}", flush=True)
            all_both, all_plain = all_both + both, all_plain + plain
        print(f"in all: ratio {all_both / (2 * all_plain):.2f}")


if __name__ == "__main__":
    main()
