"""Agents in VMs, and the doctor, against a server built on the official MCP SDK."""
import json
import os
import re
import subprocess

import pytest

from support.cli import bulkhead, missing
from support.model import KEY, NAME, model_server
from support.paths import DEPS, ROOT

MODULES = DEPS / "octokit/node_modules"
MCP_KEY = "wiki-key-3b8f61d2a907"


@pytest.fixture
def wiki():
    if not (MODULES / "@modelcontextprotocol").exists():
        missing("the npm packages that `make test` installs")
    with subprocess.Popen(["node", ROOT / "tests/support/mcp_server.cjs"], text=True,
                          env=os.environ | {"NODE_PATH": str(MODULES), "MCP_KEY": MCP_KEY},
                          stdout=subprocess.PIPE) as process:
        try:
            process.url = f"http://127.0.0.1:{int(process.stdout.readline())}"
            yield process
        finally:
            process.kill()


def configure(folder, model, *servers):
    local = {"allow_addresses": ["loopback"]}
    config = folder / "bulkhead.yml"
    config.write_text(json.dumps({
        "data_dir": "data", "sandbox": {"allow_emulation": True},
        "model": {"url": f"{model.url}/v1", "name": NAME, "key": "vault:model", **local},
        "mcp": [{"key": "vault:wiki", "tools": ["look-up"], **local, **one} for one in servers]}))
    for name, value in {"model": KEY, "wiki": MCP_KEY}.items():
        assert bulkhead("secret", "set", name, "--config", config, stdin=value).returncode == 0
    return config


def test_only_allowed_tools_run_with_or_without_sessions(wiki, repo, tmp_path):
    calls = [("stream_look_up", {"page": "carts"}), ("json_look_up", {"page": "caf\u00e9s"}),
             ("stream_look_up", {"page": 1}), ("stream_drop", {"page": "carts"})]
    repo.change({"a.py": "a = 1\n"}, {"a.py": "a = 2\n"})
    with model_server(lambda asked: "Done." if asked["results"] else calls) as model:
        config = configure(tmp_path, model, *({"name": name, "url": f"{wiki.url}/{name}"}
                                              for name in ("stream", "json")))
        done = bulkhead("review", "--repo", repo.path, "--config", config, "--agents",
                        "correctness", "--format", "json")
    missed = json.loads(done.stdout)["agents"][0]["model"]["missed"]
    assert "malformed tool call" in missed and "lacked tools" not in missed
    streamed, plain, invalid, unlisted = model.asked[-1]["results"]
    assert (streamed, plain) == ("All about carts.\nThe end.", "All about caf\u00e9s.\nThe end.")
    assert "Invalid arguments" in invalid and "no such tool" in unlisted
    wiki.kill()
    assert wiki.stdout.read().splitlines() == ["look-up carts", "look-up caf\u00e9s"]


def test_the_doctor_tries_each_server_and_calls_no_tool(wiki, tmp_path):
    url = f"{wiki.url}/stream"
    with model_server(lambda _: "Nothing more.") as model:
        config = configure(tmp_path, model,
                           {"name": "good", "url": url, "agents": ["architecture"]},
                           {"name": "locked", "url": url, "key": "vault:model"},
                           {"name": "typo", "url": url, "tools": ["look-up", "lookup"]})
        said = re.sub(r"\n +fix:|  +", " ", bulkhead("doctor", "--config", config).stdout)
    assert "ok mcp good offers every tool" in said
    assert re.search(r"FAILED mcp .*locked.* 401.* check its url", said)
    assert re.search(r"FAILED mcp .*typo.*no usable tool named lookup", said)
    wiki.kill()
    assert len(model.asked) == 1 and wiki.stdout.read() == ""
