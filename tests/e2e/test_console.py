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
    opened.wait_for("Try a new cart")
    opened.errors()
    return opened


@pytest.mark.parametrize("look", LOOKS)
def test_hostile_text_stays_text_and_every_page_fits(console, service, look):
    console.look(look)
    for page, words in [("deliveries", "pull_request.opened"), ("reviews", "<script>alert(1)"),
                        (f"reviews/{service.hostile['id']}", PATH),
                        ("rules", "architecture/cycle"), ("dismissals", "Meant <script>"),
                        ("system", "Posting is on")]:
        console.open(page, words)
        console.photograph(f"{page.replace('/', '-')}-{look}")
        console.script("document.querySelectorAll('details').forEach(d => d.open = true)")
        if page.startswith("reviews/"):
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
    console.script("document.querySelector('[name=repository]').focus()")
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
    assert console.script("return document.querySelector('[name=repository]').value") == "acmeX/sh"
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
    admin = Admin(service)
    console.sign_in(admin("POST", "/api/v1/tokens", {"name": "viewer", "scope": "read"})["token"])
    console.open(f"reviews/{service.hostile['id']}", "Timeline")
    assert "Review again" not in console.text()
    admin("DELETE", "/api/v1/tokens/viewer")
    console.wait_for("Admin token")
    assert PATH not in console.text()
