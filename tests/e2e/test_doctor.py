"""`bulkhead doctor`: each failure names its fix."""

import os
import re

import pytest

from forge import start_forge
from forge.network import private_tls
from support.cli import bulkhead, missing
from support.model import KEY, NAME, Failure, model_server
from support.service import Service

NO_VMM = {"qemu": "/absent/qemu", "firecracker": "/absent/firecracker"}


def doctor(*args):
    """The exit status, and each finding as "VERDICT subject text | fix"."""
    done = bulkhead("doctor", *args)
    lines = re.sub(r" +", " ", re.sub(r"\n +fix: +", " | ", done.stdout)).splitlines()[:-2]
    assert all(" | " in line for line in lines if not line.startswith("ok")), done.stdout
    return done.returncode, lines


def failures(service):
    status, lines = doctor("--config", service.config)
    assert status == 1
    return "\n".join(line for line in lines if line.startswith("FAILED"))


def test_a_fit_host_passes_after_a_real_vm_has_found_a_flaw(tmp_path):
    with start_forge("gitlab", tmp_path / "forge") as forge, \
            Service(tmp_path / "service", forge) as service:
        forge.create_repo("shop", {"a.txt": "a\n"})
        status, lines = doctor("--config", service.config)
    assert status == 0, lines
    assert {line.split()[1] for line in lines} >= {"disk", "kvm", "vmm", "isolation", "guest",
                                                   "clock", "vault", "database", "forge"}
    assert any("planted flaw" in line for line in lines)
    assert any("encrypted volume" in line or "LUKS" in line for line in lines)

    if any("emulated" in line for line in lines):
        service.configure(sandbox={"allow_emulation": False}, forges=[])
        assert "allow_emulation" in failures(service)


def test_each_broken_part_is_named_with_its_fix(tmp_path):
    with start_forge("gitea", tmp_path / "forge") as forge:
        service = Service(tmp_path / "service", forge, sandbox=NO_VMM,
                          toolchains={"on_demand": False},
                          defaults={"agents": ["behavior"]}, linters=[
                              {"name": "tabs", "image": "lint", "files": ["*"], "command": "true"}])
        service.close()
        service.set_secret("main-token", "revoked-token")
        (service.data_dir / "bulkhead.db").write_bytes(os.urandom(4096))
        found = failures(service)
        assert re.search(r"vmm .*\| install qemu", found) and "FAILED database" in found
        assert re.search(r"forge main: .*HTTP 401.*\| .*secret set", found)
        assert "revoked-token" not in found
        assert "image tabs: there is no image lint" in found and "behavior agent is on" in found

        service.command("secret", "rm", "main-hook")
        assert "| bulkhead secret set main-hook --config" in failures(service)
        (service.folder / "vault.key").chmod(0o644)
        assert "chmod 600" in failures(service)
        service.configure(data_dir=str(service.config / "below-a-file"))
        assert "FAILED disk" in failures(service)


def test_a_certificate_is_checked_against_its_key(tmp_path):
    private_tls(tmp_path)
    pair = tmp_path / "server.pem"
    service = Service(tmp_path / "service", sandbox=NO_VMM,
                      admin={"tls": {"certificate": str(pair), "key": "vault:tls"}})
    service.close()
    service.set_secret("tls", pair.read_text())
    assert "admin.tls.certificate fits its key" in str(doctor("--config", service.config))
    service.set_secret("tls", "not a key")
    assert "FAILED tls admin.tls: the key is not PEM" in failures(service)


@pytest.mark.parametrize("command", ["doctor", "init"])
def test_root_leaves_nothing_in_the_services_folder(tmp_path, command):
    if os.geteuid() != 0:
        missing("root, to give files away")
    data = tmp_path / "data"
    data.mkdir()
    os.chown(data, 65534, 65534)
    (tmp_path / "bulkhead.yml").write_text("data_dir: data\nadmin: {token: 'vault:admin'}\n"
                                           "vault: {key_file: vault.key}\n")
    done = bulkhead(command, "--config", tmp_path / "bulkhead.yml")
    assert done.returncode == 2 and f"sudo -u '#65534' bulkhead {command}" in done.stderr
    assert not list(data.iterdir())


def test_the_model_is_asked_as_a_review_would_ask_it(tmp_path):
    answers = [[("search", {"text": "ping"})], "In app.py.", "I cannot.",
               Failure(status=400, param="reasoning_effort", message="Use /v1/responses."), "Hi."]
    with model_server(lambda _: answers.pop(0)) as server:
        service = Service(tmp_path, model={"url": f"{server.url}/v1", "name": NAME,
                                           "key": "vault:model", "allow_addresses": ["loopback"]})
        service.close()
        service.set_secret("model", KEY)
        _, lines = doctor("--config", service.config)
        assert f"ok model {NAME} answered with {server.tokens} tokens, and called a tool and " \
            "took its result" in lines
        assert server.asked[0]["tokens"] > 15000
        assert re.search("model .* called no tool", str(doctor("--config", service.config)))
        assert re.search(r"FAILED model .*400, about reasoning_effort: Use /v1/responses.*\| check",
                         failures(service))
        server.context = 4096
        assert "cut a request to 4096 tokens" in failures(service)
