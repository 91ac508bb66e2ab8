"""Starts the service and a fake GitHub, opens a pull request, and prints the review."""
import argparse
import contextlib
import os
import re
import signal
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from demo import sample
from forge import start_forge
from support.paths import TEMPLATES
from support.service import ADMIN_TOKEN, Service

WIDTH = 100


def bold(text):
    return f"\033[1m{text}\033[0m" if sys.stdout.isatty() else text


def for_terminal(markdown):
    """Drops what only a browser needs: markers, tags and the addresses of links."""
    text = re.sub(r"<!-- bulkhead:.*? -->|</?(sub|details|summary)>|\*\*", "", markdown)
    text = re.sub(r"\[([^\]]*)\]\(http[^)]*\)", r"\1", text).replace(" · thread", "")
    text = text.replace("```suggestion\n```", "One-click suggestion: delete the line.")
    shown = []
    for line in text.splitlines():
        indent = " " * len(re.match(r" *(- |\d+\. )?", line)[0])
        for number, part in enumerate(line.split("<br>")):
            shown.append(textwrap.fill(part, WIDTH - 2, initial_indent=indent * bool(number),
                                       subsequent_indent=indent, break_long_words=False,
                                       break_on_hyphens=False))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(shown)).strip()


def show(title, markdown):
    print("\n" + bold(f"── {title} ".ljust(WIDTH, "─")) + "\n")
    print(textwrap.indent(for_terminal(markdown), "  "))


def show_review(pull):
    for thread in pull.threads():
        show(f"Comment on {thread.path}:{thread.line}", thread.body)
    for comment in pull.comments():
        show("Summary", comment.body)
    check = pull.check()
    show("Check", f"{check.state}: {check.title}" if check else "none")


def serve(service):
    print(f"\nThe console is at http://{service.admin_address}/ and its token is {ADMIN_TOKEN}\n"
          "Press Ctrl-C to stop.", flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        service.process.wait()


def run(folder, keep_serving):
    print("Starting a fake GitHub and `bulkhead serve`, both on loopback.", flush=True)
    with start_forge("github", folder / "github") as forge, \
            Service(folder / "service", forge) as service:
        repo = forge.create_repo("shop", sample.BASE)
        print(f'Opening the pull request "{sample.TITLE}" on {repo.name}.\nEach agent gets a '
              "microVM of its own. The first run also boots their template.", flush=True)
        started = time.monotonic()
        pull = repo.open_pull(sample.CHANGE, sample.TITLE)
        service.wait_reviewed(pull)
        seconds = time.monotonic() - started
        show_review(pull)
        print(f"\nGitHub had this review {seconds:.1f} s after the pull request was opened.")
        if not pull.threads() or "incomplete" in pull.check().title:
            sys.exit(f"The review did not complete. The service's log:\n{service.log}")
        if keep_serving:
            serve(service)


def main():
    parser = argparse.ArgumentParser(prog="demo", description=__doc__)
    parser.add_argument("--serve", action="store_true", help="leave the service running")
    options = parser.parse_args()
    os.environ.setdefault("BULKHEAD_TEMPLATE_DIR", str(TEMPLATES))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="bulkhead-demo-") as folder:
        run(Path(folder), options.serve)


if __name__ == "__main__":
    main()
