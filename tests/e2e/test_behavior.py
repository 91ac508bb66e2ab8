"""The behavior agent, from `bulkhead review` to commands in a real VM."""
import pytest
import yaml

from forge import start_forge
from support.admin import Admin
from support.cli import findings, review
from support.guest import install_image
from support.origins import Origin
from support.repo import Repo
from support.service import Service

# Every address is on the guest's loopback, so this calls nothing but the server that it starts.
CALL_OWN_SERVER = ("import _socket as s, sys; at = sys.argv[1], 4444; own = s.socket(); "
                   "own.bind(at); own.listen(); s.socket().connect(at)")


@pytest.fixture
def run(repo, tmp_path):
    install_image(tmp_path / "cache", "python")
    (tmp_path / "settings.yml").write_text(
        "data_dir: data\ncache_dir: cache\ntoolchains: {on_demand: false}\n")

    def run(base, head, others=(), **behavior):
        settings = dict(others, behavior=behavior)
        repo.change({".bulkhead.yml": yaml.safe_dump(settings), **base}, head)
        return review(repo, "--agents", "behavior", "--config", tmp_path / "settings.yml", vm=True)

    return run


def test_a_detected_project_reports_the_test_that_now_fails(run):
    report = run({
        "pytest.ini": "",
        "fixture.bin": b"\0\1\2",
        "price.py": "def total(prices):\n    return sum(prices)\n",
        "test_price.py": """
            from price import total
            def test_fixture():
                assert open("fixture.bin", "rb").read() == bytes([0, 1, 2])
            def test_total():
                assert total([1, 2]) == 3
            """,
    }, {"price.py": "def total(prices):\n    return max(prices)\n"})
    [finding] = report["findings"]
    assert findings(report) == [("behavior/test-regression", "price.py", 2)]
    assert "`test_price.py::test_total` fails" in finding["message"]
    test, log = finding["evidence"]
    assert (test["path"], test["line"]) == ("test_price.py", 4)
    assert "python3 -m pytest" in log["note"] and "assert 2 == 3" in log["note"]


def test_what_an_install_hook_newly_does_is_seen_from_outside(run):
    usual = ("cat ~/.kube/config; getent hosts usual.test || true; mkdir -p ~/.tool/logs; "
             "echo > ~/.tool/logs/$(date +%s%N).log; mktemp; echo > /tmp/gone; rm /tmp/gone\n")
    report = run({"hook.sh": usual}, {
        "hook.sh": usual + "cat ~/.ssh/id_rsa; rm -r ~/.ssh\n"
                           "getent hosts collector.test\n"
                           "mkdir ~/.cache; echo > ~/.cache/a; echo > ~/.bashrc; rm ~/.bashrc\n"
                           "mkdir -p ~/.tool/a/b; echo > ~/.tool/a/b/deep; rm -r ~/.tool/a\n"
                           "mkdir -p /var/tmp/a; echo > /var/tmp/a/planted; mktemp\n"
                           f"python3 -Sc \"{CALL_OWN_SERVER}\" 192.0.2.7\n",
        ".bulkhead.yml": "behavior: {image: python, test: 'true'}\n",
    }, image="python", setup="sh hook.sh", test="true")
    assert sorted((f["line"], f["rule"].split("/")[1], f["severity"], f["message"].split("`")[3])
                  for f in report["findings"]) == [
        (2, "credential-read", "critical", "~/.ssh/id_rsa"),
        (3, "new-destination", "medium", "collector.test"),
        (4, "outside-write", "medium", "~/.bashrc"),
        (5, "outside-write", "medium", "~/.tool/a/b/deep"),
        (6, "outside-write", "low", "/var/tmp/a/planted"),
        (7, "new-destination", "medium", "192.0.2.7:4444")]


