"""The broker's door to package registries, with a guest whose own checks are gone."""
import http.client
import json

import pytest
import yaml

from support.broker import Broker
from support.origins import Origin

OTHER_WORK, TARGET_SETUP, CHANGE_SETUP = range(3)
CLOSED = dict.fromkeys(["pypi", "npm", "go", "cargo", "maven"], "")


@pytest.fixture
def origin():
    with Origin() as server:
        server.url = f"http://127.0.0.1:{server.port}"
        server.serve_file("/npm/left-pad", b"{}", "application/json")
        yield server


@pytest.fixture
def start(tmp_path, origin):
    brokers = []

    def start(registries=(), **scope):
        settings = tmp_path / "settings.yml"
        settings.write_text(yaml.safe_dump({"data_dir": "data", "registries": {
            "allow": True, "urls": {**CLOSED, "npm": f"{origin.url}/npm/"}, **dict(registries)}}))
        brokers.append(Broker(settings, **scope))
        return brokers[-1]

    yield start
    for broker in brokers:
        broker.stop()


def names(broker):
    return [one["name"].split(".")[0] for one in broker.policy.get("destinations", [])]


def ask(broker, path, method="GET", phase=CHANGE_SETUP, registry="npm", **request):
    connection = http.client.HTTPConnection(f"{registry}.registry.internal")
    address = f"127.1.0.{names(broker).index(registry) + 1}"
    connection.sock = broker.stream("H", 80, address, phase)
    connection.request(method, path, **request)
    reply = connection.getresponse()
    return reply.status, reply.read()


def test_they_are_closed_unless_allowed_for_this_agent_and_repository(start):
    assert names(start()) == ["npm"]
    assert not names(start({"allow": False}))
    assert not names(start({"repositories": ["other/*"]}))
    assert not names(start(agent="security"))


def test_only_the_path_of_a_set_ups_read_goes_out(start, origin):
    broker = start()
    for refused in (dict(phase=OTHER_WORK), dict(method="PUT", body=b"data"), dict(method="POST"),
                    dict(body=b"data"), dict(body=iter([b"data"])),
                    dict(path="/npm/left-pad?data"), dict(path="/npm/" + "a" * 600),
                    dict(path="/admin"), dict(path="/npm/../admin")):
        try:
            assert ask(broker, **{"path": "/npm/left-pad", **refused})[0] == 403, refused
        except ConnectionError:
            assert "body" in refused
    assert origin.requests == []
    headers = dict.fromkeys(["Accept", "User-Agent", "If-None-Match", "Cookie"], "data")
    assert ask(broker, "/npm/left-pad", headers=headers) == (200, b"{}")
    assert "data" not in str(origin.requests[0].headers)


def test_what_the_change_can_say_in_paths_is_bounded(start, origin):
    found, missed = (["/npm/" + letter * 395 for letter in some] for some in ("abc", "def"))
    for path in found:
        origin.serve_file(path, b"")
    broker = start({"max_asked_kib": 1})
    assert [ask(broker, path, phase=TARGET_SETUP)[0] for path in found] == [200] * 3
    assert [ask(broker, path)[0] for path in found[:1] * 5 + found] == [200] * 7 + [403]
    assert [seen.headers["Disable-Module-Fetch"] for seen in origin.requests] == [
        None] * 3 + ["true"] * 7
    # A path that is said again still says something.
    broker = start({"max_asked_kib": 1})
    origin.serve_file(filler := "/npm/" + "g" * 209, b"")
    assert [ask(broker, path)[0] for path in [filler] + found[:2] * 6].count(200) == 3 + 14 // 2
    broker = start({"max_asked_kib": 8})
    for path in found:
        origin.routes[path] = lambda request: request.reply(b"", 503)
    assert [ask(broker, path)[0] for path in found + missed] == [503] * 3 + [404, 404, 403]


def test_links_in_an_index_lead_back_through_the_broker_and_archives_stay_whole(start, origin):
    index = json.dumps([f"{origin.url}/npm/{n}.tgz" for n in range(9000)] + ["http"]).encode()
    origin.serve_file("/npm/many", index, "application/json")
    origin.serve_file("/npm/many.tgz", index)
    broker = start()
    assert ask(broker, "/npm/many")[1] == index.replace(
        origin.url.encode(), b"http://npm.registry.internal")
    assert ask(broker, "/npm/many.tgz")[1] == index


def test_a_redirection_is_followed_but_not_to_another_plain_server(start, origin):
    with Origin() as other:
        for name, to in dict(moved="/npm/left-pad", loop="/npm/loop",
                             away=f"http://127.0.0.1:{other.port}/").items():
            origin.routes[f"/npm/{name}"] = lambda request, to=to: request.reply(
                b"moved", 302, {"Location": to})
        broker = start()
        assert ask(broker, "/npm/moved") == (200, b"{}")
        assert ask(broker, "/npm/loop")[0] == ask(broker, "/npm/away")[0] == 403
        assert other.requests == []


def test_the_package_managers_own_settings_name_the_mirrors(start, origin, tmp_path):
    for path, text in {
        ".npmrc": f"registry={origin.url}/npm/\n",
        ".cargo/config.toml": f'[source.own]\nregistry = "sparse+{origin.url}/cargo/index/"\n',
        ".m2/settings.xml": f"<url>a</url><mirrors><mirror>\n<url>{origin.url}/maven</url>",
    }.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    broker = start({"urls": {}}, env={
        "HOME": str(tmp_path), "GOPROXY": f"{origin.url}/go,direct",
        "PIP_INDEX_URL": f"http://user:password@127.0.0.1:{origin.port}/simple"})
    assert names(broker) == ["npm", "go", "cargo", "maven"]
    for name in names(broker):
        ask(broker, f"/{name}/a", registry=name)
    assert [seen.path for seen in origin.requests] == [f"/{name}/a" for name in names(broker)]
