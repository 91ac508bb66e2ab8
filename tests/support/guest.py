"""A real VM whose agent runs what a test asks."""
import json
import os
import subprocess
import textwrap

import yaml

from support.paths import BUILD

TOOLCHAIN = BUILD / "test-toolchain.img"


def install_image(cache_dir, name, image=TOOLCHAIN):
    (cache_dir / "images").mkdir(parents=True)
    (cache_dir / f"images/{name}.img").symlink_to(image.resolve())


def write_settings(folder, **settings):
    path = folder / "settings.yml"
    path.write_text(yaml.safe_dump({"data_dir": "data", **settings, "sandbox": {
        "allow_emulation": True, "memory_mib": 384, "image_dir": str(BUILD / "test-guests/probe"),
        "template_dir": str(BUILD / "test-guests/templates")}}))
    return path


class Guest:
    def __init__(self, settings, agent="behavior"):
        env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        self.process = subprocess.Popen([BUILD / "asan/vm_driver", settings, agent, TOOLCHAIN],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                                        env=env)
        self.events = []
        self.read_to_end()

    def read_to_end(self):
        records = []
        while (record := json.loads(self.process.stdout.readline()))["type"] != "end":
            (records if record["type"] == "probe" else self.events).append(record)
        assert record["error"] is None
        return records

    def job(self, **job):
        self.events = []
        print(json.dumps(job), file=self.process.stdin, flush=True)
        return self.read_to_end()

    def run(self, script, **request):
        return self.job(commands=[{"script": textwrap.dedent(script), **request}])[0]

    def output(self, script, **request):
        result = self.run(script, **request)
        assert result.get("status") == 0, result.get("error") or result["output"]
        return result["output"].strip()

    def python(self, program):
        return self.output(f"python3 - <<'END'\n{textwrap.dedent(program)}\nEND")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()
        assert self.process.returncode == 0
