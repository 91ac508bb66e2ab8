"""Drives the git module through tests/git/probe.c, and writes objects that git would refuse."""
import hashlib
import json
import subprocess
import zlib

from support.paths import BUILD

PROBE = BUILD / "asan" / "git-probe"


def probe(cache, **request):
    done = subprocess.run([PROBE], input=json.dumps(request | {"cache": cache}, default=str),
                          capture_output=True, text=True, timeout=600)
    assert done.returncode == 0 and not done.stderr, done.stderr
    return json.loads(done.stdout)


def snapshot(cache, **request):
    answer = probe(cache, **request)
    assert "error" not in answer, answer
    return answer


def failure(cache, kind, **request):
    """The message of an error that must be of this kind."""
    answer = probe(cache, **request)
    assert answer.get("kind") == kind, answer
    return answer["error"]


def write_object(repo, kind, body):
    raw = b"%s %d\0%s" % (kind.encode(), len(body), body)
    name = hashlib.sha1(raw).hexdigest()
    path = repo.path / ".git" / "objects" / name[:2] / name[2:]
    path.parent.mkdir(exist_ok=True)
    if not path.exists():
        path.write_bytes(zlib.compress(raw, 1))
    return name


def write_tree(repo, entries):
    """From (mode, name, id) entries, in the order given."""
    return write_object(repo, "tree", b"".join(
        b"%s %s\0%s" % (mode.encode(), name, bytes.fromhex(id_)) for mode, name, id_ in entries))


def commit_tree(repo, tree, parent="HEAD"):
    return repo.git("commit-tree", tree, "-p", parent, "-m", "Crafted")
