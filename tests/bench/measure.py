"""Times one run of a command, of an agent on ready packs, or of a whole review."""
import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from support.paths import BUILD, BULKHEAD
from support.repo import Repo

NATIVE = ("--sandbox", "local", "--trust-code")


@dataclass
class Cost:
    seconds: float = 0
    mib: float = 0  # the peak of the largest process
    output: str = ""
    parsed: int = 0  # bytes, by an agent

    def __add__(self, other):
        return Cost(self.seconds + other.seconds, max(self.mib, other.mib))

    def __str__(self):
        return f"{self.seconds:.3f} s, {self.mib:.0f} MiB"


def measure(command, *, accept=(0,), stdin="", cwd=None):
    """Through GNU time, since a child of this process would start with our own peak memory."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        done = subprocess.run(["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *command],
                              input=stdin, cwd=cwd, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        assert done.returncode in accept, f"{command[0]}: {done.returncode}\n{done.stderr[-2000:]}"
        return Cost(seconds, int(peak.read()) / 1024, done.stdout)


class Reviewer:
    """Bulkhead with a cache of its own in `folder`."""

    def __init__(self, folder, program=BULKHEAD):
        Path(folder).mkdir(exist_ok=True)
        self.program = program
        self.settings = Path(folder) / "settings.yml"
        self.settings.write_text("cache_dir: cache\n")

    def warm(self, repo, target):
        """Has the target's pack written and indexed."""
        self.review(repo, target, target, "--agents", "bloat", *NATIVE)

    def packs(self, repo, head, base=None):
        return measure([BUILD / "bench/packs", self.settings, repo, head, *filter(None, [base])])

    def agent(self, name, repo, head, base=None):
        """Natively, and not counting the packs."""
        return self.agent_on(name, json.loads(self.packs(repo, head, base).output))

    def agent_on(self, name, packs):
        cost = measure(["sh", "-c", 'exec "$0" "$1" 3<pack 4<delta', BUILD / "guest/agent", name],
                       stdin=json.dumps({"agent": name, "settings": packs["settings"]}),
                       cwd=packs["dir"])
        records = [json.loads(line) for line in cost.output.splitlines()]
        cost.parsed = sum(record["values"].get("bytes_parsed", 0) for record in records
                          if record["type"] == "stats")
        if unread := sum(bool(record.get("blocking")) for record in records):
            print(f"  ({name} gave up on {unread} files in the next row)")
        return cost

    def review(self, repo, head, base, *flags):
        return measure([self.program, "review", "--config", self.settings, "--repo", repo, "--base",
                        base, "--head", head, "--format", "json", *flags], accept=(0, 1, 3))

    def make_template(self):
        """The first review in a VM boots the guest that the others clone."""
        repo = Repo(self.settings.parent / "first").change({"a.txt": ""}, {"b.txt": ""})
        self.review(repo.path, "HEAD", "HEAD~", "--agents", "architecture")


def heading(text):
    print(f"{text} (load {os.getloadavg()[0]:.1f})", flush=True)


def show(name, value):
    print(f"  {name:<58} {value}", flush=True)
