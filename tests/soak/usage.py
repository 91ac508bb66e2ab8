"""What the service holds while it is idle, and whether that has grown."""
import os
from dataclasses import dataclass
from pathlib import Path

from support.processes import descendants
from support.service import Service

# SQLite's page caches may still be filling.
MEMORY_SLACK_KIB = 1024
# Worker threads open their connections, to the database and to each forge, as they need them.
DESCRIPTOR_SLACK = 16
# A webhook that is arriving has a thread.
THREAD_SLACK = 3
# A mirror gains two files with each fetch, and is repacked at 48 packs.
FILES_PER_REPOSITORY = 120


@dataclass
class Usage:
    reviews: int
    memory_kib: int  # anonymous and resident; this and the next two include the launcher's
    descriptors: int
    threads: int
    processes: int  # with any orphans, which the soak adopts and does not reap
    cache_kib: int
    cache_files: int
    database_kib: int


def status(pid: int, key: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{key}:"))


def files_in(folder: Path) -> list[int]:
    return [path.stat().st_size for path in folder.rglob("*") if path.is_file()]


def measure(service: Service, reviews: int) -> Usage:
    pids = [service.process.pid, *descendants(service.process.pid)]
    cache = files_in(service.folder / "cache")
    return Usage(reviews, sum(status(pid, "RssAnon") for pid in pids),
                 sum(len(os.listdir(f"/proc/{pid}/fd")) for pid in pids),
                 sum(status(pid, "Threads") for pid in pids),
                 len(list(descendants(os.getpid()))),
                 sum(cache) // 1024, len(cache), sum(files_in(service.data_dir)) // 1024)


def growth(samples: list[Usage], repositories: int, sanitised: bool) -> list[str]:
    """What the second half of the run holds beyond the most that the first half did."""
    early, last = samples[:(len(samples) + 1) // 2], samples[-1]
    most = {name: max(vars(sample)[name] for sample in early) for name in vars(last)}
    allowed = {"memory_kib": most["memory_kib"] + MEMORY_SLACK_KIB,
               "descriptors": most["descriptors"] + DESCRIPTOR_SLACK,
               "threads": most["threads"] + THREAD_SLACK, "processes": most["processes"],
               "cache_files": repositories * FILES_PER_REPOSITORY}
    if sanitised:
        del allowed["memory_kib"]
    return [f"{name} grew to {vars(last)[name]}" for name, limit in allowed.items()
            if vars(last)[name] > limit]
