"""PYTHONPATH=tests TARN=target/debug/tarn python -m durability [--kills N] [--seed N]"""

import argparse
import sys

from .history import KILLS_EACH, play


def main() -> int:
    parser = argparse.ArgumentParser(description="Kills a server at random, and checks that it lost nothing.")
    parser.add_argument("--kills", type=int, default=2 * KILLS_EACH)
    parser.add_argument("--seed", type=int, default=0, help=f"of the first history; each has {KILLS_EACH} kills")
    options = parser.parse_args()
    tally = play(options.kills, options.seed)
    print(f"{tally.failures} histories failed: {tally}")
    return int(tally.failures > 0)


if __name__ == "__main__":
    sys.exit(main())
