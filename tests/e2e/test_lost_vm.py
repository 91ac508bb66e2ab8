"""A VM that dies costs only its own agent's findings."""
import contextlib
import os
import signal

from support.processes import vmms_of
from support.publishing import SUMMARY
from support.samples import SQL_INJECTION
from support.serving import FAULTY, serving

RULES = {"security": "security/sql-injection", "bloat": "bloat/debugger",
         "architecture": "architecture/cycle"}


def kill_a_vm(service):
    with contextlib.suppress(OSError):
        for pid in vmms_of(service.process.pid)[:1]:
            os.kill(pid, signal.SIGKILL)


def review_and_kill(service):
    started = len(service.events("vm.start"))
    pull = service.repo.open_pull(FAULTY | {"db.py": "breakpoint()\n" + SQL_INJECTION})
    service.wait_until(lambda: len(service.events("vm.start")) >= started + len(RULES), "the VMs")
    kill_a_vm(service)
    return pull, service.wait_reviewed(pull)["status"]


def test_the_other_agents_findings_are_posted(tmp_path):
    with serving(tmp_path, defaults={"agents": list(RULES)}) as service:
        # On a fast machine the kill may come after the VM has reported.
        for _ in range(20):
            pull, status = review_and_kill(service)
            if status != "findings":
                break
        assert status == "incomplete", service.log
        (summary,) = [c.body for c in pull.comments() if c.body.startswith(SUMMARY)]
        finished = [agent for agent in RULES if f"| `{agent}` | finished |" in summary]
        assert len(finished) == 2 and "Review incomplete" in summary
        posted = "".join(thread.body for thread in pull.threads())
        assert all(RULES[agent] in posted for agent in finished)
        assert pull.check().state != "success"
