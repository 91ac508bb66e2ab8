"""Fake forges, and a real Gitea, behind the one interface of driver.py."""

from .gitea import FakeGitea
from .github import FakeGitHub
from .gitlab import FakeGitLab

FAKES = ["github", "gitlab", "gitea"]
FORGES = FAKES + ["real-gitea"]


def start_forge(kind, folder, **options):
    """Starts a forge on loopback. The caller closes it, or uses `with`."""
    if kind == "real-gitea":
        from .real_gitea import RealGitea  # needs pytest, which the demo does without
        return RealGitea(folder)
    build, defaults = {
        "github": (FakeGitHub, {}),
        "github-token": (FakeGitHub, {"app": False}),
        "gitlab": (FakeGitLab, {}),
        "gitlab-signed": (FakeGitLab, {"signed": True}),
        "gitea": (FakeGitea, {}),
    }[kind]
    return build(folder, **defaults, **options)
