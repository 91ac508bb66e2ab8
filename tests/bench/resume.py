"""A second push on a large generated repository: each agent resumed, against a fresh VM."""
import subprocess
import sys
import tempfile
from pathlib import Path

from generated import module, path_of
from support.repo import Repo

FILES = 5000


def main():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as temporary:
        work = Path(temporary)
        repo = Repo(work / "repo").change({path_of(n): module(n) for n in range(FILES)},
                                          {path_of(FILES): "import os\n" + module(FILES)})
        first = repo.git("rev-parse", "HEAD")
        second = repo.commit({path_of(FILES - 1): "import sys\n" + module(FILES - 1, 14)})
        (work / "settings.yml").write_text("cache_dir: cache\nsandbox: {allow_emulation: true}\n")
        print(f"A second push on {FILES:,} Python files, until the agent has reported; best of 3",
              flush=True)
        subprocess.run([sys.argv[1], work / "settings.yml", repo.path, first, second], check=True)


if __name__ == "__main__":
    main()
