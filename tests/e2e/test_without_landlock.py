"""On a kernel without Landlock, nothing that holds a vault starts a worker."""
import ctypes
import errno
import subprocess

from support.cli import NATIVE
from support.paths import BULKHEAD
from support.service import Service

ALLOW, FAIL_WITH = 0x7fff0000, 0x50000
LANDLOCK_CREATE_RULESET = 444


def without_landlock(*args):
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
    assert seccomp.seccomp_rule_add(rules, FAIL_WITH | errno.ENOSYS,
                                    LANDLOCK_CREATE_RULESET, 0) == 0
    return subprocess.run([BULKHEAD, *args], preexec_fn=lambda: seccomp.seccomp_load(rules),
                          capture_output=True, text=True, timeout=60)


def test_a_vault_needs_landlock(repo, tmp_path):
    repo.change({}, {"README": "A shop.\n"})
    review = ("review", "--repo", repo.path, "--agents", "bloat", *NATIVE)
    service = Service(tmp_path / "service")
    for command in (review, ("serve",)):
        done = without_landlock(*command, "--config", service.config)
        assert done.returncode == 2 and "has no Landlock" in done.stderr
    service.close()
    assert without_landlock(*review).returncode == 0
