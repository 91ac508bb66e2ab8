"""Runs `bulkhead serve` against a forge from tests/forge/.

    with start_forge("github", tmp_path / "forge") as forge, \\
            Service(tmp_path / "service", forge, defaults={"agents": ["security"]}) as service:
        pull = forge.create_repo("shop", {...}).open_pull({...})
        service.wait_reviewed(pull)

Keyword arguments are merged into the operator's settings. This module does without pytest.
"""
import contextlib
import http.client
import json
import os
import signal
import socket
import sqlite3
import subprocess
import time
from pathlib import Path

from support.paths import BULKHEAD
from support.processes import adopt_orphans

ADMIN_TOKEN = "admin-5e0b7a91c44d2f36"
PATIENCE = int(os.environ.get("BULKHEAD_TEST_PATIENCE", 300))


def wait_until(condition, what="a condition", timeout=PATIENCE):
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"timed out waiting for {what}")
        time.sleep(0.05)
    return result


def reserve_port():
    """A bound socket that does not listen: it keeps the port ours while the server restarts."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder, f"127.0.0.1:{holder.getsockname()[1]}"


def merge(base, changes):
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merge(base[key], value)
        else:
            base[key] = value


def request(address, method, path, body=None, headers=None):
    """The status and the body, parsed if it is JSON."""
    with contextlib.closing(http.client.HTTPConnection(address, timeout=PATIENCE)) as connection:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        text = response.read().decode()
        is_json = "json" in response.getheader("Content-Type", "") and text
        return response.status, json.loads(text) if is_json else text


class Service:
    def __init__(self, folder, forge=None, postgres=None, **settings):
        """`postgres` is a support.postgres.Database."""
        self.folder, self.forge, self.postgres = Path(folder), forge, postgres
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config, self.data_dir = self.folder / "bulkhead.yml", self.folder / "data"
        self.log_path = self.folder / "serve.log"
        self.process = None
        self.environment = {}
        self._ports = [reserve_port(), reserve_port()]
        self.address, self.admin_address = (address for _, address in self._ports)
        self.hook_url = f"http://{self.address}/webhooks/main"
        self.settings = {
            "listen": self.address,
            "admin": {"listen": self.admin_address, "token": "vault:admin"},
            "data_dir": str(self.data_dir),
            "cache_dir": str(self.folder / "cache"),
            "vault": {"key_file": str(self.folder / "vault.key")},
            "sandbox": {"allow_emulation": True},
            "workflow": {"retry_ms": 200, "settle_ms": 0, "catch_up_seconds": 0},
            "forges": [forge.settings()] if forge else [],
        }
        secrets = {"admin": ADMIN_TOKEN, **(forge.secrets() if forge else {})}
        if postgres:
            self.settings.update(database=postgres.url, database_password="vault:database")
            secrets["database"] = postgres.password
        self.configure(**settings)
        for name, value in secrets.items():
            self.set_secret(name, value)
        if forge:
            forge.hook_url = self.hook_url

    def configure(self, **changes):
        """Takes effect at the next start."""
        merge(self.settings, changes)
        self.config.write_text(json.dumps(self.settings, indent=2))

    def command(self, *args, stdin=""):
        done = subprocess.run([BULKHEAD, *map(str, args), "--config", self.config], input=stdin,
                              capture_output=True, text=True, timeout=PATIENCE)
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        return done

    def set_secret(self, name, value):
        done = self.command("secret", "set", name, stdin=value)
        assert done.returncode == 0, done.stderr

    @property
    def log(self):
        return self.log_path.read_text(errors="replace") if self.log_path.exists() else ""

    def start(self):
        adopt_orphans()
        ready = "is listening for webhooks"
        starts = self.log.count(ready)
        with open(self.log_path, "ab") as log:
            self.process = subprocess.Popen(
                [BULKHEAD, "serve", "--config", self.config], stdin=subprocess.DEVNULL, stdout=log,
                stderr=log, env=os.environ | self.environment)
        self.wait_until(lambda: self.log.count(ready) > starts, "the service to start")
        return self

    def stop(self):
        """Sends SIGTERM, and requires a clean exit."""
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        try:
            assert self.process.wait(PATIENCE) == 0, self.log
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def close(self):
        try:
            if self.running:
                self.stop()
        finally:
            for holder, _ in self._ports:
                holder.close()
        assert "Sanitizer" not in self.log and "runtime error" not in self.log, self.log

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.close()

    def wait_until(self, condition, what="a condition", timeout=PATIENCE):
        """Gives up at once if the service dies, and shows its log."""
        def holds():
            assert self.running, "the service has exited"
            return condition()
        try:
            return wait_until(holds, what, timeout)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.log[-6000:]}") from None

    def query(self, sql):
        """Runs a statement on the service's database, and gives the rows as dicts."""
        if self.postgres:
            return self.postgres.query(sql)
        with contextlib.closing(sqlite3.connect(self.data_dir / "bulkhead.db", 60)) as db, db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute(sql)]

    def admin(self, path, method="GET"):
        return request(self.admin_address, method, path,
                       headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})

    def review(self, pull):
        """What the admin API tells of a pull request, or None."""
        _, found = self.admin(f"/api/v1/reviews?repository={pull.repo.name}&number={pull.number}")
        if not found.get("reviews"):
            return None
        return self.admin(f"/api/v1/reviews/{found['reviews'][0]['id']}")[1]

    def events(self, kind="%"):
        """The audit events whose type is LIKE `kind`, oldest first."""
        rows = self.query(f"SELECT * FROM events WHERE type LIKE '{kind}' ORDER BY id")
        return [row | {"data": json.loads(row["data_json"])} for row in rows]

    def wait_idle(self):
        """Until no step is left, but for a reconciliation that is due later."""
        self.wait_until(lambda: not self.query(
            "SELECT 1 FROM steps WHERE state = 'running' OR (state = 'ready' AND"
            f" (name <> 'reconcile' OR due_at < {int(time.time() * 1000) + 2000})) LIMIT 1"),
            "the queue to empty")

    def wait_reviewed(self, pull):
        """Until the pull request's present head has been dealt with. Returns the review."""
        def done():
            review = self.review(pull)
            steps = review["steps"] if review else []
            busy = any(step["state"] in ("ready", "running") and step["name"] != "reconcile"
                       for step in steps)
            ended = review and (review["head"] == pull.head or review["state"] == "failed")
            return ended and not busy and review
        return self.wait_until(done, f"the review of {pull.repo.name}#{pull.number}")
