"""Prints the data-flow findings in applications that are vulnerable on purpose, for comparing with
the flaws that each documents."""

import argparse
import json
import os
import pathlib
import subprocess

APPS = ["NodeGoat", "railsgoat", "juice-shop"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=pathlib.Path, help="a folder that holds the clones")
    parser.add_argument("apps", nargs="*", default=APPS)
    options = parser.parse_args()
    for app in options.apps:
        checkout = options.checkouts / app
        if not checkout.exists():
            print(f"SKIPPED: {checkout} is missing")
            continue
        command = [os.environ.get("BULKHEAD", "build/bulkhead"), "review", "--repo", str(checkout),
                   "--all", "--head", "HEAD", "--agents", "security", "--format", "json",
                   "--sandbox", "local", "--trust-code"]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
        print(f"{app}: {report['status']}")
        for finding in sorted(report["findings"], key=lambda f: (f["rule"], f["path"], f["line"])):
            if finding["rule"] != "security/secret":
                print("  {severity:9}{rule:33}{path}:{line}".format(**finding))


if __name__ == "__main__":
    main()
