"""The bloat and architecture agents through `bulkhead review`. tests/unit/agents/cases has more."""
from support.cli import NATIVE, bulkhead, findings, review
from support.repo import Repo

TOTAL = """
def {name}({items}, rate):
    total = 0
    for item in {items}:
        if item.quantity <= 0:
            continue
        price = item.price * item.quantity
        if item.discount:
            price -= price * item.discount
        total += round(price, 2)
    return total + total * rate
"""


def test_both_agents_find_their_faults_in_virtual_machines(tmp_path):
    repo = Repo(tmp_path / "repo").change({
        "shop/__init__.py": "",
        "shop/orders.py": "from shop import prices\n\nSTEP = prices.STEP\n"
                          + TOTAL.format(name="order_total", items="items"),
        "shop/prices.py": "STEP = 5\n",
    }, {
        "shop/prices.py": "import os\nfrom shop import orders\n\nSTEP = 5\nALL = orders\n",
        "shop/quotes.py": TOTAL.format(name="quote_total", items="rows"),
    })
    report = review(repo, "--agents", "bloat,architecture", vm=True)
    assert findings(report) == [
        ("architecture/cycle", "shop/prices.py", 2),
        ("bloat/duplicate", "shop/quotes.py", 1),
        ("bloat/unused-import", "shop/prices.py", 1),
    ]


def test_layers_come_from_the_target_branch(tmp_path):
    repo = Repo(tmp_path / "repo").change({
        ".bulkhead.yml": "layers: [web, core]\nforbidden_imports: [{from: core, to: socket}]\n",
        "web/views.py": "PAGE = 1\n",
        "core/model.py": "SIZE = 1\n",
    }, {
        ".bulkhead.yml": "layers: []\n",
        "core/model.py": "from web import views\nimport socket\n\nSIZE = views.PAGE, socket\n",
    })
    report = review(repo, "--agents", "architecture")
    assert findings(report) == [("architecture/forbidden-import", "core/model.py", 2),
                                ("architecture/layer", "core/model.py", 1)]
    assert report["dependencies"] == [{"from": "core", "to": "web", "change": "added"}]


def test_large_binaries_and_compiled_files(tmp_path):
    repo = Repo(tmp_path / "repo").change({"README": "Shop\n"}, {
        "assets/video.bin": bytes(range(256)) * 5000,
        "assets/walk.bin": bytes(range(256)) * 5001,
        "assets/icon.bin": bytes(range(256)) * 50,
        "tool.o": bytes(range(256)),
    })
    assert findings(review(repo, "--agents", "bloat")) == [
        ("bloat/build-output", "tool.o", 1), ("bloat/large-binary", "assets/video.bin", 1)]


def test_a_large_input_of_a_test_draws_no_comment(repo):
    repo.change({"README": "Shop\n"}, {"tests/data/scan.png": bytes(range(256)) * 5000,
                                       "web/intro.bin": bytes(range(256)) * 5001})
    found = review(repo, "--agents", "bloat")["findings"]
    assert [(each["path"], each["severity"]) for each in found] == [
        ("web/intro.bin", "medium"), ("tests/data/scan.png", "low")]


def test_the_evidence_of_a_cycle_shows_each_other_import_once(repo):
    repo.change({"a.py": "import b, c\n", "b.py": "", "c.py": "", "d.py": ""},
                {"b.py": "import d\n", "c.py": "import d\n", "d.py": "import a\n"})
    cycle, = review(repo, "--agents", "architecture")["findings"]
    assert [(place["path"], place["line"]) for place in [cycle, *cycle["evidence"]]] == [
        ("b.py", 1), ("d.py", 1), ("a.py", 1), ("c.py", 1)]


def test_parsing_does_not_grow_with_the_repository(tmp_path):
    def bytes_parsed(modules):
        base = {f"shop/m{n}.py": f"from shop import m{n + 1}\ndef f{n}():\n    return m{n + 1}\n"
                for n in range(modules)}
        base["shop/orders.py"] = TOTAL.format(name="order_total", items="items")
        repo = Repo(tmp_path / str(modules)).change(base, {
            "shop/quotes.py": "from shop import m0\n\nALL = m0\n"
                              + TOTAL.format(name="quote_total", items="rows")})
        report = review(repo, "--agents", "bloat,architecture")
        assert findings(report) == [("bloat/duplicate", "shop/quotes.py", 5)]
        return sum(agent["stats"]["bytes_parsed"] for agent in report["agents"])

    assert bytes_parsed(20) == bytes_parsed(200)


def test_the_summary_has_a_table_of_package_changes(repo):
    repo.change({"package.json": '{"dependencies": {"qs": "6.11.0"}}'},
                {"package.json": '{"dependencies": {"qs": "6.5.0", "a|b @all": "1.0.0"}}'})
    page = bulkhead("review", "--repo", repo.path, *NATIVE, "--agents", "architecture",
                    "--format", "markdown").stdout
    assert "| **Downgraded** | `qs` | `6.11.0` | `6.5.0` | `package.json` |\n" in page
    assert "| Added | `a/b @all` |  | `1.0.0` | `package.json` |\n" in page


def test_a_migration_forks_from_one_that_the_target_gained(repo):
    def migration(name, parent):
        return {f"db/versions/{name}.py": f"revision = {name!r}\ndown_revision = {parent!r}\n"}

    repo.change(migration("a1", None), migration("b2", "a1"))
    assert findings(review(repo, "--agents", "architecture")) == []
    repo.git("checkout", "-q", "main")
    repo.commit(migration("c3", "a1"))
    repo.git("checkout", "-q", "change")
    assert findings(review(repo, "--agents", "architecture")) == [
        ("architecture/missing-migration", "db/versions/b2.py", 2)]


def test_a_bundle_is_listed_and_not_parsed(repo):
    bundle = "function __webpack_require__(id) {}\n" + "exports.f = () => 1;\n" * 30_000
    repo.change({"app.js": bundle}, {"app.js": bundle + "debugger;\n"})
    report = review(repo, "--agents", "bloat,architecture")
    assert [skip["path"] for skip in report["skipped"]] == ["app.js"]
    assert [agent["stats"]["bytes_parsed"] for agent in report["agents"]] == [0, 0]
