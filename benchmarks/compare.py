"""Times Gannet and its peers in turn on the same data. docs/performance.md has the method."""

import argparse
import dataclasses
import importlib
import json
from pathlib import Path

from harness import Case, MissingInputError, say


def all_cases() -> dict[str, Case]:
    """Each folder beside this file lists its own cases."""
    cases: dict[str, Case] = {}
    for file in sorted(Path(__file__).parent.glob("*/cases.py")):
        cases |= importlib.import_module(f"{file.parent.name}.cases").CASES
    return cases


def main() -> None:
    cases = all_cases()
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases))
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each case")
    parser.add_argument("--bin", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for name in set(arguments.cases) - set(cases):
        parser.error(f"there is no case {name}; there are {', '.join(cases)}")
    for name in arguments.cases or cases:
        say(name)
        try:
            outcome = cases[name](arguments.bin)
        except MissingInputError as error:
            say(f"{name}: skipped, since {error}")
            continue
        ratio = outcome.peer_ms / outcome.gannet_ms if outcome.peer_ms else None
        if arguments.json:
            line = json.dumps({"case": name, **dataclasses.asdict(outcome), "ratio": ratio})
        elif ratio:
            line = f"{name}: {ratio:.2f} times as fast as {outcome.peer}"
        else:
            line = f"{name}: {outcome.gannet_ms:.2f} ms, with no peer"
        print(line, flush=True)


if __name__ == "__main__":
    main()
