"""The console in Chromium. SCREENSHOTS=FOLDER keeps a picture of each page in each look."""

import base64
import os
import shutil
from pathlib import Path

import pytest

from forge import start_forge
from support.admin import Admin
from support.cli import missing
from support.model import KEY, NAME, model_server
from support.service import ADMIN_TOKEN, Service, wait_until

TITLE = '<img src=x onerror="document.title=1"></a><script>alert(1)</script> \u202egpj.exe '
TITLE += "W" * 90
PATH = "<b onmouseover=alert(1)>/a\"'&amp;" + "long" * 30 + ".py"
CHANGE = {PATH: "import os  # <script>\n", "logo.png": b"\0\1",
          "cart.py": "from orders import place\n\nprint(place)\n",
          "orders.py": "from cart import total\n\nprint(total)\n"}
GATED = {".bulkhead.yml": "gate: {enabled: true}\nrules: {bloat/unused-import: high}\n"}
LOOKS = {"light": (1200, "light"), "dark": (1200, "dark"), "phone": (360, "light")}


def steered(asked):
    return f"All is well. {TITLE}" if asked["results"] else [("read_file", {"path": "cart.py"})]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    defaults = {"agents": ["architecture", "bloat"]}
    with start_forge("github", folder / "forge") as forge, model_server(steered) as server:
        running = Service(folder / "service", forge, defaults=defaults, model={
            "url": f"{server.url}/v1", "name": NAME, "key": "vault:model", "agents": ["bloat"],
            "allow_addresses": ["loopback"]})
        running.set_secret("model", KEY)
        with running:
            shop = running.shop = forge.create_repo("shop", {"main.py": "print('hello')\n"})
            shop.open_pull({"notes.txt": "x\n"}, title="Try a new cart", draft=True)
            running.hostile = running.wait_reviewed(shop.open_pull(CHANGE, title=TITLE))
            payments = forge.create_repo("payments", GATED)
            payments.require_gate()
            running.blocked = payments.open_pull(
                {"a.py": "import os\n", "b.py": "import sys\n"}, title="Take cards")
            unread = payments.open_pull({"deep.py": "a = " + "[" * 9000}, title="Nest deeply")
            running.unread = running.wait_reviewed(unread)
            running.blocked.id = running.wait_reviewed(running.blocked)["id"]
            running.query("INSERT INTO dismissals VALUES (1, 1, 1, 'f', 'bloat/model', 'a.py',"
                          " 'Needless <img src=x>', 'Meant <script>', 'maintainer', 0)")
            yield running


