"""Runs the bulkhead command."""
import json
import os
import subprocess

import pytest

from support.paths import BULKHEAD

NATIVE = ("--sandbox", "local", "--trust-code")


def bulkhead(*args, stdin="", cwd=None, env=None, timeout=600):
    done = subprocess.run([BULKHEAD, *map(str, args)], input=stdin, cwd=cwd, timeout=timeout,
                          env=os.environ | (env or {}), capture_output=True, text=True)
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    return done


def review(repo, *args, vm=False):
    """The JSON report on a Repo's current branch; natively, unless `vm` is set."""
    if vm and os.environ.get("BULKHEAD_TESTS_WITHOUT_VMS"):
        pytest.skip("needs a VM, so it is left to `make test`")
    done = bulkhead("review", "--repo", repo.path, "--format", "json",
                    *(() if vm else NATIVE), *args)
    assert done.returncode in (0, 1, 3), done.stderr
    return json.loads(done.stdout)


def findings(report, rule=None):
    """(rule, path, line) of each finding, or (path, line) of each of one rule."""
    if rule:
        return sorted((f["path"], f["line"]) for f in report["findings"] if f["rule"] == rule)
    return sorted((f["rule"], f["path"], f["line"]) for f in report["findings"])


def missing(what):
    """Skips for want of a real component, which CI must have."""
    if os.environ.get("CI"):
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"NOT TESTED: needs {what}")
