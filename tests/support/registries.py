"""Just enough of git's smart HTTP, a Python index and an npm registry to install one thing each."""
import io
import json
import subprocess
import tarfile
import zipfile


def serve_git(origin, path, repo):
    def upload_pack(request, kind, preamble, *options):
        done = subprocess.run(["git", "upload-pack", "--stateless-rpc", *options, repo.path],
                              input=request.body, capture_output=True, check=True)
        request.reply(preamble + done.stdout,
                      headers={"Content-Type": f"application/x-git-upload-pack-{kind}"})

    origin.routes[f"{path}/info/refs"] = lambda request: upload_pack(
        request, "advertisement", b"001e# service=git-upload-pack\n0000", "--advertise-refs")
    origin.routes[f"{path}/git-upload-pack"] = lambda request: upload_pack(request, "result", b"")


def serve_pypi(origin, name, source):
    wheel, info = io.BytesIO(), f"{name}-1.0.dist-info"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr(f"{name}.py", source)
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")
    file = f"{name}-1.0-py3-none-any.whl"
    origin.serve_file(f"/{file}", wheel.getvalue())
    origin.serve_file(f"/simple/{name}/", f'<a href="/{file}">{file}</a>'.encode(), "text/html")


def serve_npm(origin, name, source):
    manifest, tarball = {"name": name, "version": "1.0.0"}, io.BytesIO()
    with tarfile.open(fileobj=tarball, mode="w:gz") as archive:
        for path, text in [("package.json", json.dumps(manifest)), ("index.js", source)]:
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    origin.serve_file(f"/npm/{name}.tgz", tarball.getvalue())
    version = {**manifest, "dist": {"tarball": f"{origin.url}/npm/{name}.tgz"}}
    origin.serve_file(f"/npm/{name}", json.dumps({
        "name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version},
    }).encode(), "application/json")