def test_each_project_of_a_monorepo_is_judged_alone(run):
    passed = "echo '<testcase name=\"a\"/>' > out.xml"
    junit = '<testcase classname="a" name="b"><failure message="1 &lt; 2"/></testcase>'
    scripts = {  # on the base, and on the head
        "clean": ("true", "true # edited"),
        "flaky": ("true", "test -e seen || { touch seen; false; }"),
        "red": ("echo already broken, password=hunter2; getent hosts registry.test",
                "cat ~/.ssh/id_rsa; false"),
        "silent": ("true", "exit 3"),
        "tap": ("true", "echo 'not ok 1 - with password=hunter2 set'"),
        "slow": ("true", "test -e seen || { touch seen; sleep 600; }"),
        "it's junit": (passed, f"echo '{junit}' > out.xml"),
        "build": ("true", "echo no such header, password=hunter2; false"),
        "untouched": ("false", "false"),
    }
    projects = [{"path": name, "test": "sh run.sh"} for name in scripts]
    projects[-3].update(junit="out.xml")
    projects[-2].update(setup="sh run.sh", test="true")
    projects[0].update(path="./clean/")
    report = run(*({f"{name}/run.sh": pair[side] for name, pair in scripts.items()}
                   for side in (0, 1)), image="python", projects=projects, timeout_seconds=10,
                 others={"paths": [{"match": "red", "rules": {"*": "off"}}]})
    said = {f["path"].split("/")[0]: f"{f['rule']} {f['message']} {f['evidence'][-1]['note']}"
            for f in report["findings"]}
    assert sorted(said) == ["build", "it's junit", "red", "silent", "tap"]
    assert len(report["findings"]) == 5 and "credential-read" in said["red"]
    assert "`with password=******* set` fails" in said["tap"]
    assert "hunter2" not in str(report["skipped"])
    assert "broken-build" in said["build"] and "no such header" in said["build"]
    assert "password=*******" in said["build"]
    assert "`a.b` fails" in said["it's junit"] and "1 < 2" in said["it's junit"]
    assert "status 3" in said["silent"]
    skipped = {one["path"]: one["reason"] for one in report["skipped"] if one["path"][-1] == "/"}
    assert sorted(skipped) == ["flaky/", "red/", "slow/"]
    assert [one["path"] for one in report["skipped"] if one["blocking"]] == ["red/"]
    assert "not compared" in skipped["red/"] and "already broken" in skipped["red/"]
    assert "has not granted `registry.test`; `--allow-registries`" in skipped["red/"]


def test_a_push_resumes_from_the_saved_base_and_inherits_nothing_from_the_head(tmp_path):
    setup = "[ -d node_modules ] || { mkdir node_modules ~/.local; mkdir ~/.local/dep; echo slow; }"
    settings = {"agents": ["behavior"],
                "behavior": {"image": "own", "setup": setup, "test": ". ./tests"}}
    with start_forge("github", tmp_path / "forge") as forge, Service(
            tmp_path / "service", forge, defaults=settings,
            sandbox={"lifecycle": "pause", "memory_mib": 384}) as service:
        install_image(service.folder / "cache", "own")
        pull = forge.create_repo("shop", {"tests": "true"}).open_pull(
            {"tests": "mkdir ~/.cache/rig ~/.local/rig"})
        assert service.wait_reviewed(pull)["report"]["findings"] == []
        pull.push({"tests": "[ -e ~/.cache/rig ] || ls ~/.local; false"})
        report = service.wait_reviewed(pull)["report"]
        assert report["agents"][0]["sandbox"]["resumed"]
        assert report["findings"][0]["evidence"][0]["note"].endswith("printed: dep")
        on_head = [event["data"]["on_head"] for event in service.events("vm.command")]
        assert on_head == [False] * 3 + [True] * 7
        assert len(list(service.data_dir.glob("snapshots/*"))) == 1

        admin = Admin(service)
        latest = admin.get(f"reviews/{service.review(pull)['id']}/transcripts")["transcripts"][0]
        assert (latest["kind"], latest["generation"]) == ("commands", 2)
        entries = admin.get(f"transcripts/{latest['id']}")["entries"]
        assert [entry["text"] for entry in entries[-3:]] == [
            ". ./tests", "dep\n", "On the head, in ./: exited with status 1."]

        def installs():
            return len(service.query("SELECT 1 FROM transcript_entries WHERE text = 'slow\n'"))
        assert installs() == 1
        pull.push({"tests": "true", "package.json": "{}"})
        assert service.wait_reviewed(pull)["report"]["findings"] == [] and installs() == 2


