"""Sends changes to a server, and enters in the ledgers what each answer promises."""

import itertools
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .ledger import AT_ONCE, NEVER, Facts, Ledger
from .server import Answer, Broken, Pending, Server

SCENES, ASSETS = ("a", "b", "c", "d"), ("x.png", "y.png", "z.png")
PAUSED_DELAY, RUNNING_DELAY = 2, 30


@dataclass
class Change:
    """A request, or a socket's message if `line` is `SOCKET` and a scene's id."""

    line: str
    body: Any
    # The scenes and assets whose fate it bears on.
    subjects: set[str]
    # Enters it in the ledgers, given when it is due.
    enter: Callable[[float], None]
    # Seconds from its answer until it is due.
    delay: float = AT_ONCE

    def __str__(self) -> str:
        body = f"({len(self.body)} bytes)" if isinstance(self.body, bytes) else str(self.body or "")
        return f"{self.line} {body[:150]}".strip()


@dataclass
class Snapshot:
    file: bytes
    facts: Facts
    # The facts of the asset that it holds, if any.
    asset: Facts


class Client:
    server: Server

    def __init__(self, seed: int) -> None:
        self.chance, self.numbers = random.Random(seed), itertools.count(1)
        self.ledgers = {name: Ledger({}) for name in SCENES + ASSETS}
        self.snapshots: list[Snapshot] = []
        # By scene, the answers that are owed for an erosion, and for a create whose `on_start` is running.
        self.eroding: dict[str, Pending] = {}
        self.starting: dict[str, tuple[Change, Pending]] = {}
        self.answered = self.unanswered = 0
        self.lines: list[str] = []
        self.began = time.monotonic()

    def note(self, line: str) -> None:
        self.lines.append(f"{time.monotonic() - self.began:8.3f}  {line}")

    def facts(self, name: str) -> Facts:
        return self.ledgers[name].facts

    def scenes(self) -> list[str]:
        return [id for id in SCENES if self.facts(id)]

    def idle_scenes(self) -> list[str]:
        return [id for id in self.scenes() if id not in self.eroding and id not in self.starting]

    def assets(self) -> list[str]:
        return [name for name in ASSETS if self.facts(name)]

    def is_used(self, asset: str) -> bool:
        return any(self.facts(id)["photo"] == asset for id in self.scenes())

    def delay(self, id: str) -> float:
        """How long the server may take to save what is not an HTTP change of the document."""
        return RUNNING_DELAY if self.facts(id)["running"] else PAUSED_DELAY

    def send(self, change: Change) -> Pending:
        self.note(str(change))
        method, target = change.line.split()
        if method == "SOCKET":
            return self.server.command(target, change.body)
        return self.server.send(change.line, change.body)

    def hear(self, change: Change, pending: Pending) -> Answer:
        """Waits for the answer, and enters the change if it was made."""
        answer = pending()
        self.note(f"    {change.line}: {answer}")
        if answer.ok:
            self.answered += 1
            change.enter(time.monotonic() + change.delay)
        return answer

    def make(self, change: Change) -> None:
        if not (answer := self.hear(change, self.send(change))).ok:
            raise Broken(f"{change} gave {answer}")

    def hear_after_end(self, change: Change, pending: Pending) -> None:
        """What a dying server did not grant may have happened or not."""
        if not self.hear(change, pending).ok:
            self.unanswered += 1
            change.enter(NEVER)
