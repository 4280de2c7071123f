"""Plays rounds of moves on one data folder, ends the server after each, and checks what the next one finds."""

import math
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from . import facts, moves
from .client import ASSETS, PAUSED_DELAY, SCENES, Client
from .ledger import Facts, Ledger
from .server import PATIENCE, Broken, Server

STOP_SECONDS = 5
# When a server that stopped cleanly counts as having ended: all that it answered is then due.
IN_THE_END = sys.float_info.max


class Ending(Enum):
    KILL_AT_ONCE = auto()
    KILL_AMID_SAVES = auto()
    KILL_WHEN_ALL_IS_DUE = auto()
    KILL_WHILE_RESUMING = auto()
    STOP = auto()


# The rounds of one history, which are shuffled.
ENDINGS = {
    Ending.KILL_AT_ONCE: 16,
    Ending.KILL_AMID_SAVES: 1,
    Ending.KILL_WHEN_ALL_IS_DUE: 2,
    Ending.KILL_WHILE_RESUMING: 1,
    Ending.STOP: 3,
}
KILLS_EACH = sum(ENDINGS.values()) - ENDINGS[Ending.STOP]


@dataclass
class Tally:
    failures: int = 0
    kills: int = 0
    stops: int = 0
    answered: int = 0
    unanswered: int = 0
    unfinished_files: int = 0
    slowest_stop: float = 0

    def __str__(self) -> str:
        return (
            f"{self.kills} kills, {self.stops} clean stops, {self.answered} answered changes,"
            f" {self.unanswered} unanswered, {self.unfinished_files} files cut short"
        )


class History:
    def __init__(self, seed: int, folder: Path, tally: Tally) -> None:
        self.client, self.tally, self.folder = Client(seed), tally, folder
        self.log = folder.with_name("log")
        self.args = ["--backend", "cpu", "--data-dir", str(folder / "data")]
        # Assets that are kept elsewhere are also copied into the saves.
        self.args += ["--assets-dir", str(folder / "assets")] * (seed % 2)
        self.ended = 0.0

    def play(self) -> None:
        endings = [ending for ending, count in ENDINGS.items() for _ in range(count)]
        self.client.chance.shuffle(endings)
        for ending in [*endings, None]:
            self.client.note(f"start, to end in {ending}")
            leftovers = self.strange_files()
            self.client.server = Server(self.args, self.log)
            try:
                if ending is Ending.KILL_WHILE_RESUMING:
                    self.kill_while_resuming()
                    continue
                self.client.server.await_listening()
                self.check(leftovers)
                if ending:
                    self.play_round(ending)
            finally:
                self.client.server.kill()

    def kill_while_resuming(self) -> None:
        self.client.server.await_listening()
        time.sleep(self.client.chance.uniform(0, 0.02))
        self.kill()

    def play_round(self, ending: Ending) -> None:
        client, chance = self.client, self.client.chance
        for _ in range(chance.randint(1, 20)):
            moves.make_any(client)
        if ending in (Ending.KILL_AMID_SAVES, Ending.KILL_WHEN_ALL_IS_DUE):
            for id in client.idle_scenes():
                if change := moves.one_of(client, moves.SLOWLY_SAVED, id):
                    client.make(change)
                if chance.random() < 0.4:
                    moves.start_erosion(client, id)
            time.sleep(PAUSED_DELAY * (chance.random() if ending is Ending.KILL_AMID_SAVES else 1))
        in_flight = [(change, client.send(change)) for change in moves.last_changes(client)]
        time.sleep(10 ** chance.uniform(-4, -1.5))
        if ending is Ending.STOP:
            self.stop()
        else:
            self.ended = time.monotonic()
            self.kill()
        for change, pending in [*client.starting.values(), *in_flight]:
            client.hear_after_end(change, pending)
        for pending in client.eroding.values():
            pending()
        client.starting.clear()
        client.eroding.clear()

    def kill(self) -> None:
        self.client.server.kill()
        self.client.note("kill -9")
        self.tally.kills += 1
        if (status := self.client.server.process.returncode) != -signal.SIGKILL:
            raise Broken(f"the server had exited by itself, with {status}")

    def stop(self) -> None:
        process, how = self.client.server.process, self.client.chance.choice([signal.SIGINT, signal.SIGTERM])
        self.client.note(how.name)
        began = time.monotonic()
        process.send_signal(how)
        try:
            status = process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            status = None
        seconds = time.monotonic() - began
        self.tally.stops += 1
        self.tally.slowest_stop = max(self.tally.slowest_stop, seconds)
        if status != 0 or seconds > STOP_SECONDS:
            raise Broken(f"{seconds:.1f} s after {how.name}, the exit status was {status}")
        self.ended = IN_THE_END

    def strange_files(self) -> set[Path]:
        """Those that are neither the lock, a save nor an asset."""
        names = ["data/lock", *(f"data/scenes/{id}.{kind}" for id in SCENES for kind in ("zip", "json"))]
        names += [f"{place}/{name}" for place in ("data/assets", "assets") for name in ASSETS]
        return {path for path in self.folder.rglob("*") if path.is_file()} - {self.folder / name for name in names}

    def check(self, leftovers: set[Path]) -> None:
        client, server = self.client, self.client.server
        ids = {scene["id"] for scene in server.json("GET /v1/scenes")} - {"demo"}
        found = {id: self.read_scene(id) for id in ids}
        for asset in server.json("GET /v1/assets"):
            found[asset["name"]] = facts.of_asset(server.read(f"GET /v1/assets/{asset['name']}"))
        if set_aside := list(self.folder.glob("data/set-aside/*")):
            raise Broken(f"saves were set aside: {set_aside}")
        if strangers := found.keys() - client.ledgers.keys():
            raise Broken(f"nobody made {strangers}")
        for name, ledger in client.ledgers.items():
            client.note(f"    found {name}: {found.get(name)}")
            if mismatch := ledger.mismatch(found.get(name, {}), self.ended):
                raise Broken(f"{name}: {mismatch}")
        client.ledgers = {name: Ledger(found.get(name, {})) for name in client.ledgers}
        self.tally.unfinished_files += len(leftovers)
        if left := leftovers & self.strange_files():
            raise Broken(f"unfinished files are left: {left}")

    def read_scene(self, id: str) -> Facts:
        status = self.client.server.await_status(id, "has started", lambda status: status["state"] != "starting")
        if status["state"] != "live" or status["script_error"] or status["save_error"]:
            raise Broken(f"{id} did not open: {status}")
        return facts.read_scene(self.client.server, id)


def play(kills: int, seed: int = 0) -> Tally:
    """Plays enough histories for so many kills, and prints each that fails."""
    tally = Tally()
    for each in range(seed, seed + math.ceil(kills / KILLS_EACH)):
        with tempfile.TemporaryDirectory() as scratch:
            history = History(each, Path(scratch, "server"), tally)
            try:
                history.play()
            except Exception:
                tally.failures += 1
                log = history.log.read_text(errors="replace").splitlines()[-30:] if history.log.exists() else []
                lines = [f"The history of seed {each}:", *history.client.lines, "The server's last words:", *log]
                again = f"To repeat it: PYTHONPATH=tests python -m durability --seed {each} --kills {KILLS_EACH}"
                print(*lines, traceback.format_exc(), again, sep="\n", file=sys.stderr)
            tally.answered += history.client.answered
            tally.unanswered += history.client.unanswered
    return tally