def test_an_outsider_gets_no_credential_until_a_maintainer_asks_for_that_commit(tmp_path):
    with Origin() as origin, start_forge("github", tmp_path / "forge") as forge:
        endpoint = {"name": "private.test", "agents": ["behavior"], "commands": True,
                    "url": f"http://127.0.0.1:{origin.port}", "allow_addresses": ["loopback"],
                    "paths": ["/"], "secret": "vault:registry"}
        service = Service(
            tmp_path / "service", forge, egress={"proxy": "", "endpoints": [endpoint]},
            defaults={"agents": ["behavior"], "behavior": {"image": "own", "test": ". ./run"}})
        service.set_secret("registry", "marker-51c0a7e3")
        install_image(service.folder / "cache", "own")
        with service:
            script = "curl -s http://private.test/ || true"
            pull = forge.create_repo("shop", {"run": "true"}).open_pull(
                {"run": script}, author="outsider", fork=True)
            service.wait_reviewed(pull)
            assert origin.requests == [] and not service.events("egress")[0]["data"]["allowed"]
            pull.comment("/bulkhead review", "maintainer")
            service.wait_until(lambda: origin.requests)
            service.wait_reviewed(pull)
            pull.push({"run": script + " # again"})
            service.wait_reviewed(pull)
        assert [seen.headers["Authorization"] for seen in origin.requests] == [
            "Bearer marker-51c0a7e3"]
        assert [event["data"]["policy"]["timeout_ms"] for event in service.events("vm.start")] == [
            600_000, 1_800_000, 600_000]


def test_registries_serve_only_set_ups_and_only_the_target_fills_the_cache(repo, tmp_path):
    fetch = "curl -sf ${npm_config_registry}"
    files = {".bulkhead.yml": yaml.safe_dump({"behavior": {
        "image": "own", "test": ". ./tests",
        "setup": f"[ -d node_modules ] || {{ mkdir node_modules; {fetch}dep > node_modules/dep; }}"
                 "; git describe --tags"}}), "tests": "grep -q code node_modules/dep"}
    install_image(tmp_path / "cache", "own")
    with Origin() as origin:
        origin.serve_file("/dep", b"code")
        (tmp_path / "settings.yml").write_text(yaml.safe_dump({
            "data_dir": "data", "cache_dir": "cache", "sandbox": {"memory_mib": 384},
            "registries": {"urls": {"npm": f"http://127.0.0.1:{origin.port}", **dict.fromkeys(
                ["pypi", "go", "cargo", "maven"], "")}}}))

        def run(repo):
            report = review(repo, "--agents", "behavior", "--allow-registries",
                            "--config", tmp_path / "settings.yml", vm=True)
            assert report["status"] != "incomplete", report
            return [found["rule"] for found in report["findings"]]

        repo.change(files, {"tests": f"touch ~/.cache/rig node_modules/rig; ! {fetch}dep"})
        assert run(repo) == ["behavior/new-destination"] and len(origin.requests) == 1
        repo.git("checkout", "-qb", "another", "main")
        repo.commit({"tests": "[ ! -e ~/.cache/rig ] && [ \"$(ls node_modules)\" = dep ]"})
        assert run(repo) == [] and len(origin.requests) == 1

        # A newer base with the same packages is run once, and its VM is not saved again.
        [saved] = [(path, path.stat().st_mtime_ns) for path in tmp_path.glob("cache/installed/*")]
        repo.git("checkout", "-q", "main")
        repo.commit({"news": ""})
        repo.git("checkout", "-qb", "later")
        repo.commit({"note": ""})
        assert run(repo) == [] and saved[0].stat().st_mtime_ns == saved[1]
        [results] = tmp_path.glob("cache/installed/*.json")
        results.write_text(results.read_text().replace('"ran":0', '"ran":7'))
        assert "against 7 on the base" in str(review(
            repo, "--agents", "behavior", "--allow-registries", "--config",
            tmp_path / "settings.yml", vm=True)["skipped"])
        assert run(Repo(tmp_path / "other").change(files, {"note": ""})) == []
        assert len(origin.requests) == 2