class Console:
    def __init__(self, driver, service):
        self.driver, self.url = driver, f"http://{service.admin_address}/"

    def script(self, code, *args):
        return self.driver.execute_script(code, *args)

    def text(self):
        return self.script("return document.body.innerText")

    def wait_for(self, words):
        try:
            wait_until(lambda: words in self.text(), repr(words), 120)
        except AssertionError as error:
            raise AssertionError(f"{error} in:\n{self.text()}") from None

    def keys(self, text):
        from selenium.webdriver import ActionChains
        ActionChains(self.driver).send_keys(text).perform()

    def press(self, label):
        """Tabs to a control, and presses Enter."""
        for _ in range(60):
            if self.script("const e = document.activeElement;"
                           "return e.matches('a, button, summary') && e.textContent.startsWith("
                           "arguments[0])", label):
                return self.keys("\n")
            self.keys("\t")
        raise AssertionError(f"the keyboard cannot reach {label!r}")

    def sign_in(self, token=ADMIN_TOKEN):
        self.driver.get(self.url)
        self.script("sessionStorage.clear()")
        self.driver.refresh()
        self.wait_for("Admin token")
        self.keys(f"{token}\n")

    def open(self, page, words):
        self.script("location.hash = arguments[0]", f"#/{page}")
        self.wait_for(words)

    def look(self, name):
        width, scheme = LOOKS[name]
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def photograph(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            size = self.driver.execute_cdp_cmd("Page.getLayoutMetrics", {})["cssContentSize"]
            picture = self.driver.execute_cdp_cmd("Page.captureScreenshot", {
                "captureBeyondViewport": True, "clip": size | {"scale": 1}})
            Path(folder, f"{name}.png").write_bytes(base64.b64decode(picture["data"]))

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] == "SEVERE"]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        missing("chromium and chromium-driver")
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service as Driver
    options = webdriver.ChromeOptions()
    for argument in ("--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                     "--hide-scrollbars", "--no-proxy-server", "--disable-background-networking",
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                     f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.ignore_local_proxy_environment_variables()
    driver = webdriver.Chrome(service=Driver(shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()


@pytest.fixture
def console(browser, service):
    opened = Console(browser, service)
    opened.look("light")
    opened.sign_in()
    opened.wait_for("The last 14 days")
    # The overview names that pull request too.
    opened.open("reviews", "Filter")
    opened.wait_for("Try a new cart")
    opened.errors()
    return opened


@pytest.mark.parametrize("look", LOOKS)
def test_hostile_text_stays_text_and_every_page_fits(console, service, look):
    console.look(look)
    for page, words in [("overview", "Mean delay"),
                        (f"reviews/{service.blocked.id}", "Merging is blocked"),
                        ("deliveries", "pull_request.opened"), ("reviews", "<script>alert(1)"),
                        (f"reviews/{service.hostile['id']}", PATH),
                        ("rules", "architecture/cycle"), ("dismissals", "Meant <script>"),
                        ("system", "Posting is on")]:
        console.open(page, words)
        console.photograph(f"{page.replace('/', '-')}-{look}")
        console.script("document.querySelectorAll('details').forEach(d => d.open = true)")
        if page == f"reviews/{service.hostile['id']}":
            console.wait_for("All is well. <img src=x")
            console.photograph(f"records-{look}")
        assert console.script("return !document.querySelector('main :is(img, script, b)')")
        assert "\u202e" not in console.text()
        assert console.script("const root = document.documentElement;"
                              "return root.scrollWidth <= root.clientWidth"), page
    assert console.errors() == []
    assert console.script("return performance.getEntriesByType('resource')"
                          ".every(entry => entry.name.startsWith(location.origin))")


def test_a_review_shows_its_lanes_code_evidence_and_policy(console, service):
    console.open(f"reviews/{service.hostile['id']}", "Timeline")
    lanes = console.script("return [...document.querySelectorAll('.lane > strong')]"
                           ".map(lane => lane.textContent)")
    assert sorted(lanes) == ["architecture", "bloat", "bloat's model", "host"]
    assert "import os  # <script>" in console.text() and " cached)" in console.text()
    for fold, words in [("Evidence", "from cart import total"), ("Not read", "logo.png"),
                        ("Transcripts", "bloat and the model"),
                        ("bloat and the model", 'read_file {"path": "cart.py"}'),
                        ("Policy", "The bloat VM"), ("Audit events", "vm.start")]:
        console.press(fold)
        console.wait_for(words)
    console.photograph("unfolded")


def test_the_first_page_says_what_is_blocked_or_incomplete(console, service):
    console.open("", "Needs attention: 1 incomplete")
    assert "bloat/unused-import in a.py:1" in console.text() and "deep.py: " in console.text()
    days = Admin(service).get("days")["days"]
    assert len(days) == 14 and sum(day["reviews"] for day in days) == 3
    assert sum(day["incomplete"] for day in days) == 1 and sum(day["open"] for day in days) >= 4
    console.press("Nest deeply")
    console.wait_for("This review is incomplete")
    assert console.text().index("deep.py: ") < console.text().index("Findings")
    console.photograph("incomplete")


def test_filters_take_part_of_a_name_and_say_when_nothing_matches(console, service):
    console.script("document.querySelector('[name=search]').focus()")
    console.keys("PAYm\n")
    wait_until(lambda: "Try a new cart" not in console.text())
    assert "Take cards" in console.text()
    for show, shown in ("incomplete", "Nest deeply"), ("findings", "Take cards"):
        console.open(f"reviews?search=paym&show={show}", shown)
        wait_until(lambda: ("Take cards" in console.text()) != ("Nest deeply" in console.text()))
    console.open("deliveries?search=%25", "Nothing matches this filter")
    console.open("deliveries?search=paym&number=1", "pull_request.opened")
    console.press("acme/payments #1")
    console.wait_for("Take cards")


def test_a_page_that_fails_to_load_shows_no_other_and_is_no_dead_end(console, service):
    console.open(f"reviews/{service.blocked.id}", "Review again")
    console.open("reviews/9999", "could not be loaded")
    assert "Review again" not in console.text()
    console.driver.refresh()
    console.wait_for("could not be loaded")
    console.press("overview")
    console.wait_for("The last 14 days")


def test_a_dismissal_and_an_override_show_and_reach_the_forge(console, service):
    pull, admin = service.blocked, Admin(service)
    console.open(f"reviews/{pull.id}", "Merging is blocked")
    console.script("document.querySelector('[name=reason]').focus()")
    console.keys("   \n")
    assert console.script("return document.activeElement.validationMessage") == "Give a reason."
    pull.reply(pull.threads()[0], "/bulkhead dismiss It is meant", "maintainer")
    console.wait_for("Dismissed by maintainer: It is meant")
    route = f"/api/v1/reviews/{pull.id}/override"
    admin("POST", route, {"reason": "   "}, status=400)
    admin("POST", route, {"reason": "Urgent", "commit": "0" * 40}, status=409)
    assert not pull.may_merge()

    console.keys("The release is due\n")
    console.wait_for("Overridden by the operator (admin.token): The release is due")
    service.wait_until(pull.may_merge, "the override")
    assert "Decisions" in console.text() and "Override\n" not in console.text()
    console.photograph("overridden")
    admin("POST", route, {"reason": "Again"}, status=409)
    console.open("reviews?show=overridden", "1 dismissed")
    console.open("rules?search=paym", "bloat/unused-import")
    console.press("1")
    console.wait_for("It is meant")
    console.press("Delete")
    console.wait_for("Nothing matches")
    console.open(f"reviews/{service.hostile['id']}", "Gating is off")
    assert "Override" not in console.text()


def test_a_failed_action_stays_in_sight(console, service):
    console.open("system", "Posting is on")
    console.script("const real = fetch; window.fetch = (url, options) => options.method !== 'PUT'"
                   " ? real(url, options) : new Promise((_, fail) => { window.fail = fail; })")
    console.press("Stop all posting")
    console.wait_for("Sending")
    console.script("fail(new TypeError())")
    service.forge.create_repo("later", {"a.txt": "a"}).open_pull({"b.txt": "b"}, draft=True)
    console.wait_for("acme/later")
    assert "That was not done" in console.text() and "Posting is on" in console.text()


def test_a_redraw_waits_while_text_is_selected(console, service):
    console.script("getSelection().selectAllChildren(document.querySelector('main .title'))")
    loads = "return performance.getEntriesByType('resource').length"
    service.shop.open_pull({"c.txt": "x\n"}, title="Came while selecting", draft=True)
    service.wait_idle()
    before = console.script(loads)
    wait_until(lambda: console.script(loads) >= before + 4)
    assert console.script("return String(getSelection())")
    console.script("getSelection().removeAllRanges()")
    console.wait_for("Came while selecting")


def test_a_dismissals_reason_can_be_deleted(console):
    console.open("dismissals", "Meant <script>")
    console.press("Delete")
    console.wait_for("No maintainer has dismissed")


def test_the_policy_stops_markup_scripts_and_frames_even_if_we_slip(console):
    assert console.script("try { document.body.innerHTML = '<i>'; return 'parsed'; }"
                          "catch (error) { return error.name; }") == "TypeError"
    assert console.script("return document.cookie") == ""
    policy = console.script("return fetch('/').then(r => r.headers.get('Content-Security-Policy'))")
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


def test_it_is_live_says_why_not_and_keeps_what_is_being_typed(console, service):
    console.script("document.querySelector('[name=search]').focus()")
    console.keys("acme/sh")
    console.script("document.activeElement.setSelectionRange(4, 4)")
    service.shop.open_pull({"later.txt": "x\n"}, title="Arrived meanwhile", draft=True)
    console.wait_for("Arrived meanwhile")
    service.wait_idle()
    console.keys("X")
    assert console.script("return document.activeElement.value") == "acmeX/sh"

    console.script("document.querySelector('[name=number]').focus()")
    service.shop.open_pull({"last.txt": "x\n"}, title="And another", draft=True)
    console.wait_for("And another")
    assert console.script("return document.querySelector('[name=search]').value") == "acmeX/sh"
    console.press("Try a new cart")
    console.wait_for("Timeline")
    assert "draft" in console.text()


def test_the_keyboard_alone_can_stop_and_resume_posting(console, service):
    assert console.script("return document.activeElement.id") == "main"
    console.press("system")
    console.wait_for("Posting is on")
    console.press("Stop all posting")
    console.wait_for("Posting is stopped")
    assert not Admin(service).get("status")["posting"]
    console.keys("\n")
    console.wait_for("Posting is on")


def test_a_read_token_gets_no_buttons_and_a_wrong_or_revoked_one_is_signed_out(console, service):
    console.sign_in("wrong")
    console.wait_for("the token is wrong")
    console.photograph("sign-in")
    console.sign_in(f"\u201c{ADMIN_TOKEN}\u201d")
    console.wait_for("a curly quote")
    assert "Admin token" in console.text()
    admin = Admin(service)
    console.sign_in(admin("POST", "/api/v1/tokens", {"name": "viewer", "scope": "read"})["token"])
    console.open(f"reviews/{service.hostile['id']}", "Timeline")
    assert "Review again" not in console.text() and "viewer can only read" in console.text()
    admin("DELETE", "/api/v1/tokens/viewer")
    console.wait_for("Admin token")
    assert PATH not in console.text() and console.driver.title.startswith("Sign in")
