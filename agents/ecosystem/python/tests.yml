rank: 2
marks: pyproject.toml setup.py setup.cfg tox.ini pytest.ini Pipfile manage.py requirements*.txt
  test_*.py *_test.py tests.py tests/*.py test/*.py tests/*/*.py
image: python
sources: "*.py"
manifests: pyproject.toml setup.py setup.cfg tox.ini Pipfile Pipfile.lock uv.lock poetry.lock pdm.lock
  *requirements* constraints* requirements/ .venv venv
keep: .venv venv

version:
  - {in: .python-version /.python-version runtime.txt, find: '^(?:python-)?(3\.\d+)', says: "Python {{}}"}
  - {in: /.tool-versions, find: '^python (3\.\d+)', says: "Python {{}}"}
  - in: /.github/workflows/*
    find: '\.(?:python[-_]versions?|python|py)=(3\.(?:[89]|\d\d))(?:\.[\dx]+)?$'
    take: newest
    says: Python {{}}
  - {in: tox.ini, find: '\bpy(?:\{[\d,]*?)?3\.?(1\d)\b', take: newest, value: "3.{{}}", says: "Python 3.{{}}"}
  - {in: Pipfile, find: '^python_version = "(3\.\d+)', says: "Python {{}}"}
  # The oldest that it allows, where that may not be the default.
  - in: pyproject.toml
    find: '^(?:project\.requires-python|tool\.poetry\.dependencies\.python)=[>=~^ ]+(3\.1[2-9]|3\.(?:[89]|10)(?=.*(?:< *3\.|\*)))'
    says: Python {{}}
  - value: "3.11"
conda: python={{version}} uv pytest coverage
debian: python-is-python3 python3-pip python3-venv python3-pytest python3-coverage python3-dev
system: gcc g++ libc6-dev

registry: |
  [ -z "$REGISTRY_PYPI" ] || export PIP_INDEX_URL="$REGISTRY_PYPI" UV_DEFAULT_INDEX="$REGISTRY_PYPI" \
    PIP_TRUSTED_HOST='pypi.registry.internal pypi-files.registry.internal'
environment: |
  export PATH="$HOME/.local/venv/bin:$PATH" UV_CONCURRENT_DOWNLOADS=8 UV_HTTP_TIMEOUT=300 UV_PYTHON_DOWNLOADS=never

groups:
  - {in: pyproject.toml, find: '^dependency-groups\.(tests?|testing)=', take: all, value: "--group {{}}", says: "the group `{{}}`"}
  - {in: pyproject.toml, find: '^dependency-groups\.dev=', value: --group dev, says: "the group `dev`"}
  - {in: pyproject.toml, find: '^tool\.uv\.dev-dependencies=', value: --group dev}
extra:
  - {in: pyproject.toml, find: '^project\.optional-dependencies\.(tests?|testing)=', says: "the extra `{{}}`"}
  - {in: setup.py setup.cfg, find: '(?s)extras_require.*?["''\s](tests?|testing)["'']?\]?\s*[:=]', says: "the extra `{{}}`"}
  - {in: tox.ini, find: '^\[testenv\]\n(?:[^\[\n].*\n|\n)*?extras *=\s*([\w-]+)$', says: "the extra `{{}}`"}
  - {in: pyproject.toml, find: '^dependency-groups\.(?:tests?|testing)=', value: ""}
  - {in: pyproject.toml, find: '^project\.optional-dependencies\.(dev)=', says: "the extra `dev`"}
  - {in: setup.py setup.cfg, find: '(?s)extras_require.*?["''\s](dev)["'']?\]?\s*[:=]', says: "the extra `dev`"}
listed:
  - in: pyproject.toml
    find: '^tool\.(?:pdm\.dev-dependencies\.(?:tests?|testing|dev)|hatch\.envs\.(?:default|test|hatch-test)\.(?:extra-)?dependencies|tox\.env_run_base\.deps)=(\w[^''\n]*)$'
    take: all
    value: "'{{}}'"
    says: the tests' dependencies
itself:
  - {in: pyproject.toml, find: '^tool\.(?:uv\.package|poetry\.package-mode)=false', value: ""}
  - {in: pyproject.toml, find: '^(?:build-system|tool\.poetry)=', value: "-e '.[{{extra}}]'"}
  - {in: setup.py, value: "-e '.[{{extra}}]'"}
  - {in: pyproject.toml, find: '^project=(?s).*^project\.(?:scripts|dynamic)', value: "-e '.[{{extra}}]'"}
declared:
  - {in: pyproject.toml, find: '^project=', value: "-r pyproject.toml ${extra:+--extra $extra}"}
for_tests:
  - in: requirements[-_]test*.txt test*[-_]requirements.txt requirements/test.txt requirements/tests.txt
      requirements/testing.txt tests/requirements.txt
    value: -r '{{file}}'
    says: the tests' requirements
  - in: requirements[-_]dev*.txt dev[-_]requirements.txt requirements/dev.txt
    value: -r '{{file}}'
    says: the developers' requirements
  - in: tox.ini
    find: '^\[testenv\](?s).*^deps'
    value: -r .tox-requirements.txt
    says: tox's dependencies
to_run:
  - {in: requirements.txt, value: -r requirements.txt, says: the requirements}
  - {in: requirements/base.txt requirements/common.txt, value: "-r {{file}}", says: the requirements}
from_tox:
  - in: tox.ini
    value: |
      awk '/^[^ \t#]/ { deps = 0 } /^\[/ { own = /^\[testenv\]/ } own && sub(/^deps *=/, "") { deps = 1 }
        { gsub(/\{toxinidir\}/, ".") } deps && !/[:{]/' tox.ini > .tox-requirements.txt
pinned:
  - in: uv.lock
    says: the versions
    value: |
      uv export --quiet --frozen --all-packages --no-hashes --no-emit-project --no-default-groups {{groups}} \
        ${extra:+--extra $extra} > "$TMPDIR/locked.txt"
      set -- -r "$TMPDIR/locked.txt"
  - in: poetry.lock pdm.lock
    says: the versions
    value: |
      awk -F'"' '/^\[\[package\]\]/ { getline; name = $2; getline; pin[name] = seen[name]++ ? "" : "==" $2 }
        END { for (name in pin) print name pin[name] }' {{file}} > "$TMPDIR/locked.txt"
      set -- -c "$TMPDIR/locked.txt" {{declared}} {{groups}}
  - in: Pipfile.lock
    says: the versions
    value: |
      python3 -c 'import json; lock = json.load(open("Pipfile.lock"))
      for name, pin in {**lock["develop"], **lock["default"]}.items():
          if "version" in pin: print(name + pin["version"], *([";", pin["markers"]] if "markers" in pin else []))' \
        > "$TMPDIR/locked.txt"
      set -- -r "$TMPDIR/locked.txt"
  - value: set -- {{declared}} {{groups}}
from_poetry:
  - in: pyproject.toml
    find: '^tool\.poetry='
    value: >-
      $(awk '/^\[/ { on = /^\[tool.poetry.(dev-|group.(dev|tests?|testing).)?dependencies\]/ }
      on && /^[A-Za-z]/ && $1 != "python" && !/optional|markers|platform|path *=/ { sub(/[ =].*/, ""); print }' pyproject.toml)