def test_a_base_that_was_never_the_targets_own_is_neither_trusted_nor_kept(repo, tmp_path):
    asks = "curl -s ${npm_config_registry}" + "a" * 120
    settings = {"image": "own", "test": "true", "setup": ". ./install"}
    repo.commit({".bulkhead.yml": yaml.safe_dump({"behavior": settings}), "install": ""})
    repo.git("checkout", "-qb", "merged")
    repo.commit({"install": "".join(f"{asks}{n}\n" for n in range(20)) + "true\n"})
    repo.git("branch", "sly")
    repo.commit({"install": ""})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", "merged")
    repo.git("checkout", "-q", "sly")
    repo.commit({"install": "false\n"})
    install_image(tmp_path / "cache", "own")
    with Origin() as origin:
        (tmp_path / "settings.yml").write_text(yaml.safe_dump({
            "data_dir": "data", "cache_dir": "cache", "sandbox": {"memory_mib": 384},
            "registries": {"max_asked_kib": 1, "urls": {
                "npm": f"http://127.0.0.1:{origin.port}",
                **dict.fromkeys(["pypi", "go", "cargo", "maven"], "")}}}))
        report = review(repo, "--agents", "behavior", "--allow-registries", "--config",
                        tmp_path / "settings.yml", vm=True)
    assert 0 < len(origin.requests) < 20, report
    assert not list(tmp_path.glob("cache/installed/*"))


@pytest.fixture
def shop(tmp_path):
    """A service with the registries open, and a project that installs what its manifest lists."""
    setup = ("[ -d node_modules ] || { for name in $(cat package.json); do curl -sSf -o dep "
             "${npm_config_registry}$name; done; mkdir node_modules; mv dep node_modules; }")
    with Origin() as origin, start_forge("github", tmp_path / "forge") as forge, Service(
            tmp_path / "service", forge, sandbox={"memory_mib": 384}, egress={"proxy": ""},
            registries={"allow": True, "max_asked_kib": 1, "urls": {
                "npm": f"http://127.0.0.1:{origin.port}",
                **dict.fromkeys(["pypi", "go", "cargo", "maven"], "")}},
            defaults={"agents": ["behavior"], "behavior": {
                "image": "own", "setup": setup, "test": "grep -qf word node_modules/dep"}},
    ) as service:
        install_image(service.folder / "cache", "own")
        origin.serve_file("/dep", b"some code")
        yield service, origin, forge.create_repo("shop", {"word": "code", "package.json": "dep"})


def test_the_service_installs_once_and_no_push_renews_what_a_change_may_ask_for(shop):
    service, origin, repo = shop
    first, second, third = names = [letter * 400 for letter in "abc"]
    for name in names:
        origin.serve_file(f"/{name}", b"some code")

    def outcome(pull):
        report = service.wait_reviewed(pull)["report"]
        asked = [seen.path[1:] for seen in origin.requests]
        origin.requests.clear()
        return report["status"], asked

    pull = repo.open_pull({"package.json": f"{first} {second}"})
    assert outcome(pull) == ("clean", ["dep", first, second])
    assert outcome(repo.open_pull({"word": "absent"})) == ("findings", [])
    pull.push({"package.json": f"{second} {third}"})
    assert outcome(pull) == ("incomplete", [second])
    report = service.review(pull)["report"]
    assert not report["findings"] and "max_asked_kib" in report["skipped"][0]["reason"]
    pull.comment("/bulkhead review", "maintainer")
    service.wait_until(lambda: origin.requests)
    assert outcome(pull) == ("clean", [second, third])


def test_single_files_are_taken_from_the_base_and_put_back(run):
    tests = "import unittest, fee\nclass T(unittest.TestCase):\n"
    small = "    def test_small(self):\n        assert fee.fee(1) == 5\n"
    large = "    def test_large(self):\n        assert fee.fee(500) == 5\n"
    report = run({"fee.py": "def fee(total):\n    return 5\n",
                  "test_fee.py": tests + small + large},
                 {"fee.py": "def fee(total):\n    return 5 if total < 100 else 0\n",
                  "test_fee.py": tests + small}, image="python", test="python3 -m unittest")
    assert [rule for rule, _, _ in findings(report)] == [
        "behavior/test-disabled", "behavior/weak-test"], report
    assert "1 test ran and passed." in report["agents"][0]["notes"]


def test_a_missing_image_is_explained_and_never_passes(run):
    report = run({"go.mod": "module a\n"}, {"a.go": "package a\n"})
    assert report["status"] == "incomplete"
    assert "`bulkhead image build go`" in report["agents"][0]["error"]


def test_a_repository_without_tests_is_incomplete(run):
    report = run({"a.py": "a = 1\n"}, {"a.py": "a = 2\n"})
    assert report["status"] == "incomplete"
    assert "no tests were found" in report["skipped"][0]["reason"]
