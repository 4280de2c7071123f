"""Times Tarn through its API, beside its peers, and prints the table of docs/performance.md.

Each other file here but `common.py` is a topic with a `measure()` that yields rows. The arguments
pick topics; with none, all run. `memory:CASE,CASE` picks some of that topic's cases. It exits with 1
if a target is missed.
"""

import importlib
import sys
from pathlib import Path


def main() -> int:
    here = Path(__file__).resolve().parent
    sys.path.append(str(here.parent / "tests"))
    known = sorted({file.stem for file in here.glob("*.py")} - {"main", "common"})
    chosen = [argument.partition(":") for argument in sys.argv[1:] or known]
    if unknown := {topic for topic, _, _ in chosen} - set(known):
        sys.exit(f"there is no topic {unknown.pop()}; choose from {', '.join(known)}")
    if whole := {topic for topic, _, cases in chosen if cases} - {"memory"}:
        sys.exit(f"the topic {whole.pop()} has no cases to pick from")
    print("| What | Measured | Target |\n|---|---|---|")
    missed = False
    for topic, _, cases in chosen:
        for row in importlib.import_module(topic).measure(*filter(None, cases.split(","))):
            missed |= row.met is False
            print(f"| {row.what} | {row.figure} | {row.target}{', **missed**' * (row.met is False)} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
