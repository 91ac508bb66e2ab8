"""What a test can do to any forge, fake or real, as its users would.

    with start_forge("github", tmp_path) as forge:
        settings["forges"] = [forge.settings()]     # and store forge.secrets() in the vault
        forge.hook_url = f"http://{service}/webhooks/main"
        repo = forge.create_repo("shop", {"app.py": "..."})
        repo.require_gate("main")
        pull = repo.open_pull({"app.py": "...", "old.py": None})
        wait_until(pull.may_merge)
        pull.threads(), pull.comments()

The users are "maintainer" (admin), "developer" (write) and "outsider" (read). Each action sends the
webhooks that the forge would. A fake delivers those of a user's action before the action returns.
"""

import itertools
import os
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

OWNER = "acme"
CHECK = "Bulkhead"
USERS = {"maintainer": "admin", "developer": "write", "outsider": "read"}

GIT_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_AUTHOR_NAME": "developer",
    "GIT_AUTHOR_EMAIL": "developer@example.org",
    "GIT_COMMITTER_NAME": "developer",
    "GIT_COMMITTER_EMAIL": "developer@example.org",
}


def git(folder, *args):
    done = subprocess.run(["git", *args], cwd=folder, env=GIT_ENVIRONMENT, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"git {' '.join(args)}: {done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="surrogateescape").rstrip("\n")


@dataclass
class Comment:
    id: int
    body: str
    author: str
    ours: bool  # written by Bulkhead's account


@dataclass
class Thread(Comment):
    path: str = ""
    line: int = 0
    start_line: int = None
    resolved: bool = False
    replies: list = field(default_factory=list)  # of Comment
    position: dict = None  # on a fake, as it was sent


@dataclass
class Check:
    state: str  # pending, success, failure, neutral or skipped (GitHub's check runs and Gitea)
    title: str
    summary: str = ""

    @property
    def settled(self):
        return self.state != "pending"


class Forge(ABC):
    kind = None  # github, gitlab or gitea
    url = None
    hook_url = None  # set it before create_repo; while it is None, webhooks are lost
    webhook_secret = "hook-7c1f0a52d9e64b38"
    token = None

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)

    def settings(self, name="main"):
        """An entry for `forges` in the operator's settings."""
        return {"name": name, "kind": self.kind, "url": self.url,
                "token": f"vault:{name}-token", "webhook_secret": f"vault:{name}-hook"}

    def secrets(self, name="main"):
        """What the vault must hold for those settings, by name."""
        return {f"{name}-token": self.token, f"{name}-hook": self.webhook_secret}

    @abstractmethod
    def create_repo(self, name, files):
        """A private Repo named acme/NAME, with `files` on its branch main."""

    @abstractmethod
    def close(self):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Repo(ABC):
    """`files` maps a path to its text or bytes, or to None to delete it."""

    id = None

    def __init__(self, forge, name):
        self.forge = forge
        self.name = f"{OWNER}/{name}"
        self.work = forge.folder / "work" / name
        self.work.mkdir(parents=True)
        self._branch_numbers = itertools.count(1)
        git(self.work, "init", "-q", "--template=", "-b", "main")

    def commit(self, branch, files, message="Change files", start=None):
        """Commits without pushing. With `start`, the branch is first created or reset there."""
        if start:
            git(self.work, "checkout", "-q", "-B", branch, start)
        elif git(self.work, "branch", "--show-current") != branch:
            git(self.work, "checkout", "-q", branch)
        for name, content in files.items():
            path = self.work / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        git(self.work, "add", "-A", "-f")
        git(self.work, "commit", "-q", "--allow-empty", "-m", message)
        return git(self.work, "rev-parse", "HEAD")

    def push(self, files, branch="main", message="Change files", start=None):
        """Commits to a branch that is no pull request's source, and returns the commit."""
        commit = self.commit(branch, files, message, start)
        self.upload(branch)
        return commit

    def open_pull(self, files, title="Change files", author="developer", target="main",
                  fork=False, draft=False):
        branch = f"change-{next(self._branch_numbers)}"
        self.commit(branch, files, f"{title}\n\nOn {branch}.", start=target)  # never a shared head
        return self._open_pull(branch, title, author, target, fork, draft)

    def open_twin(self, pull, target, author="developer", draft=False):
        """A second pull request with the same head, from a branch of its own."""
        branch = f"change-{next(self._branch_numbers)}"
        git(self.work, "branch", branch, pull.head)
        return self._open_pull(branch, "A twin", author, target, False, draft)

    def require_gate(self, branch="main"):
        """Sets the forge up as the manual recommends."""
        self.require_checks(branch, [f"{CHECK} ({branch})"])

    @abstractmethod
    def require_checks(self, branch, names):
        """Replaces the branch's rule."""

    @abstractmethod
    def report(self, commit, state="success", name="tests"):
        """Sets a status, as another service or a writer would."""

    @abstractmethod
    def upload(self, branch):
        """Force-pushes a branch of `work`."""

    @abstractmethod
    def check(self, commit):
        """Bulkhead's Check on a commit, or None."""

    @abstractmethod
    def _open_pull(self, branch, title, author, target, fork, draft):
        pass


class Pull(ABC):
    repo = number = url = branch = target = head = None

    def push(self, files, message="Change files", force=False):
        """Adds a commit; with `force`, that commit replaces all the earlier ones."""
        self.repo.commit(self.branch, files, message, self.target if force else None)
        return self.upload()

    def rebase(self):
        git(self.repo.work, "rebase", "-q", "--force-rebase", self.target, self.branch)
        return self.upload()

    def check(self):
        return self.repo.check(self.head)

    @abstractmethod
    def upload(self):
        """Force-pushes the branch as it stands in repo.work, and returns the new head."""

    @abstractmethod
    def comments(self):
        """Each top-level Comment, oldest first."""

    @abstractmethod
    def threads(self):
        """Each published inline Thread, oldest first."""

    @abstractmethod
    def comment(self, body, user="developer"):
        pass

    @abstractmethod
    def reply(self, thread, body, user="developer"):
        pass

    @abstractmethod
    def resolve(self, thread, user="maintainer"):
        pass

    @abstractmethod
    def approve(self, user="maintainer"):
        pass

    @abstractmethod
    def request_changes(self, user="maintainer"):
        pass

    @abstractmethod
    def retarget(self, branch):
        pass

    @abstractmethod
    def mark_ready(self):
        pass

    @abstractmethod
    def close(self):
        pass

    @abstractmethod
    def reopen(self):
        pass

    @abstractmethod
    def may_merge(self):
        """Whether the forge would let a developer merge it now."""

    @abstractmethod
    def merge(self):
        pass
