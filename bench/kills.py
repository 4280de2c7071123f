"""A thousand kills amid random changes: the model test of `tests/durability/`, at length."""

import os
from collections.abc import Iterator

from common import Row, at_most
from durability.history import STOP_SECONDS, play

KILLS = int(os.environ.get("KILLS", 1000))


def measure() -> Iterator[Row]:
    tally = play(KILLS)
    yield at_most("Kills: histories that broke a promise of saving", tally.failures, 0, "", str(tally))
    yield at_most("Kills: the slowest clean stop", tally.slowest_stop, STOP_SECONDS, " s")
