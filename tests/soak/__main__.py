import argparse
import contextlib
import os
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from forge import FAKES, start_forge
from forge.fake import FakeForge, FakePull, FakeRepo
from soak.faults import Faults
from soak.usage import Usage, growth, measure
from support.paths import TEMPLATES
from support.service import Service
from support.serving import FAULTY, START, assert_no_file_left, assert_posted_once, hooks_lost

AT_ONCE, SAMPLES = 25, 10
REPOSITORIES_PER_FORGE = 2
SETTINGS = {
    "defaults": {"agents": ["architecture"], "gate": {"enabled": True}},
    "sandbox": {"timeout_seconds": 20},
    "workflow": {"catch_up_seconds": 5, "lease_seconds": 5, "retry_ms": 100, "attempts": 20},
}


def connect(service: Service, forges: list[FakeForge]) -> None:
    service.configure(forges=[forge.settings(forge.kind) for forge in forges])
    for forge in forges:
        forge.hook_url = f"http://{service.address}/webhooks/{forge.kind}"
        for name, value in forge.secrets(forge.kind).items():
            service.set_secret(name, value)


def outcome(service: Service, pull: FakePull) -> dict | None:
    """The scan of the present head, once it has ended or been given up, and the forge knows."""
    rows = service.query(
        "SELECT COALESCE(s.state, c.status) AS status, s.error FROM reviews v"
        " JOIN scans c ON c.review_id = v.id AND c.generation = v.generation LEFT JOIN steps s"
        " ON s.review_id = v.id AND s.generation = v.generation AND s.state = 'failed'"
        f" WHERE c.head = '{pull.head}' AND (v.state <> 'reviewing' OR s.id IS NOT NULL)")
    return rows[0] if rows and pull.check() and pull.check().settled else None


def open_pulls(repos: list[FakeRepo], faults: Faults) -> list[FakePull]:
    chance, pulls = faults.chance, []
    for _ in range(AT_ONCE):
        repo, unheard = chance.choice(repos), chance.random() < 0.02
        with hooks_lost(repo.forge) if unheard else contextlib.nullcontext():
            pulls.append(repo.open_pull(FAULTY | {"id.txt": f"{chance.random()}\n"}))
        faults.counts["lost_webhook"] += unheard
        if chance.random() < 0.1:
            chance.choice(pulls).push({"note.txt": f"{chance.random()}\n"})
        faults.inject()
    return pulls


def run_round(service: Service, repos: list[FakeRepo], faults: Faults, ends: Counter[str]) -> None:
    """A lost VM may leave a review incomplete, and faults in a row may fail one. Neither may pass,
    and a push must mend both."""
    lost_before = faults.lost_vms
    pulls = open_pulls(repos, faults)
    for _ in range(AT_ONCE // 2):
        time.sleep(faults.chance.uniform(0, 0.5))
        faults.inject()
    excuses = faults.lost_vms - lost_before
    for pull in pulls:
        def wait() -> dict:
            return service.wait_until(lambda: outcome(service, pull), pull.url)
        scan = wait()
        ends[scan["status"]] += 1
        excuses -= scan["status"] == "incomplete"
        if scan["status"] == "failed":
            print(f"{pull.url} failed: {scan['error']}")
        if scan["status"] in ("incomplete", "failed") and excuses >= 0:
            assert pull.check().state != "success"
            pull.push({"again.txt": "Once more.\n"})
            scan = wait()
        assert scan["status"] == "findings", (pull.url, scan, pull.check())
        assert_posted_once(pull)
        pull.close()


def soak(service: Service, forges: list[FakeForge], faults: Faults, reviews: int) -> list[Usage]:
    repos = [forge.create_repo(f"shop{number}", START)
             for forge in forges for number in range(REPOSITORIES_PER_FORGE)]
    samples: list[Usage] = []
    ends: Counter[str] = Counter()
    print("".join(f"{name:>14}" for name in Usage.__annotations__))
    while ends.total() < reviews:
        run_round(service, repos, faults, ends)
        if ends.total() * SAMPLES >= reviews * (len(samples) + 1):
            service.wait_idle()
            assert_no_file_left(service)
            samples.append(measure(service, ends.total()))
            print("".join(f"{value:>14,}" for value in vars(samples[-1]).values()), flush=True)
    for pull in (pull for repo in repos for pull in repo.pulls):
        assert_posted_once(pull)
    assert ends["failed"] <= max(reviews // 50, 3), "too many reviews were given up"
    assert service.command("audit", "verify").returncode == 0
    refused = sum(delivery.status == 503 for forge in forges for delivery in forge.deliveries)
    print(f"First outcomes: {dict(ends)}\nFaults: {dict(faults.counts)}\n"
          f"{refused} webhooks got 503; {len(service.events('vm.start'))} VMs were started")
    return samples


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--reviews", type=int, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sanitised", action="store_true",
                        help="$BULKHEAD has a sanitiser, whose memory grows")
    options = parser.parse_args()
    os.environ.setdefault("BULKHEAD_TEMPLATE_DIR", str(TEMPLATES))
    folder = Path(tempfile.mkdtemp(prefix="bulkhead-soak-"))
    print(f"In {folder}, which is kept after a failure", flush=True)
    with contextlib.ExitStack() as stack:
        forges = [stack.enter_context(start_forge(kind, folder / kind)) for kind in FAKES]
        service = Service(folder / "service", **SETTINGS)
        connect(service, forges)
        faults = Faults(service, forges, random.Random(options.seed))
        samples = soak(stack.enter_context(service), forges, faults, options.reviews)
    problems = growth(samples, len(forges) * REPOSITORIES_PER_FORGE, options.sanitised)
    print("\n".join(problems) or "Nothing was lost or doubled, and nothing leaked.")
    if not problems:
        shutil.rmtree(folder)
    return bool(problems)


sys.exit(main())
