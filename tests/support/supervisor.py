"""Runs the real behavior agent with no VM, for code that is trusted: this stands in for the guest's
supervisor, and runs each script with this machine's own toolchains."""
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile

from support.git_probe import snapshot
from support.paths import BUILD

KEPT_AT_HOME = (".cache", ".npm", "go")


class Supervisor:
    def __init__(self, repo, trees, folder, env):
        self.repo, self.trees = repo, trees
        self.work, self.home = folder / "work", folder / "home"
        self.env = {"LANG": "C.UTF-8", "CI": "true", "NO_COLOR": "1", "npm_config_audit": "false",
                    "npm_config_update_notifier": "false", "npm_config_fund": "false", **env,
                    "HOME": str(self.home), "TMPDIR": str(self.home / "tmp"),
                    "PATH": f"{self.home}/.local/bin:{env['PATH']}"}

    def git(self, *args, **options):
        return subprocess.run(["git", "-C", self.repo, *args], capture_output=True, **options)

    def check_out(self, commit):
        self.home.mkdir(parents=True, exist_ok=True)
        old = [path for path in self.home.iterdir() if path.name not in KEPT_AT_HOME]
        subprocess.run(["rm", "-rf", self.work, *old], check=True)
        self.work.mkdir()
        (self.home / "tmp").mkdir()
        index = {**os.environ, "GIT_INDEX_FILE": str(self.home / "index")}
        self.git("read-tree", commit, env=index, check=True)
        self.git(f"--work-tree={self.work}", "checkout-index", "-a", env=index, check=True)

    def check_out_again(self, commit, paths):
        for path in paths:
            (self.work / path).unlink(missing_ok=True)
            if (shown := self.git("show", f"{commit}:{path}")).returncode == 0:
                (self.work / path).parent.mkdir(parents=True, exist_ok=True)
                (self.work / path).write_bytes(shown.stdout)

    def run(self, request, output):
        if "only" in request:
            self.check_out_again(self.trees[request["checkout"]], request["only"])
        elif "checkout" in request:
            self.check_out(self.trees[request["checkout"]])
        with subprocess.Popen(["/bin/sh", "-c", request["script"]], cwd=self.work, env=self.env,
                              stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                              start_new_session=True) as script:
            try:
                return {"status": script.wait(request["timeout_ms"] / 1000)}
            except subprocess.TimeoutExpired:
                os.killpg(script.pid, signal.SIGKILL)
                return {"status": 137, "timed_out": True}

    def serve(self, link):
        while (packet := socket.recv_fds(link, 1 << 17, 1))[0]:
            result = self.run(json.loads(packet[0]), packet[1][0])
            os.close(packet[1][0])
            link.send(json.dumps(result).encode())


def run_behavior(repo, folder, env, behavior=(), base="main", head="HEAD", **job):
    """Gives the agent's records. `folder` keeps the package managers' caches between calls."""
    trees = {"head": head, "base": subprocess.check_output(
        ["git", "-C", repo, "merge-base", base, head], text=True).strip()}
    snapshot(folder / "cache", path=repo, base=base, head=head, binaries=True, keep=True,
             brief=True)
    [packs] = [pack.parent for pack in folder.glob("cache/scans/*/pack")]
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with ours, tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as report:
        given.write(json.dumps({"settings": {"behavior": dict(behavior)}, "max_commands": 64,
                                "time_limit_ms": 1_800_000, **job}).encode())
        given.seek(0)
        agent = subprocess.Popen(
            ["bash", "-c", f'exec "$0" behavior 6<&{theirs.fileno()} 3<"$1" 4<"$2" 5<&-',
             BUILD / "guest/agent", packs / "pack", packs / "delta"],
            stdin=given, stdout=report, pass_fds=[theirs.fileno()])
        theirs.close()
        Supervisor(repo, trees, folder, env).serve(ours)
        assert agent.wait() == 0
        shutil.rmtree(packs)
        report.seek(0)
        return [json.loads(line) for line in report]


def as_report(records):
    """The parts of the host's report that follow from these records alone."""
    report = {kind: [one for one in records if one["type"] == type]
              for kind, type in dict(findings="finding", skipped="skipped", notes="note").items()}
    blocked = any(one["blocking"] for one in report["skipped"])
    return {**report, "status": "incomplete" if blocked else
            "findings" if report["findings"] else "clean"}
