"""Times Tarn through its API, beside its peers, and prints the table of docs/performance.md.

Each other file here but `common.py` is a topic with a `measure()` that yields rows. The arguments
pick topics; with none, all run. It exits with 1 if a target is missed.
"""

import importlib
import sys
from pathlib import Path


def main() -> int:
    known = sorted({file.stem for file in Path(__file__).parent.glob("*.py")} - {"main", "common"})
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"there is no topic {unknown.pop()}; choose from {', '.join(known)}")
    print("| What | Measured | Target |\n|---|---|---|")
    missed = False
    for topic in sys.argv[1:] or known:
        for row in importlib.import_module(topic).measure():
            missed |= row.met is False
            print(f"| {row.what} | {row.figure} | {row.target}{', **missed**' * (row.met is False)} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
