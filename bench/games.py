"""A game server's round in lockstep, and players who each follow a patch of a large field."""

import asyncio
import json
import statistics
import time
from collections.abc import Iterator

from common import Row, Scene, Server, at_least, at_most
from websockets.asyncio.client import connect

BOATS, PLAYERS, SECONDS = 20, 200, 5
# The lake has a cell for each 2 pixels.
RAIN = """
    local lake = scene.add("ripples")
    scene.every(0.1, function() lake:drop { x = scene.width * math.random(), y = scene.height * math.random() } end)
"""


def rounds_ms(scene: Scene) -> Iterator[float]:
    """An input for each boat, a step, and one sample of all the boats."""
    with scene.socket("format=none") as socket:
        for tick in range(400):
            points = [[20 + tick, 20 + 24 * boat] for boat in range(BOATS)]
            drop = {"type": "action", "tick": tick, "layer": "ripples", "action": "drop"}
            sample = {"type": "sample", "layer": "ripples", "points": points, "slope": True, "id": tick}
            messages = [*({**drop, "args": {"x": x, "y": y}} for x, y in points), {"type": "step"}, sample]
            texts, start = [json.dumps(message) for message in messages], time.perf_counter()
            for text in texts:
                socket.send(text)
            while (answer := json.loads(socket.recv()))["type"] == "scene":
                pass
            yield 1000 * (time.perf_counter() - start)
            assert answer["tick"] == tick + 1 and len(answer["value"]["slopes"]) == BOATS


async def slowest_player(url: str, packets_per_move: int) -> float:
    """Patches a second. A player moves its patch by a cell after so many."""
    start = time.monotonic() + 3

    def query(player: int, moves: int) -> str:
        return f"layer=ripples&region={(5 * player + moves) % 990},{4 * player},32,32"

    async def follow(player: int) -> float:
        async with connect(f"{url}?{query(player, 0)}", proxy=None, compression=None, close_timeout=1) as socket:
            packets, moved_at, moves = 0, time.monotonic(), 0
            while (now := time.monotonic()) < start + SECONDS:
                packets += isinstance(await socket.recv(), bytes) and now > start
                if now - moved_at >= (packets_per_move - 0.5) / 30:
                    moved_at, moves = now, moves + 1
                    await socket.send(json.dumps({"type": "stream", "query": query(player, moves)}))
        return packets / SECONDS

    return min(await asyncio.gather(*map(follow, range(PLAYERS))))


def measure() -> Iterator[Row]:
    with Server() as server:
        lake = server.scene({"kind": "ripples"}, size=[512, 512])
        yield at_most("A round in lockstep, median", statistics.median(rounds_ms(lake)), 3, " ms")
        lake.delete()
        for name, packets_per_move in ("5 times a second", 6), ("after each", 1):
            sea = server.scene(script=RAIN, size=[2048, 2048], running=True)
            rate = asyncio.run(slowest_player(sea.socket_url, packets_per_move))
            pace = sea.call("GET").json()["status"]["pace"]
            sea.delete()
            what = f"Slowest of {PLAYERS} patches, moved {name}"
            row = at_least(what, rate, 29.5, " a second", f"{pace:.2f} of real time")
            row.met = row.met and pace > 0.95
            yield row
