"""What viewers cost, and what a server costs when nobody watches."""

import asyncio
import time
from collections.abc import Iterator

from common import Row, Server, at_least, at_most
from websockets.asyncio.client import connect


async def slowest_rate(urls: list[str]) -> float:
    """Frames per second, with a viewer for each URL."""
    start, seconds = time.monotonic() + 3, 5

    async def watch(url: str) -> float:
        frames = 0
        async with connect(url, max_size=None, proxy=None, compression=None, close_timeout=1) as socket:
            while time.monotonic() < start + seconds:
                frames += isinstance(await socket.recv(), bytes) and time.monotonic() > start
        return frames / seconds

    return min(await asyncio.gather(*map(watch, urls)))


def percent_of_a_core(server: Server, seconds: float = 10) -> float:
    before = server.cpu_seconds()
    time.sleep(seconds)
    return 100 * (server.cpu_seconds() - before) / seconds


def measure() -> Iterator[Row]:
    with Server() as server:
        scene = server.scene(preset="pond")
        yield at_most("CPU with `pond` paused", percent_of_a_core(server), 1, "% of a core")
        scene.call("PATCH", json={"running": True})
        yield at_most("CPU with `pond` running, unwatched", percent_of_a_core(server), 1, "% of a core")
        asyncio.run(slowest_rate([scene.socket_url]))
        yield at_most("Peak memory with `pond` and one viewer", server.process_status("VmHWM") * 1024 / 1e6, 250, " MB")
        alone, crowd = (asyncio.run(slowest_rate([f"{scene.socket_url}?width=480"] * count)) for count in (1, 200))
        yield at_least("Slowest of 200 viewers over one alone", crowd / alone, 0.9, "×", f"{crowd:.0f} frames/s")
