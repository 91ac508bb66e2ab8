"""The store's unit tests again, on a real PostgreSQL."""
import os
import subprocess

import pytest

from support.paths import BUILD
from support.postgres import Postgres


@pytest.fixture(scope="module")
def postgres_server():
    with Postgres() as server:
        yield server


@pytest.mark.parametrize("name", ["test_steps", "test_store"])
def test_on_postgresql(postgres_server, name):
    database = postgres_server.create_database()
    environment = {"BULKHEAD_TEST_DATABASE": database.url,
                   "BULKHEAD_TEST_PASSWORD": database.password}
    done = subprocess.run([BUILD / "asan" / "unit" / name], env=os.environ | environment,
                          capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert database.query("SELECT 1 FROM migrations"), "the tests ran on something else"
