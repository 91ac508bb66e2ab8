"""A small change, and a review of it with the scripted model, by the command or by the service."""
import json

import pytest

from support.cli import bulkhead
from support.model import KEY
from support.service import Service

BASE = {"shop.py": "def price(item):\n    return item.cost\n", "private/notes.txt": "def price\n",
        ".bulkhead.yml": "ignore: private/\ninstructions:\n  - {match: shop.py, text: Use cents.}\n"
                         "  - {match: web/, text: Escape HTML.}\n"}
CHANGE = {"shop.py": "import json\n\n\ndef price(item):\n    return item.cost\n\n\n"
                     "def mean(items):\n    return sum(items) / len(items)\n",
          "private/notes.txt": "def price, secretly\n"}
CLAIM = {"path": "shop.py", "line": 9, "quote": "return sum(items) / len(items)",
         "severity": "critical", "message": "An empty list divides by zero. @all"}


def careful(asked):
    if "CONFIRMED" in asked["system"]:
        return "CONFIRMED" if "by zero" in asked["question"] else "REJECTED. Not CONFIRMED."
    return "It adds a mean." if asked["results"] else [("report_finding", CLAIM)]


@pytest.fixture(name="run")
def run_fixture(repo, tmp_path):
    config = tmp_path / "bulkhead.yml"

    def review(server, agent="correctness", change=CHANGE, base=BASE, mcp=(), defaults=None,
               status=0, **model):
        config.write_text(json.dumps({"data_dir": str(tmp_path / "data"), "mcp": list(mcp),
                                      "cache_dir": str(tmp_path / "cache"), "defaults": defaults,
                                      "model": server.settings(**model)}))
        if not (tmp_path / "data").exists():
            if change:
                repo.change(base, change)
            assert bulkhead("secret", "set", "model", "--config", config, stdin=KEY).returncode == 0
        done = bulkhead("review", "--repo", repo.path, "--config", config, "--format", "json",
                        "--fail-on", "critical", *(["--agents", agent] if agent else []))
        assert done.returncode == status and KEY not in done.stdout + done.stderr, done
        review.log = done.stderr
        return json.loads(done.stdout)
    return review


def model_service(folder, forge, server, postgres=None, defaults=None, **model):
    service = Service(folder, forge, postgres, model=server.settings(**model),
                      defaults={"agents": ["correctness"]} | (defaults or {}))
    service.set_secret("model", KEY)
    return service
