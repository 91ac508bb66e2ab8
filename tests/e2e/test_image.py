import io
import json
import tarfile
from pathlib import Path

import pytest

from support.cli import bulkhead, review


def archive(entries, mode="w"):
    """From names to bytes for a file, or to text for a link's target."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as tar:
        for name, content in entries.items():
            entry = tarfile.TarInfo(name)
            entry.mode = 0o755
            if isinstance(content, str):
                entry.type, entry.linkname, content = tarfile.SYMTYPE, content, b""
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def as_json(value):
    return json.dumps(value).encode()


SHELL = {"usr/bin/sh": Path("/bin/busybox").read_bytes(), "bin": "/usr/bin"}
LAYERS = [archive({**SHELL, "opt/gone": b"", "opt/replaced/old": b""}),
          archive({"opt/replaced/new": b"", "opt/replaced/.wh..wh..opq": b"", "opt/.wh.gone": b"",
                   "bin/tool": b""}, "w:gz")]
CONFIG = as_json({"config": {"Env": ["GREETING=it's $here"]}})
IMAGES = {
    "docker": {"manifest.json": as_json([{"Config": "config", "Layers": ["0.tar", "1.tar"]}]),
               "config": CONFIG, "0.tar": LAYERS[0], "1.tar": LAYERS[1]},
    "oci": {"oci-layout": b"{}", "blobs/sha256/c": CONFIG, "blobs/sha256/other": b"{}",
            "index.json": as_json({"manifests": [
                {"digest": "sha256:other", "platform": {"architecture": "arm64"}},
                {"digest": "sha256:m"}]}),
            "blobs/sha256/m": as_json({"config": {"digest": "sha256:c"},
                                       "layers": [{"digest": "sha256:0"}, {"digest": "sha256:1"}]}),
            "blobs/sha256/0": LAYERS[0], "blobs/sha256/1": LAYERS[1]},
}


def import_image(folder, content):
    (folder / "settings.yml").write_text("data_dir: data\ncache_dir: cache\n")
    (folder / "own.tar").write_bytes(content)
    return bulkhead("image", "import", "own", "own.tar", "--config", "settings.yml", cwd=folder)


@pytest.mark.parametrize("kind", IMAGES)
def test_an_imported_image_runs_with_its_layers_and_environment(kind, repo, tmp_path):
    assert import_image(tmp_path, archive(IMAGES[kind])).returncode == 0
    repo.change({".bulkhead.yml": "behavior: {image: own, test: . ./run}", "run": "true"},
                {"run": "echo $GREETING /opt/* /opt/*/* /usr/bin/*; false"})
    report = review(repo, "--agents", "behavior", "--config", tmp_path / "settings.yml", vm=True)
    assert report["findings"][0]["evidence"][0]["note"].endswith(
        ": it's $here /opt/replaced /opt/replaced/new /usr/bin/sh /usr/bin/tool")


def test_a_damaged_image_is_refused_with_its_cure(repo, tmp_path):
    assert import_image(tmp_path, archive(next(iter(IMAGES.values())))).returncode == 0
    repo.change({".bulkhead.yml": "behavior: {image: own, test: 'true'}"}, {"a.py": "a = 1\n"})
    image = tmp_path / "cache/images/own.img"
    sealed = image.read_bytes()
    unsealed = sealed[:-4096]
    image.chmod(0o644)
    for content, whole in [(sealed[:4100] + b"damage" + sealed[4106:], False),
                           (sealed[:9000], False), (bytes(len(unsealed)), False), (unsealed, True)]:
        image.write_bytes(content)
        report = review(repo, "--agents", "behavior", "--config", tmp_path / "settings.yml",
                        vm=True)
        assert (report["status"] != "incomplete") == whole
        assert ("is damaged; the operator makes it again" not in json.dumps(report)) == whole


def test_an_archive_cannot_reach_outside_its_root(tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "kept").write_text("kept")
    done = import_image(tmp_path, archive({
        **SHELL, "out": str(outside), "out/through-link": b"", "../../../../outside/climbed": b"",
        f"{outside}/absolute": b"", f"{outside}/.wh.kept": b"", "etc/hosts": f"{outside}/kept"}))
    assert done.returncode == 0, done.stderr
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("kept", "kept")]


@pytest.mark.parametrize("content, message", [
    (b"rubbish", "is not a whole tar"), (archive({"a": b""}), "it has no /bin/sh"),
], ids=["rubbish", "no shell"])
def test_a_useless_archive_is_refused_and_leaves_nothing(tmp_path, content, message):
    done = import_image(tmp_path, content)
    assert done.returncode == 2 and message in done.stderr
    assert list((tmp_path / "cache/images").iterdir()) == []


@pytest.mark.parametrize("args, message", [
    (["rust"], "there is no toolchain 'rust'"),
    (["python,c"], "needs a --name"),
    (["c", "--name", "../up"], "an image's name is"),
    (["c", "--packages", "a;b"], "is not a toolchain's or a Debian package's name"),
])
def test_image_build_checks_its_arguments(args, message):
    done = bulkhead("image", "build", *args)
    assert done.returncode == 2 and message in done.stderr
