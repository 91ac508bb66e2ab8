"""How many planted bugs the correctness agent finds in the projects of real_bugs.jsonl, at random
commits. Their kinds are as frequent as in that list. A commit holds many, one to a file."""
import argparse
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from model import read_cases
from plant_bugs import PLANTERS, File, Site, Tree
from replay import checkouts, commit_files, git, review, scratch_clone

SOURCE = re.compile(r"(?!.*(?:[tT]est|spec|vendor|libs/|\.min\.|bundle|_gen\.|\.d\.ts|migrat"
                    r"|example|docs/)).*\.(py|js|ts|rb|php|go|java)")
MAX_BYTES = 100_000
TRIES = 20_000


def read_tree(clone, commit):
    entries = [line.split(None, 4) for line in git(clone, "ls-tree", "-rl", commit).splitlines()]
    entries = [(blob, int(size), path) for _, _, blob, size, path in entries
               if SOURCE.fullmatch(path) and size.isdigit() and int(size) < MAX_BYTES]
    output = subprocess.run(["git", "-C", clone, "cat-file", "--batch=", "--buffer"], check=True,
                            input="\n".join(entry[0] for entry in entries).encode(),
                            capture_output=True).stdout
    files, at = [], 0
    for _, size, path in entries:
        files.append(File(path, output[at + 1:at + 1 + size].decode(errors="replace")))
        at += size + 2
    return Tree(files)


def plant(tree, kind, taken, random):
    """(slip, site, new line) at a random line that can have the slip, or None."""
    slip, extensions, planter = random.choice(PLANTERS[kind])
    files = [file for file in tree.files
             if file.path not in taken and Path(file.path).suffix[1:] in extensions.split()]
    for file in files and random.choices(files, [len(file.lines) for file in files], k=TRIES):
        site = Site(tree, file, random.randrange(len(file.lines)), random)
        if line := planter(site):
            return slip, site, line
    return None


def measure(clone, commit, kinds, random):
    """(kind, slip, site, new line, whether it was found) for each plant of one commit."""
    tree, plants, texts = read_tree(clone, commit), [], {}
    for kind in random.sample(kinds, len(kinds)):
        if planted := plant(tree, kind, texts, random):
            _, site, line = planted
            lines = site.file.lines
            texts[site.file.path] = "\n".join(lines[:site.at] + [line] + lines[site.at + 1:])
            plants.append((kind, *planted))
    report = review(clone, commit, commit_files(clone, commit, texts), "correctness")
    found = {finding["path"] for finding in report["findings"] if finding["severity"] != "low"
             and finding["rule"] != "correctness/syntax-error"}
    return [(*each, each[2].file.path in found) for each in plants]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts")
    parser.add_argument("--seeds", type=int, nargs="+", default=[7, 8, 9],
                        help="1 to 6 were tuned on")
    parser.add_argument("--misses", action="store_true", help="print each")
    options = parser.parse_args()
    cases = read_cases("real_bugs.jsonl")
    kinds = [case["class"] for case in cases if case["class"] in PLANTERS]
    planted, found = Counter(), Counter()
    for name, repo in checkouts(options.checkouts, sorted({case["repo"] for case in cases})):
        # Counted from a fixed commit, so that newer ones change nothing.
        fixes = [case["fix"] for case in cases if case["repo"] == name]
        history = git(repo, "rev-list", "--reverse", *fixes).split()
        with tempfile.TemporaryDirectory() as folder:
            clone = scratch_clone(repo, folder)
            for seed in options.seeds:
                random = Random(f"{name} {seed}")
                commit = random.choice(history[len(history) // 5:])
                for kind, slip, site, line, hit in measure(clone, commit, kinds, random):
                    keys = (f"{kind}: {slip}", Path(site.file.path).suffix, "all")
                    planted.update(keys)
                    found.update(keys * hit)
                    if options.misses and not hit:
                        print(f"MISSED {keys[0]} {name} {commit[:10]}:{site.file.path}:"
                              f"{site.at + 1} | {site.line.strip()} | {line.strip()}", flush=True)
    print("| Slip or language | Planted | Found |\n|---|---|---|")
    for key in sorted(planted):
        print(f"| {key} | {planted[key]} | {found[key]} ({found[key] / planted[key]:.0%}) |")


if __name__ == "__main__":
    main()
