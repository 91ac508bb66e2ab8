"""Fixtures and assertions for tests of the service."""
import contextlib

from forge import start_forge
from support.processes import processes_using
from support.service import Service, wait_until

ONE_AGENT = {"defaults": {"agents": ["architecture"]}}
START = {"README.md": "A shop.\n"}
FAULTY = {"app.py": "import orders\n\norders.start()\n",
          "orders.py": "import app\n\n\ndef start():\n    return app\n"}


@contextlib.contextmanager
def serving(folder, kind="github", **settings):
    """A started service, whose forge is service.forge and whose repository is service.repo."""
    with start_forge(kind, folder / "forge") as forge, \
            Service(folder / "service", forge, **settings) as service:
        service.repo = forge.create_repo("shop", START)
        try:
            yield service
        finally:
            forge.heal()


@contextlib.contextmanager
def hooks_lost(forge):
    url, forge.hook_url = forge.hook_url, None
    yield
    forge.hook_url = url


def reached(gate):
    assert gate.reached.wait(300), f"no {gate.operation} request came"


def scans(review):
    """(cause, status) of each scan, oldest first."""
    return [(scan["cause"], scan["status"]) for scan in reversed(review["scans"])]


def assert_posted_once(pull):
    """For a pull request of FAULTY."""
    assert [thread.path for thread in pull.threads()] == ["app.py"]
    assert len([comment for comment in pull.comments() if comment.ours]) == 1
    assert pull.forge.kind != "github" or pull.check().settled


def assert_no_process_left(service):
    wait_until(lambda: not processes_using(service.folder), "the service's children to end")


def assert_no_file_left(service):
    def leftovers():
        cache = service.folder / "cache"
        return [*cache.glob("scans/*"), *(path for path in cache.glob("run/**/*") if path.is_file()
                                          and path.stat().st_size)]
    service.wait_until(lambda: not leftovers(), "the files of finished scans to go")
