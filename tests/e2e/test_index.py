"""The index of the target branch: who writes it, and that no review depends on it."""
import json
import re

import pytest

from support.cli import NATIVE, bulkhead, findings, review
from support.paths import BUILD

ORIGINAL = """\
def total(items, rate):
    result = 0
    for item in items:
        if item.price > 0 and item.count > 0:
            result += item.price * item.count
        elif item.refund:
            result -= item.refund * rate
    return round(result * (1 + rate), 2)
"""
FILLER = "".join(f"a{n} = [{n}, {n}]\n" for n in range(2000))
COPY = [("bloat/duplicate", "cart.py", 1)]
STAND_IN = f"sandbox: {{image_dir: {BUILD / 'test-guests/indexer'}}}\n"


def fill(repo, orders=""):
    """Large enough to be indexed."""
    tables = {f"table{n}.py": f"# {n}\n{FILLER}" for n in range(30)}
    return repo.change(tables | {"bill.py": ORIGINAL, "orders": orders},
                       {"cart.py": ORIGINAL.replace("total", "amount")})


def settings(folder, more=""):
    (folder / "settings.yml").write_text(f"cache_dir: cache\n{more}")
    return "--config", folder / "settings.yml", "--agents", "bloat"


def cached_pack(folder):
    pack, = folder.glob("cache/repositories/*/packs/*")
    return pack


def test_a_vm_indexes_a_pack_once_and_the_search_reads_little(repo, tmp_path):
    first = review(fill(repo), *settings(tmp_path), vm=True)
    indexed = cached_pack(tmp_path).stat().st_ino
    second = review(repo, *settings(tmp_path))
    assert findings(first) == findings(second) == COPY
    assert cached_pack(tmp_path).stat().st_ino == indexed
    for report in (first, second):
        assert report["agents"][0]["stats"]["bytes_scanned"] < len(FILLER)


def test_the_indexer_gets_nothing_of_the_change(repo, tmp_path):
    review(fill(repo, "tell"), *settings(tmp_path, STAND_IN))
    job, files, head = re.search(rb"<<(.*) (\d+) files at (\w+)>>",
                                 cached_pack(tmp_path).read_bytes(), re.S).groups()
    assert json.loads(job) == {"agent": "bloat", "index": True}
    assert (int(files), head.decode()) == (32, repo.git("rev-parse", "main"))


@pytest.mark.parametrize("orders", ["die", "babble", "be of another build"])
def test_a_failed_indexer_costs_no_finding_and_is_not_run_again(repo, tmp_path, orders):
    done = bulkhead("review", "--repo", fill(repo, orders).path, *NATIVE,
                    *settings(tmp_path, STAND_IN))
    assert done.returncode == 0 and "indexing the target branch" in done.stderr
    given_up = cached_pack(tmp_path).stat().st_ino
    assert b" files at " not in cached_pack(tmp_path).read_bytes()
    assert findings(review(repo, *settings(tmp_path))) == COPY
    assert cached_pack(tmp_path).stat().st_ino == given_up


def test_what_the_target_gained_since_its_pack_is_indexed_too(repo, tmp_path):
    flags = *settings(tmp_path), "--agents", "architecture"
    caller = "from bill import total\n\ntotal([], 1)\n"
    repo.commit({"bill.py": ORIGINAL, "moved.py": caller + "# moved\n"})
    review(repo, *flags, "--base", "main")
    repo.change({"new.py": caller, "table.py": FILLER, "edited.py": "import bill\n",
                 "moved.py": None, "there.py": caller + "# moved\n"},
                {"bill.py": ORIGINAL.replace("total", "amount"),
                 "edited.py": "import bill\n\nbill.total([], 1)\n"})
    report = review(repo, *flags)
    assert cached_pack(tmp_path).name.startswith(repo.git("rev-parse", "main~"))
    finding, = (each for each in report["findings"] if each["rule"] == "architecture/stale-caller")
    assert {place["path"] for place in finding["evidence"]} >= {"new.py", "there.py", "edited.py"}
    assert report["agents"][-1]["stats"]["bytes_scanned"] < len(FILLER)
