"""Cross-checks planted copies with jscpd, and planted cycles in express with dependency-cruiser."""
import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from plant import Project, planters
from recall import faults
from replay import PROJECTS, checkouts, commit_files, review, scratch_clone


def write_tree(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def jscpd_clones(folder):
    subprocess.run(["jscpd", "--silent", "--max-lines", "100000", "--max-size", "5mb",
                    "--reporters", "json", "--output", "report", "."],
                   cwd=folder, check=True, capture_output=True)
    report = folder / "report/jscpd-report.json"
    return len(json.loads(report.read_text())["duplicates"]) if report.exists() else 0


def cruiser_cycles(folder):
    rule = {"forbidden": [{"name": "cycle", "from": {}, "to": {"circular": True}}]}
    (folder / "rules.json").write_text(json.dumps(rule))
    done = subprocess.run(["depcruise", "--config", "rules.json", "--output-type", "json", "lib"],
                          cwd=folder, capture_output=True, text=True)
    return len(json.loads(done.stdout)["summary"]["violations"])


def peer_count(peer, files):
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), files)
        return peer(Path(folder))


def compare(project, kind, peer, count):
    """The peer finds a fault when it reports more with it than without."""
    _, rule, planter, places = next(each for each in planters(project) if each[0] == kind)
    planted = ours = theirs = theirs_only = 0
    for place in places[::max(1, len(places) // (count * 8))]:
        files = next(faults(project, planter, [place], 1, seed=1), [None])[0]
        if not files or planted == count:
            continue
        before = {place[0]: project.texts[place[0]]} if kind == "copy" else project.texts
        report = review(project.repo, "HEAD", commit_files(project.repo, "HEAD", files),
                        rule.split("/")[0])
        we_did = any(finding["rule"] == rule for finding in report["findings"])
        they_did = peer_count(peer, before | files) > peer_count(peer, before)
        planted, ours, theirs = planted + 1, ours + we_did, theirs + they_did
        theirs_only += they_did and not we_did
    print(f"| {project.name} | {kind} | {planted} | {ours} | {theirs} | {theirs_only} |",
          flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts")
    parser.add_argument("projects", nargs="*", default=PROJECTS)
    parser.add_argument("--each", type=int, default=6)
    options = parser.parse_args()
    if not shutil.which("jscpd") or not shutil.which("depcruise"):
        print("NOT MEASURED: the cross-check needs jscpd and depcruise on PATH", file=sys.stderr)
        return
    print("| Project | Fault | Planted | Bulkhead | Peer | Peer only |\n|---|---|---|---|---|---|")
    for name, repo in checkouts(options.checkouts, options.projects):
        with tempfile.TemporaryDirectory() as folder:
            project = Project(name, scratch_clone(repo, folder))
            compare(project, "copy", jscpd_clones, options.each)
            if name == "express":
                compare(project, "cycle", cruiser_cycles, options.each)


if __name__ == "__main__":
    main()
