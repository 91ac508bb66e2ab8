"""A real PostgreSQL on loopback, which asks for a password."""
import contextlib
import glob
import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg2.extras

from support.cli import missing
from support.service import reserve_port, wait_until

USER = "bulkhead"


class Database:
    password = "pg-3b9d71e0c5a2"

    def __init__(self, server, name):
        self.server = server
        self.url = f"postgresql://{USER}@{server.address}/{name}"

    def connect(self):
        connection = psycopg2.connect(self.url, password=self.password,
                                      cursor_factory=psycopg2.extras.RealDictCursor)
        connection.autocommit = True
        return contextlib.closing(connection)

    def query(self, sql):
        with self.connect() as connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            return [dict(row) for row in cursor.fetchall()] if cursor.description else []


class Postgres:
    def __init__(self):
        found = sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb"))
        if not found:
            missing("Debian's postgresql package")
        self.programs = Path(found[-1]).parent
        # It refuses to run as root, and another user cannot enter pytest's folders.
        self.folder = Path(tempfile.mkdtemp(prefix="bulkhead-postgres-"))
        self.identity = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        self.holder, self.address = reserve_port()
        self.numbers = itertools.count(1)
        self.process = None
        password = self.folder / "password"
        password.write_text(Database.password)
        password.chmod(0o644)
        subprocess.run([self.programs / "initdb", "-D", "data", "-U", USER, "--pwfile", password,
                        "--auth=scram-sha-256", "--no-sync", "--no-locale", "-E", "UTF8"],
                       cwd=self.folder, check=True, capture_output=True, **self.identity)

    def start(self):
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(
                [self.programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-k", "",
                 "-p", self.address.split(":")[1]],
                cwd=self.folder, stdout=log, stderr=log, **self.identity)

        def answers():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            with contextlib.suppress(psycopg2.OperationalError):
                return Database(self, "postgres").query("SELECT 1")
        wait_until(answers, "PostgreSQL to start")

    def stop(self):
        """With no checkpoint, as in a crash."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def create_database(self):
        name = f"test_{next(self.numbers)}"
        Database(self, "postgres").query(f"CREATE DATABASE {name}")
        return Database(self, name)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self.holder.close()
        shutil.rmtree(self.folder)
