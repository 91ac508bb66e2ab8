"""What goes wrong during the soak. Each fault says whether it found anything to act on."""
import contextlib
import os
import random
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

from forge.fake import FakeForge
from forge.server import DROP
from support.paths import BUILD
from support.processes import descendants
from support.service import Service

VMMS = ("qemu", "firecracker")


class Faults:
    def __init__(self, service: Service, forges: list[FakeForge], chance: random.Random):
        """Before the service starts."""
        self.service, self.forges, self.chance = service, forges, chance
        self.counts: Counter[str] = Counter()
        self.orders = service.folder / "faults"
        self.orders.mkdir()
        service.environment = {"DISK_FAULTS": str(self.orders),
                               "LD_PRELOAD": str(BUILD / "tests" / "disk_faults.so")}

    def inject(self) -> None:
        weights = {self.forge_error: 8, self.lost_answer: 8, self.rate_limit: 1, self.git_error: 2,
                   self.full_disk: 2, self.removed_files: 2, self.killed_worker: 6,
                   self.killed_vmm: 6, self.frozen_vmm: 0.3}
        [fault] = self.chance.choices(list(weights), list(weights.values()))
        self.counts[fault.__name__] += fault()

    @property
    def lost_vms(self) -> int:
        return self.counts["killed_vmm"] + self.counts["frozen_vmm"]

    def forge_error(self) -> bool:
        self.chance.choice(self.forges).fail("*", self.chance.choice([500, 502, 503, DROP]),
                                             times=self.chance.randint(1, 3))
        return True

    def lost_answer(self) -> bool:
        """The forge carries out a post, and the service is not told so."""
        self.chance.choice(self.forges).fail(self.chance.choice(["post_review", "post_comment"]),
                                             self.chance.choice([502, DROP]), after=True)
        return True

    def rate_limit(self) -> bool:
        self.chance.choice(self.forges).fail("*", 429, headers={"Retry-After": "1"})
        return True

    def git_error(self) -> bool:
        self.chance.choice(self.forges).fail("git", self.chance.choice([503, DROP]))
        return True

    def full_disk(self) -> bool:
        (self.orders / "full").touch()
        time.sleep(self.chance.uniform(0.05, 0.5))
        (self.orders / "full").unlink()
        return True

    def removed_files(self) -> bool:
        """Those of a scan that is under way. Mirrors stay, so that their growth would show."""
        scans = sorted((self.service.folder / "cache").glob("scans/*"))
        if scans:
            shutil.rmtree(self.chance.choice(scans), ignore_errors=True)
        return bool(scans)

    def killed_worker(self) -> bool:
        return self._signal(("bulkhead-role:git-worker",), signal.SIGKILL)

    def killed_vmm(self) -> bool:
        return self._signal(VMMS, signal.SIGKILL)

    def frozen_vmm(self) -> bool:
        return self._signal(VMMS, signal.SIGSTOP)

    def _signal(self, names: tuple[str, ...], number: int) -> bool:
        for pid in descendants(self.service.process.pid):
            with contextlib.suppress(OSError):
                program = Path(f"/proc/{pid}/cmdline").read_text().split("\0")[0]
                if Path(program).name.startswith(names):
                    os.kill(pid, number)
                    return True
        return False
