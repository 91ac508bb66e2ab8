"""Against a real llama.cpp server. The model's judgement is not tested, only the exchange.

    LLAMA_SERVER=/path/to/llama-server LLAMA_GGUF=/path/to/model.gguf make e2e K=real_model
"""
import contextlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from support.cli import bulkhead, findings
from support.model import KEY
from support.service import request, reserve_port, wait_until

SERVER, GGUF = os.environ.get("LLAMA_SERVER"), os.environ.get("LLAMA_GGUF")
TEMPLATE = Path(__file__).parents[1] / "support/tool_calls.jinja"
CHANGE = {"shop.py": "import json\n\n\ndef mean(items):\n    return sum(items) / len(items)\n"}

pytestmark = pytest.mark.skipif(
    not (SERVER and GGUF), reason="NOT TESTED: needs LLAMA_SERVER and LLAMA_GGUF, a real model")


@contextlib.contextmanager
def llama(folder, *options):
    holder, address = reserve_port()
    with holder, open(folder / "llama.log", "w") as log, subprocess.Popen(
            [SERVER, "--model", GGUF, "--host", "127.0.0.1", "--port", address.split(":")[1],
             "--offline", "--api-key", KEY, "--jinja", "--temp", "0", "--parallel", "1",
             "--threads", "1", "--metrics", "--no-cache-prompt", *options],
            stdout=log, stderr=log, env=os.environ | {"OMP_NUM_THREADS": "1"}) as process:
        def is_ready():
            assert process.poll() is None, (folder / "llama.log").read_text()
            with contextlib.suppress(OSError):
                return request(address, "GET", "/health")[0] == 200

        try:
            wait_until(is_ready, "llama-server")
            yield address
        finally:
            process.kill()


def tokens_served(address):
    _, metrics = request(address, "GET", "/metrics", headers={"Authorization": f"Bearer {KEY}"})
    counts = re.findall(r"^llamacpp:(?:prompt_tokens|tokens_predicted)_total (\d+)", metrics, re.M)
    return sum(map(int, counts))


def configure(folder, address, key=KEY, **model):
    config = folder / "bulkhead.yml"
    model |= {"url": f"http://{address}/v1", "name": "local", "key": "vault:model",
              "allow_addresses": ["loopback"], "agents": ["correctness"], "output_tokens": 64,
              "context_tokens": 7000, "timeout_seconds": 500}
    config.write_text(json.dumps({"data_dir": "data", "model": model}))
    assert bulkhead("secret", "set", "model", "--config", config, stdin=key).returncode == 0
    return config


def review(repo, config):
    """The correctness agent's use of the model, once the analyser's finding is seen to stand."""
    done = bulkhead("review", "--repo", repo.path, "--config", config, "--format", "json",
                    "--agents", "bloat,correctness")
    report = json.loads(done.stdout)
    assert done.returncode == 0 and ("bloat/unused-import", "shop.py", 1) in findings(report)
    print(report["agents"][1]["model"])
    return report["agents"][1]["model"]


@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_the_tool_loop_runs_and_the_tokens_are_the_servers(repo, tmp_path, protocol):
    repo.change({"shop.py": ""}, CHANGE)
    with llama(tmp_path, "--ctx-size", "8192", "--chat-template-file", TEMPLATE) as address:
        model = review(repo, configure(tmp_path, address, protocol=protocol))
        assert "missed" not in model and model["tool_calls"] > 0 and model["walkthrough"]
        assert model["tokens"] == tokens_served(address)


def test_refusals_and_a_template_without_tools_are_explained(repo, tmp_path):
    repo.change({"shop.py": ""}, CHANGE | {"data.py": "".join(f"v{n} = {n}\n" for n in range(200))})
    with llama(tmp_path, "--ctx-size", "1024", "--chat-template", "chatml") as address:
        for protocol in "openai", "anthropic":
            config = configure(tmp_path, address, protocol=protocol)
            assert "lower model.context_tokens" in review(repo, config)["missed"]
        config = configure(tmp_path, address, key="a-wrong-key")
        assert "answered 401" in review(repo, config)["missed"]
    with llama(tmp_path, "--ctx-size", "8192", "--chat-template", "chatml") as address:
        said = bulkhead("doctor", "--config", configure(tmp_path, address)).stdout
        assert "called no tool" in said, said
