"""Reviews the last mainline commits of real repositories, for every evaluation that needs that."""
import json
import os
import subprocess
import sys
from pathlib import Path

BULKHEAD = Path(os.environ.get("BULKHEAD", Path(__file__).parents[2] / "build/bulkhead"))
PROJECTS = ("flask", "express", "gin", "gson", "libgit2")


def git(repo, *args, stdin=None, env=None):
    return subprocess.run(["git", "-C", repo, *args], input=stdin, env=os.environ | (env or {}),
                          check=True, capture_output=True, text=True, errors="replace").stdout


def checkouts(folder, names=PROJECTS):
    """(name, path) of each project that the folder holds as a clone, bare or not.

    That of OWNER/NAME is the folder NAME, OWNER+NAME or OWNER+NAME/repo.
    """
    for name in names:
        joined = sorted(Path(folder).glob(name.replace("/", "+") if "/" in name else f"*+{name}"))
        places = [*(place / "repo" for place in joined), *joined,
                  Path(folder) / name.split("/")[-1]]
        if clone := next((place for place in places if place.is_dir()), None):
            yield name, clone
        else:
            print(f"NOT MEASURED: {folder} has no clone named {name}", file=sys.stderr)


def review(repo, base, head, agents=None):
    """The JSON report on one change, or with no base on the whole tree, made natively."""
    start = ["--base", base] if base else ["--all"]
    command = [BULKHEAD, "review", "--repo", repo, *start, "--head", head,
               "--format", "json", "--sandbox", "local", "--trust-code"]
    done = subprocess.run(command + (["--agents", agents] if agents else []),
                          capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        raise RuntimeError(f"reviewing {head} of {repo}: {done.stderr}")
    return json.loads(done.stdout)


def kept_review(folder, repo, base, head, agents=None, is_stale=lambda report: False):
    """The same, but a report that the folder holds is used unless it is stale."""
    if not folder:
        return review(repo, base, head, agents)
    kept = Path(folder) / (agents or "default") / f"{base}-{head}.json"
    if not kept.exists() or is_stale(json.loads(kept.read_text())):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(review(repo, base, head, agents)))
    return json.loads(kept.read_text())


def mainline(repo, count, head="HEAD"):
    """(commit, first parent) for the last commits, so a merge is a pull request."""
    for line in git(repo, "rev-list", "--first-parent", "--parents", f"-{count}",
                    head).splitlines():
        commit, *parents = line.split()
        if parents:
            yield commit, parents[0]


def describe(commit, finding):
    return (f"{commit[:10]} {finding['severity']} {finding['rule']} "
            f"{finding['path']}:{finding['line']} {finding['message']}")


def scratch_clone(repo, folder):
    """A bare clone that borrows the objects, so that the original is never written to."""
    git(repo, "clone", "-q", "--bare", "--shared", ".", Path(folder) / "clone")
    return Path(folder) / "clone"


def commit_index(clone, parent):
    tree = git(clone, "write-tree", "--missing-ok").strip()
    return git(clone, "-c", "user.name=Eval", "-c", "user.email=eval@example.org",
               "commit-tree", tree, "-p", parent, "-m", "Change").strip()


def commit_files(clone, parent, files):
    git(clone, "read-tree", parent)
    for path, text in files.items():
        blob = git(clone, "hash-object", "-w", "--stdin", stdin=text).strip()
        git(clone, "update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
    return commit_index(clone, parent)
