"""Whether a small memory budget holds, and a healthy scene keeps answering, under each case of `pressure/`."""

import sys
import tempfile
from collections.abc import Iterator

from common import Row, Server, at_most
from pressure.cases import CASES
from pressure.trial import BUDGET_MIB, GUEST, OWNER, Trial


def run(name: str) -> Iterator[Row]:
    args = ["--backend", "cpu", "--max-memory", f"{BUDGET_MIB}MiB", "--view-token", GUEST]
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile() as log,
        Server(*args, "--data-dir", folder, token=OWNER, log=log) as server,
    ):
        trial = Trial(server, log)
        try:
            CASES[name](trial)
        except Exception as error:
            trial.expect("what went wrong", repr(error)[:300], None)
        finally:
            trial.end()
        if server.process.poll() is not None:
            trial.expect("the server's exit status", server.process.returncode, None)
    answers = ", ".join(f"{count} × {status}" for status, count in sorted(trial.statuses.items()))
    growth = trial.peak_mib - trial.idle_mib
    yield at_most(f"peak over idle ({CASES[name].__doc__})", growth, BUDGET_MIB, " MiB", answers)
    refused = f"; {len(trial.refusals)} refused, first with {trial.refusals[0]}" if trial.refusals else ""
    row = at_most("the healthy scene's slowest answer", max(trial.waits), 1, " s", f"of {len(trial.waits)}{refused}")
    yield Row(row.what, row.figure, f"{row.target}, none refused", row.met and not trial.refusals)
    yield from trial.rows


def measure(*names: str) -> Iterator[Row]:
    if unknown := set(names) - CASES.keys():
        sys.exit(f"there is no case {unknown.pop()}; choose from {', '.join(CASES)}")
    for name in names or CASES:
        for row in run(name):
            yield Row(f"Memory, `{name}`: {row.what}", row.figure, row.target, row.met)