refresh:
  - {if: itself, value: "uv pip install --quiet --offline --no-deps -e ."}
  - value: "true"
setup:
  - if: itself declared for_tests to_run groups listed
    value: |
      command -v uv >/dev/null || pip install --quiet --user uv
      uv venv --quiet --allow-existing ~/.local/venv
      extra={{extra}}
      {{from_tox}}{{pinned}}
      VIRTUAL_ENV=~/.local/venv uv pip install --quiet pytest coverage "$@" {{to_run}} {{for_tests}} {{listed}} {{itself}} {{from_poetry}}
      python3 -c 'import coverage' || true  # its bytecode is then kept, and not made at each push

uses_pytest:
  - {in: pytest.ini conftest.py */conftest.py, value: "yes"}
  - {in: pyproject.toml setup.cfg tox.ini *requirements*.txt, find: pytest, value: "yes"}
test:
  - in: /.github/workflows/*
    find: '\.run=(?:.*\n)*?(?:uv run |poetry run )?(?:python3? -m )?pytest((?: (?:tests?|src)[\w/.]*| -m (?:"[\w ]+"|''[\w ]+''))+)(?: -[\w=:/.-]+)*$'
    value: PYTHONPATH=src python3 -m pytest{{}}
    says: the tests' command
  - {in: runtests.py tests/runtests.py, unless: uses_pytest, value: "python3 {{file}}"}
  - {in: manage.py, unless: uses_pytest, value: python3 manage.py test, says: "Django's runner"}
  - {in: "**/test_*.py **/*_test.py", value: PYTHONPATH=src python3 -m pytest}
  - {in: tests.py test.py */tests.py */test.py, take: all, value: "'{{file}}'", around: "PYTHONPATH=src python3 -m pytest {{}}"}
  - {if: uses_pytest, value: PYTHONPATH=src python3 -m pytest}
  - {in: tests/*.py test/*.py, value: "PYTHONPATH=src python3 -m pytest -o 'python_files=*.py' \"$(dirname '{{file}}')\""}

# Every Python process measures itself, whatever starts it, and reports on the changed files that it loaded.
measure: |
  pwd -P > "$COVERAGE_DIR/root"
  cat > "$COVERAGE_DIR/measure.py" <<'END'
  import atexit, coverage, os, re, sys
  folder = os.environ["COVERAGE_DIR"]
  with open(folder + "/root") as root:
      root = root.read()[:-1]
  changed = {f"{root}/{name}": name for name in os.environ["CHANGED"].splitlines()}
  if sys.version_info >= (3, 12):
      os.environ.setdefault("COVERAGE_CORE", "sysmon")
  measured = coverage.Coverage(None, config_file=False, include=[re.sub(r"[][*]", "?", path) for path in changed])
  measured.set_option("run:disable_warnings", ["no-data-collected"])
  def report(paths):
      with open(f"{folder}/{os.getpid()}.lcov", "a") as lcov:
          for path in paths:
              _, statements, _, missing, _ = measured.analysis2(path)
              print("SF:" + changed[path], *(f"DA:{line},{int(line not in missing)}" for line in statements), sep="\n", file=lcov)
  if __name__ == "__main__":
      report(changed)
  elif not coverage.Coverage.current():
      measured.start()
      atexit.register(lambda: measured.stop() or report(changed.keys() & measured.get_data().measured_files()))
  END
  eval "$(python3 - <<'END'
  import importlib.util, os, site, sys
  if importlib.util.find_spec("coverage"):
      own = sys.prefix != sys.base_prefix
      folder = site.getsitepackages()[0] if own else site.getusersitepackages()
      os.makedirs(folder, exist_ok=True)
      with open(folder + ("/zz-measure.pth" if own else "/usercustomize.py"), "w") as hook:
          hook.write("import os, pathlib; os.getenv('COVERAGE_HOOK') and exec(pathlib.Path(os.environ['COVERAGE_HOOK']).read_text(), {})\n")
      print('export COVERAGE_HOOK="$COVERAGE_DIR/measure.py"')
      if importlib.util.find_spec("pytest_cov"):
          print('export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --no-cov"')
  END
  )"
# Only a file that nothing loaded needs Python again.
coverage: |
  cd "$COVERAGE_DIR"
  echo "$CHANGED" | while read -r path; do grep -qsFx "SF:$path" *.lcov || exit; done || python3 measure.py
  cat *.lcov
incidental: '^(?:(?:self\.)?_*(?i:log|logger|logging|warnings)\.\w+|print)\(|^pass$|^raise NotImplementedError|^\.\.\.$|^(?:import|from|global|nonlocal|assert) |^if TYPE_CHECKING'
declares: '^[ \t]*(?:async )?def (test\w*)\('
skips: '\b(?:mark\.(?:skip|skipif|xfail)|pytest\.(?:skip|xfail|importorskip)|skip(?:If|Unless|Test)|SkipTest|expectedFailure|__test__)\b|@(?:unittest\.)?skip\b'
