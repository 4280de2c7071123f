"""Ten minutes of 16 saved scenes, 200 viewers that come, go and stall, and script reloads."""

import asyncio
import os
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from typing import Any

from common import Row, Scene, Server, at_most
from websockets.asyncio.client import connect

SECONDS = float(os.environ.get("SOAK_SECONDS", 600))
STREAMS = ["width=160&fps=5", "width=160&fps=5&window=2", "layer=pond&format=packed&fps=2", "layer=pond&cells=9,9"]
SCRIPT = """scene.set { size = { 320, 180 } }
    scene.add("image", { source = "pebbles" })
    local pond = scene.add("ripples", { name = "pond", speed = %d })
    scene.add("weather", { clouds = 0, rain = 10, onto = "pond" })
    scene.every(0.5, function()
        pond:drop { x = math.random(320), y = math.random(180) }
        print(scene.time)
        scene.send("beat", scene.tick)
    end)"""


class Soak:
    def __init__(self, server: Server, scenes: list[Scene]) -> None:
        self.server, self.scenes, self.chance = server, scenes, random.Random(0)
        self.end = time.monotonic() + SECONDS
        self.counts: Counter[str] = Counter()
        self.samples: list[tuple[float, int, int]] = []

    async def visit(self) -> None:
        url = f"{self.chance.choice(self.scenes).socket_url}?{self.chance.choice(STREAMS)}"
        leave = time.monotonic() + self.chance.uniform(2, 20)
        async with connect(url, proxy=None, compression=None, ping_interval=None, max_queue=1) as socket:
            await socket.recv()
            if self.chance.random() < 0.2:
                await asyncio.sleep(leave - time.monotonic())
                socket.transport.abort()
                return
            while time.monotonic() < leave:
                message = await asyncio.wait_for(socket.recv(), 30)
                if isinstance(message, bytes):
                    await socket.send('{"type": "ack"}')
                elif message.startswith('{"type":"error"'):
                    raise RuntimeError(message)
            socket.transport.abort()

    async def reload(self) -> None:
        script = SCRIPT % self.chance.randint(100, 140)
        await asyncio.to_thread(self.chance.choice(self.scenes).call, "PUT", "/script", data=script)
        await asyncio.sleep(0.5)

    async def sample(self) -> None:
        files = len(os.listdir(f"/proc/{self.server.process.pid}/fd"))
        self.samples.append((self.server.resident_mb(), self.server.process_status("Threads"), files))
        await asyncio.sleep(1)

    async def repeat(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        while time.monotonic() < self.end and self.counts["failed"] < 100:
            try:
                await work()
                self.counts[work.__name__] += 1
            except Exception as error:
                print(f"{work.__name__} failed: {error!r}")
                self.counts["failed"] += 1

    async def run(self) -> None:
        await asyncio.gather(*map(self.repeat, [self.visit] * 200 + [self.reload, self.sample]))


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, Server("--data-dir", folder, "--backend", "cpu") as server:
        soak = Soak(server, [server.scene(script=SCRIPT % 120, running=True) for _ in range(16)])
        asyncio.run(soak.run())
    detail = f"{soak.counts['visit']} visits, {soak.counts['reload']} reloads"
    yield at_most(f"Soak of {SECONDS / 60:g} minutes: failed requests", soak.counts["failed"], 0, "", detail)
    fifth = len(soak.samples) // 5
    for index, what in enumerate(["resident MB", "threads", "open files"]):
        warm, last = (
            statistics.median(row[index] for row in part)
            for part in (soak.samples[fifth : 2 * fifth], soak.samples[-fifth:])
        )
        yield at_most(f"Soak: {what}, last fifth over second", last / warm, 1.1, "×", f"{warm:.0f}, then {last:.0f}")
