"""Large frames and H.264: frame rates, fidelity, how soon a click shows, and what viewers cost."""

import asyncio
import json
import random
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from common import Row, Server, at_least, at_most, receive
from viewers import slowest_rate
from websockets.sync.client import ClientConnection

PRESETS = "pond", "rain", "snow", "double-slit", "storm"
STREAMS = (
    ("JPEG at 1080p", "width=1920&fps=60", 30),
    ("H.264 at 720p", "width=1280&format=h264", 29),
    ("H.264 at 1080p", "width=1920&format=h264", None),
)


def decoded(socket: ClientConnection) -> Iterator[tuple[int, np.ndarray]]:
    """The tick and the RGB of each frame."""
    decoder = av.CodecContext.create("h264", "r")
    decoder.thread_count = 1
    while True:
        header, unit = receive(socket)
        for frame in decoder.decode(av.Packet(unit)):
            yield header["tick"], frame.to_ndarray(format="rgb24", src_colorspace="itu709")


def fidelity(server: Server, preset: str) -> Row:
    """The scene is stepped a frame at a time, so that each can be had without loss too."""
    scene, errors = server.scene(preset=preset).step(240), []
    with scene.socket("width=1280&format=h264") as socket:
        frames = decoded(socket)
        for tick in range(242, 362, 2):
            scene.step(2)
            video = next(pixels for shown, pixels in frames if shown == tick)
            if tick > 300 and tick % 10 == 0:
                exact = np.frombuffer(scene.call("GET", "/frame.rgba?width=1280").content, "u1").reshape(720, 1280, 4)
                errors.append(np.mean((video - exact[..., :3].astype(float)) ** 2))
    scene.delete()
    return Row(f"`{preset}`, H.264 at 720p, PSNR", f"{10 * np.log10(255**2 / np.mean(errors)):.1f} dB")


def click_delays_ms(server: Server) -> Iterator[float]:
    """From sending a click on a moving pond to having decoded a frame with the mark that it makes."""
    script = (
        (Path(__file__).parents[1] / "scripts/scenes/pond.lua").read_text()
        + """
        local mark = scene.add("image", { name = "mark", color = "black", rect = { 0, 0, 16, 16 } })
        scene.on("pointer", function(p) mark.color = if p.x > 480 then "white" else "black" end)"""
    )
    scene, chance = server.scene(script=script, running=True), random.Random(0)
    with scene.socket("format=h264") as socket:
        frames = decoded(socket)
        for click in range(41):
            for _ in range(5):
                next(frames)
            time.sleep(chance.uniform(0, 1 / 30))
            start, is_white = time.perf_counter(), click % 2 == 0
            socket.send(json.dumps({"type": "event", "name": "pointer", "data": {"x": 400 + 100 * is_white, "y": 270}}))
            while (next(frames)[1][8, 8, 1] > 128) != is_white:
                pass
            yield 1000 * (time.perf_counter() - start)
    scene.delete()


def measure() -> Iterator[Row]:
    with Server() as server:
        for preset in PRESETS:
            for name, query, target in STREAMS:
                scene = server.scene(preset=preset, running=True)
                rate, pace = scene.stream_rate(query)
                scene.delete()
                row = at_least(f"`{preset}`, {name}", rate, target or 0, " frames/s", f"{pace:.2f} of real time")
                row.met = row.met and pace > 0.95
                yield row if target else Row(row.what, row.figure)
            yield fidelity(server, preset)
        yield at_most("Click to decoded H.264, median", statistics.median(click_delays_ms(server)), 80, " ms")
        url = server.scene(preset="pond", running=True).socket_url + "?width=480&format=h264"
        alone, crowd = (asyncio.run(slowest_rate([url] * count)) for count in (1, 200))
        yield at_least("Slowest of 200 H.264 viewers over one alone", crowd / alone, 0.9, "×", f"{crowd:.0f} frames/s")
