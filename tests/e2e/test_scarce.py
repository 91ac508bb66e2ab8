"""Reviews with less than they could wish for: a small disk, and a partial clone."""
import random
import re
import shlex
import subprocess

from support.cli import NATIVE, bulkhead, missing
from support.paths import BULKHEAD
from support.repo import Repo
from support.samples import SQL_INJECTION


def test_the_cache_gives_way_on_a_small_disk(tmp_path):
    """Any two of these repositories fit, and no third."""
    disk = tmp_path / "disk"
    disk.mkdir()
    steps = [f"mount -t tmpfs -o size=8m small {disk} || exit 77"]
    for number in range(4):
        repo = Repo(tmp_path / f"repo{number}")
        repo.change({"data.txt": random.Random(number).randbytes(1_500_000).hex()}, {"a.txt": "a"})
        steps.append(shlex.join(map(str, ["env", f"XDG_CACHE_HOME={disk}", BULKHEAD, "review",
                                          "--repo", repo.path, "--agents", "bloat", *NATIVE])))
    done = subprocess.run(["unshare", "-rm", "sh", "-ec", "\n".join(steps)], text=True,
                          capture_output=True)
    if done.returncode == 77 or done.stderr.startswith("unshare:"):
        missing("user namespaces")
    assert done.returncode == 0, done.stderr


def test_a_partial_clone_never_calls_old_findings_new(repo, tmp_path):
    repo.change({"a.py": SQL_INJECTION}, {"a.py": SQL_INJECTION + "# A note.\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    repo.git("clone", "-q", "--filter=blob:none", "-b", "change", f"file://{repo.path}", clone)
    review = ("review", "--repo", clone, "--base", "origin/main", *NATIVE)
    done = bulkhead(*review)
    assert done.returncode == 2 and "lacks the base's version of a.py" in done.stderr
    repo.git("-C", clone, *re.search("`git (.*)`", done.stderr)[1].split())
    assert bulkhead(*review).returncode == 0


def test_a_clone_that_lacks_only_bulky_data_is_reviewed_whole(repo, tmp_path):
    bulky = {"data/places.mmdb": bytes(9000), "data/intro.mp4": b"\1" + bytes(9000)}
    repo.change(bulky, {"a.py": "print(1)\n", "data/intro.mp4": None})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--bare", "--filter=blob:limit=4k", f"file://{repo.path}",
             tmp_path / "clone")
    done = bulkhead("review", "--repo", tmp_path / "clone", "--base", "main", "--head", "change",
                    *NATIVE)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_sparse_clone_is_incomplete_until_it_has_all_source(repo, tmp_path):
    repo.change({"lib/b.py": "b = 1\n"}, {"a.py": "print(1)\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    repo.git("clone", "-q", "--filter=blob:none", "--sparse", "-b", "change", f"file://{repo.path}",
             clone)
    review = ("review", "--repo", clone, "--base", "origin/main", *NATIVE)
    done = bulkhead(*review)
    assert done.returncode == 3 and "lacks source such as lib/b.py" in done.stdout
    repo.git("-C", clone, "sparse-checkout", "disable")
    assert bulkhead(*review).returncode == 0
