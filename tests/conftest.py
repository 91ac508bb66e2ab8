import os

import pytest

from support.paths import TEMPLATES
from support.repo import Repo


@pytest.fixture(scope="session", autouse=True)
def private_caches(tmp_path_factory):
    """Keeps tests out of the user's cache, and lets them share one VM template."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.setdefault("BULKHEAD_TEMPLATE_DIR", str(TEMPLATES))


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")
