"""What the disk may hold of one scene or asset, given what was answered and when."""

import math
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Facts = dict[str, Any]

# A change is due on disk at a time of `time.monotonic()`, or one of these.
AT_ONCE, NEVER = -math.inf, math.inf
# Stands for whatever value unfinished work has left.
ANYTHING = "anything"


class Versions(Generic[T]):
    """The values that something has had, oldest first, each with the time at which it is due."""

    def __init__(self, *entries: tuple[T, float]) -> None:
        self.entries = list(entries)

    @property
    def latest(self) -> T:
        return self.entries[-1][0]

    def allowed(self, end: float) -> list[T]:
        """The last value that was due when the server ended, and all later ones."""
        first = max(index for index, (_, due) in enumerate(self.entries) if due <= end)
        return [value for value, _ in self.entries[first:]]


class Ledger:
    """Each fact is due by itself, since parameters are promised sooner than grids are.

    Creating, restarting, restoring and deleting begin a new life, and the disk must never mix the
    facts of two lives. A life with no facts is an absence.
    """

    def __init__(self, facts: Facts) -> None:
        self.lives: Versions[dict[str, Versions[Any]]] = Versions()
        self.replace(facts, AT_ONCE)

    @property
    def facts(self) -> Facts:
        """How it is now."""
        return {name: versions.latest for name, versions in self.lives.latest.items()}

    def change(self, facts: Facts, due: float) -> None:
        for name, value in facts.items():
            self.lives.latest[name].entries.append((value, due))

    def replace(self, facts: Facts, due: float) -> None:
        self.lives.entries.append((_fresh(facts), due))

    def restart(self, facts: Facts, due: float) -> None:
        """A new life, into which all other facts carry over."""
        kept = {name: Versions(*versions.entries) for name, versions in self.lives.latest.items()}
        self.lives.entries.append((kept | _fresh(facts), due))

    def mismatch(self, found: Facts, end: float) -> str | None:
        """Why the disk cannot hold `found` after a server that ended at `end`."""
        reasons = []
        for life in self.lives.allowed(end):
            if not life or not found:
                wrong = ["it is there, and should not be"] * bool(found) + ["it is gone"] * bool(life)
            else:
                allowed = {name: versions.allowed(end) for name, versions in life.items()}
                wrong = [
                    f"{name} is {found[name]!r}, and not one of {values!r}"
                    for name, values in allowed.items()
                    if found[name] not in values and ANYTHING not in values
                ]
            if not wrong:
                return None
            reasons.append("; ".join(wrong))
        return "; or, in its next life, ".join(reasons)


def _fresh(facts: Facts) -> dict[str, Versions[Any]]:
    return {name: Versions((value, AT_ONCE)) for name, value in facts.items()}
