"""Bytes parsed and scanned for one small change, in a project and in ten copies of it."""
import argparse
import tempfile

from plant import Project, planters
from recall import faults
from replay import PROJECTS, checkouts, commit_files, commit_index, git, review, scratch_clone


def tenfold(clone):
    git(clone, "read-tree", "HEAD")
    listing = git(clone, "ls-tree", "-r", "-z", "HEAD")
    for copy in range(9):
        git(clone, "update-index", "-z", "--add", "--index-info",
            stdin=listing.replace("\t", f"\tcopy{copy}/"))
    return commit_index(clone, "HEAD")


def totals(clone, base, changes):
    sums = {"bytes_parsed": 0, "bytes_scanned": 0}
    for files in changes:
        report = review(clone, base, commit_files(clone, base, files), "bloat,architecture")
        for key in sums:
            sums[key] += sum(agent["stats"].get(key, 0) for agent in report["agents"])
    return sums


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts")
    parser.add_argument("projects", nargs="*", default=PROJECTS)
    options = parser.parse_args()
    print("| Project | Parsed | Parsed, tenfold | Growth | Scanned | Scanned, tenfold |")
    print("|---|---|---|---|---|---|")
    for name, repo in checkouts(options.checkouts, options.projects):
        with tempfile.TemporaryDirectory() as folder:
            clone = scratch_clone(repo, folder)
            project = Project(name, clone)
            changes = [files for _, _, planter, places in planters(project)
                       for files, _ in faults(project, planter, places, 1, seed=1)]
            small, large = totals(clone, "HEAD", changes), totals(clone, tenfold(clone), changes)
        print(f"| {name} | {small['bytes_parsed']:,} | {large['bytes_parsed']:,} "
              f"| {large['bytes_parsed'] / small['bytes_parsed']:.2f} "
              f"| {small['bytes_scanned']:,} | {large['bytes_scanned']:,} |", flush=True)


if __name__ == "__main__":
    main()
