"""Measures the orchestrator against a fake GitHub. docs/scaling.md explains each figure."""
import asyncio
import json
import os
import sqlite3
import statistics
import sys
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from multiprocessing import get_context
from pathlib import Path

from generated import module, path_of
from measure import show
from support.paths import TEMPLATES
from support.postgres import Postgres
from support.processes import processes_using
from support.service import Service
from support.serving import FAULTY, hooks_lost, serving

REVIEWS, WAITING, IDLE_SECONDS = 20, 10_000, 30
WEBHOOKS, CONNECTIONS, WEBHOOK_BYTES = 4096, 64, 25_000
MEMORY_TARGET_MIB, PUSH_FILES = 64, 5000


def percentile(samples, share):
    return sorted(samples)[min(len(samples) - 1, int(len(samples) * share))]


def cpu_seconds(service, pid=None):
    fields = Path(f"/proc/{pid or service.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def status(service, key):
    lines = Path(f"/proc/{service.process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{key}:"))


def count(service, table):
    return service.query(f"SELECT COUNT(*) AS n FROM {table}")[0]["n"]


def database_bytes(service):
    return service.query("SELECT SUM(pgsize - unused) AS n FROM dbstat")[0]["n"]


def seconds_between(first, last):
    return (datetime.fromisoformat(last) - datetime.fromisoformat(first)).total_seconds()


def measure_reviews(service):
    print(f"{REVIEWS} reviews, one after another, each with three VMs and one finding")
    service.wait_reviewed(service.repo.open_pull(FAULTY))
    tables = {table: count(service, table) for table in ("steps", "events")}
    size, cpu, requests = database_bytes(service), cpu_seconds(service), len(service.forge.requests)
    overheads, agents = [], []
    for _ in range(REVIEWS):
        pull = service.repo.open_pull(FAULTY)
        service.wait_idle()
        review = service.review(pull)
        times = [agent["ms"] / 1000 for agent in review["report"]["agents"]]
        agents.append(sum(times))
        overheads.append(seconds_between(review["created_at"], review["updated_at"]) - max(times))
    show("orchestrator CPU for each", f"{(cpu_seconds(service) - cpu) / REVIEWS * 1000:.0f} ms")
    show("VM time for each, median", f"{statistics.median(agents):.2f} s")
    show("webhook to posted, less the slowest agent: median, p95",
         f"{statistics.median(overheads):.2f} s, {percentile(overheads, 0.95):.2f} s")
    for table, before in tables.items():
        show(f"{table} for each", f"{(count(service, table) - before) / REVIEWS:.0f}")
    show("forge requests for each", f"{(len(service.forge.requests) - requests) / REVIEWS:.0f}")
    show("database bytes for each", f"{(database_bytes(service) - size) / REVIEWS:,.0f}")


def measure_pushes(service):
    print(f"{REVIEWS} pushes to one pull request, in a repository of {PUSH_FILES:,} files")
    repo = service.forge.create_repo("large", {path_of(n): module(n, 2) for n in range(PUSH_FILES)})
    pull = repo.open_pull(FAULTY)
    service.wait_reviewed(pull)
    overheads = []
    for number in range(REVIEWS):
        pull.push({"note.py": f"print({number})\n"})
        service.wait_idle()
        review = service.review(pull)
        [push] = service.query("SELECT MAX(received_at) AS ms FROM deliveries"
                               " WHERE event = 'pull_request.synchronize'")
        posted = datetime.fromisoformat(review["updated_at"]).timestamp()
        slowest = max(agent["ms"] for agent in review["report"]["agents"])
        overheads.append(posted - (push["ms"] + slowest) / 1000)
    show("push to posted, less the slowest agent: median, p95",
         f"{statistics.median(overheads):.2f} s, {percentile(overheads, 0.95):.2f} s (target: 0.5)")


def copy_first_review(service, copies):
    with sqlite3.connect(service.data_dir / "bulkhead.db") as db:
        db.execute("CREATE TEMP TABLE numbers (n)")
        db.executemany("INSERT INTO numbers VALUES (?)", [(1000 + n,) for n in range(copies)])
        for table, key, changes in [("reviews", "id", {"id": "n", "number": "n"}),
                                    ("scans", "review_id", {"review_id": "n"}),
                                    ("steps", "review_id", {"id": "NULL", "review_id": "n"})]:
            columns = [changes.get(row[1], row[1])
                       for row in db.execute(f"PRAGMA table_info({table})")]
            db.execute(f"INSERT INTO {table} SELECT {', '.join(columns)}"
                       f" FROM {table}, numbers WHERE {key} = 1")
    db.close()


def measure_waiting(service):
    print(f"{WAITING:,} waiting reviews (copies of a real one's rows)")
    service.stop()
    copy_first_review(service, WAITING)
    service.start().wait_reviewed(service.repo.open_pull(FAULTY))
    page, listed = {"next_before": 0}, 0
    while page["next_before"] is not None:
        _, page = service.admin(f"/api/v1/reviews?state=waiting&before={page['next_before']}")
        listed += len(page["reviews"])
    assert listed >= WAITING
    cpu = cpu_seconds(service)
    time.sleep(IDLE_SECONDS)
    peak = status(service, "VmHWM") / 1024
    show("peak resident memory, after a review and listing them all",
         f"{peak:.1f} MiB (target: under {MEMORY_TARGET_MIB})")
    show(f"CPU over {IDLE_SECONDS} idle seconds", f"{(cpu_seconds(service) - cpu) * 1000:.0f} ms")
    show("threads; processes, with the launcher",
         f"{status(service, 'Threads')}; {len(processes_using(service.folder))}")
    return peak < MEMORY_TARGET_MIB


