"""Runs built libFuzzer targets in turn, and prints what each has had so far, over all runs."""
import argparse
import json
import os
import re
import resource
import subprocess
import sys
from pathlib import Path

from fuzz import seeds
from support.paths import ROOT


def fuzz(name: str, options: argparse.Namespace) -> dict:
    target, _, language = name.partition("/")
    stem = options.folder / "runs" / name.replace("/", "-")
    corpus = stem / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(seeds.inputs(target, language)):
        (corpus / f"example-{number}").write_text(text)
    entries = ("".join(f"\\x{byte:02x}" for byte in word.encode())
               for word in seeds.words(target, language, options.grammars) | {"\n"})
    (stem / "words").write_text("".join(f'"{entry}"\n' for entry in sorted(entries)))

    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with open(stem / "log", "w") as log:
        status = subprocess.call(
            [options.folder / f"asan/fuzz_{target}", f"-max_total_time={options.seconds}",
             "-timeout=60", "-print_final_stats=1", f"-dict={stem}/words",
             f"-artifact_prefix={stem}/", corpus, ROOT / "tests/fuzz/corpus" / target],
            stderr=log, env=os.environ | ({"FUZZ_LANGUAGE": language} if language else {}))
    said = (stem / "log").read_text(errors="replace")
    record = stem / "totals.json"
    totals = json.loads(record.read_text()) if record.exists() else {"seconds": 0, "inputs": 0}
    totals["seconds"] += sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    totals["inputs"] += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", said)))
    totals["edges"] = max(map(int, re.findall(r" cov: (\d+)", said)), default=0)
    record.write_text(json.dumps(totals))
    return totals | {"failure": f"FAILED: see {stem}/log" if status else ""}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--grammars", type=Path, required=True)
    parser.add_argument("--seconds", type=int, required=True)
    parser.add_argument("targets", nargs="+")
    options = parser.parse_args()
    failed = False
    for target in options.targets:
        languages = [f"{target}/{name}" for name in seeds.LANGUAGES if target == "lowering"]
        for name in languages or [target]:
            run = fuzz(name, options)
            print(f"{name:20} {run['seconds']:6.0f} CPU seconds {run['inputs']:12,} inputs "
                  f"{run['edges']:6} edges  {run['failure']}", flush=True)
            failed |= bool(run["failure"])
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
