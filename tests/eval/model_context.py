"""How often the model's first request holds a real bug's line and what shows it to be wrong.

It needs no model: a scripted server takes the requests, made with the default settings.
"""
import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from model import Data, read_cases, review, with_clones
from replay import BULKHEAD

sys.path.append(str(Path(__file__).parents[1]))
from support.model import KEY, model_server  # noqa: E402

# What each of three agents gets of the default review_tokens.
SHARE = 600_000 // 3


def lines_shown(question: str) -> set[tuple[str, int]]:
    shown, path = set(), ""
    for line in question.split("\n"):
        if title := re.fullmatch(r"(?:===|---) (.*?)(?: \((?:renamed from .*|deleted)\))?", line):
            path = title[1]
        elif numbered := re.match(r"[+ ]?(\d+) ", line):
            shown.add((path, int(numbered[1])))
    return shown


def lines_of(places: list[Data]) -> set[tuple[str, int]]:
    return {(place["path"], line) for place in places
            for line in range(place["lines"][0], place["lines"][1] + 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("ids", nargs="*", help="only these cases")
    options = parser.parse_args()
    shown_by = {case["id"]: case["shown_by"] for case in read_cases("real_bugs_shown_by.jsonl")}
    wanted = options.ids or shown_by
    cases = [case for case in read_cases("real_bugs.jsonl") if case["id"] in wanted]
    held, tokens = [], []
    with tempfile.TemporaryDirectory() as folder, model_server(lambda _: "Fine.") as server:
        config = Path(folder) / "bulkhead.yml"
        config.write_text(json.dumps({"data_dir": "data", "cache_dir": "cache",
                                      "model": server.settings(review_tokens=SHARE)}))
        subprocess.run([BULKHEAD, "secret", "set", "model", "--config", config], input=KEY,
                       text=True, check=True, capture_output=True)
        for case, clone in with_clones(cases, options.checkouts):
            server.asked.clear()
            review(clone, case["introduced"], config, "correctness")
            needed = lines_of([case, *shown_by[case["id"]]])
            # A large change has a conversation for each part.
            lacking = min((needed - lines_shown(asked["question"]) for asked in server.asked),
                          key=len, default=needed)
            held.append(not lacking)
            tokens += [asked["tokens"] for asked in server.asked if asked["tools"]]
            if lacking:
                print(f"MISSED {case['id']}, of {len(server.asked)} requests: lacks "
                      f"{len(lacking)} lines, from {min(lacking)}", flush=True)
    if not held:
        sys.exit(f"{options.checkouts} has none of the clones")
    print(f"\nHeld in {sum(held)} of {len(held)} cases. A first request has "
          f"{sorted(tokens)[len(tokens) // 2]} tokens at the median, at four bytes a token.")


if __name__ == "__main__":
    main()