async def send_all(address, messages):
    async def connection():
        reader, writer = await asyncio.open_connection(*address.split(":"))
        while messages:
            began = time.perf_counter()
            writer.write(messages.pop())
            assert b" 202 " in await reader.readuntil(b"\r\n\r\n")
            assert b"queued" in await reader.readline()
            latencies.append(time.perf_counter() - began)
        writer.close()

    latencies, start = [], time.perf_counter()
    await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))
    return len(latencies) / (time.perf_counter() - start), latencies


def flood(address, hooks):
    messages = []
    for number in range(WEBHOOKS):
        headers, body = hooks[number % len(hooks)]
        headers = headers | {"X-GitHub-Delivery": uuid.uuid4(), "Content-Length": len(body)}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        messages.append(f"POST /webhooks/main HTTP/1.1\r\nHost: x\r\n{lines}\r\n".encode() + body)
    return asyncio.run(send_all(address, messages))


def commit_rate(path, body):
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (body)")
    start = time.perf_counter()
    for _ in range(WEBHOOKS):
        db.execute("INSERT INTO t VALUES (?)", (body,))
    return WEBHOOKS / (time.perf_counter() - start)


def measure_webhooks(service):
    print(f"{WEBHOOKS} signed 25 KB webhooks on {CONNECTIONS} connections, while 8 reviews run")
    hooks = []
    for _ in range(8):
        with hooks_lost(service.forge):
            service.repo.open_pull(FAULTY)
        payload = service.forge.last_delivery.payload
        payload["pull_request"]["body"] = "x" * (WEBHOOK_BYTES - len(json.dumps(payload)))
        body = json.dumps(payload).encode()
        hooks.append((service.forge.hook_headers("pull_request", body), body))
    # The service stores the event that it read, and not the whole body.
    references = {size: commit_rate(service.folder / f"{size}.db", body[:size])
                  for size in (len(body), 1000)}
    cpu, started = cpu_seconds(service), len(service.events("vm.start"))
    with ProcessPoolExecutor(1, get_context("spawn")) as client:
        rate, latencies = client.submit(flood, service.address, hooks).result()
    show("acknowledged a second", f"{rate:,.0f}")
    show("orchestrator CPU for each, with its share of the steps",
         f"{(cpu_seconds(service) - cpu) / WEBHOOKS * 1000:.1f} ms")
    show("latency: median, p99", f"{statistics.median(latencies) * 1000:.0f} ms,"
         f" {percentile(latencies, 0.99) * 1000:.0f} ms")
    show("VMs started meanwhile", len(service.events("vm.start")) - started)
    for size, reference in references.items():
        show(f"one SQLite commit with fsync for each {size:,} bytes, a second",
             f"{reference:,.0f}; ratio {rate / reference:.2f}")


def measure_queue(folder, forge, name, postgres, backlog):
    """The steps do nothing: each reconciles a pull request that was never reviewed."""
    with Service(folder / f"{name}-{backlog}", forge, postgres) as service:
        service.stop()
        numbers = (f"WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers"
                   f" WHERE n < {backlog}) SELECT")
        service.query(f"INSERT INTO repositories (forge, forge_id, name, connected_at) {numbers}"
                      " 'main', n, 'acme/shop', 0 FROM numbers WHERE n <= 100")
        service.query("INSERT INTO reviews (repository_id, number, created_at, updated_at)"
                      f" {numbers} n % 100 + 1, n, 0, 0 FROM numbers")
        service.query("INSERT INTO steps (review_id, repository_id, generation, name, subject,"
                      " pool, priority, turn, due_at) SELECT id, repository_id, 0,"
                      " 'reconcile', '', 'forge', 0, id, 0 FROM reviews")
        if postgres:
            service.query("ANALYZE")
        service.start()
        cpu = cpu_seconds(service)
        time.sleep(5)
        cpu = cpu_seconds(service) - cpu
        backends = service.query("SELECT pid FROM pg_stat_activity"
                                 " WHERE application_name = 'bulkhead'") if postgres else []
        server_cpu = sum(cpu_seconds(service, backend["pid"]) for backend in backends)
        service.stop()
        [done] = service.query("SELECT COUNT(*) AS n, MAX(finished_at) - MIN(started_at) AS ms"
                               " FROM steps WHERE state = 'done'")
        show(f"{name}, {backlog:,} steps queued",
             f"{done['n'] / done['ms'] * 1000:,.0f} a second; CPU for each"
             f" {cpu / done['n'] * 1000:.1f} ms"
             + (f", and {server_cpu / done['n'] * 1000:.1f} ms in the server" if postgres else ""))


def main():
    os.environ.setdefault("BULKHEAD_TEMPLATE_DIR", str(TEMPLATES))
    print(f"{os.cpu_count()} cores, with a load of {os.getloadavg()[0]:.1f} before starting")
    with tempfile.TemporaryDirectory() as name, serving(Path(name)) as service:
        measure_reviews(service)
        measure_pushes(service)
        small_enough = measure_waiting(service)
        measure_webhooks(service)
        service.stop()
        print("Empty steps claimed and committed by one node, from 100 repositories")
        with Postgres() as server:
            for backlog in (1000, 20_000):
                measure_queue(Path(name), service.forge, "SQLite", None, backlog)
                measure_queue(Path(name), service.forge, "PostgreSQL", server.create_database(),
                              backlog)
    return 0 if small_enough else 1


if __name__ == "__main__":
    sys.exit(main())
