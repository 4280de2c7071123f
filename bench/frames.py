"""Frame rates of the presets, JPEG included, and how soon a click shows."""

import json
import random
import statistics
import time
from collections.abc import Iterator

from common import Row, Server, at_least, at_most, receive


def frame_rate(server: Server, preset: str, width: int) -> tuple[float, float]:
    """Frames per second, and scene time over real time."""
    scene = server.scene(preset=preset, running=True)
    rates = scene.stream_rate(f"width={width}&fps=60")
    scene.delete()
    return rates


def click_delays_ms(server: Server) -> Iterator[float]:
    """From sending a click on calm water to having a frame that differs, at the default 30 fps."""
    script = """scene.add("image", { source = "pebbles" })
        local pond = scene.add("ripples")
        scene.on("pointer", function(p) pond:drop { x = p.x, y = p.y } end)"""
    scene, chance = server.scene(script=script, running=True), random.Random(0)
    with scene.socket("") as socket:
        _, calm = receive(socket)
        for _ in range(41):
            time.sleep(chance.uniform(0, 1 / 30))
            start = time.perf_counter()
            socket.send(json.dumps({"type": "event", "name": "pointer", "data": {"x": 480, "y": 270}}))
            while receive(socket)[1] == calm:
                pass
            yield 1000 * (time.perf_counter() - start)
            scene.act("ripples", "calm")
            while receive(socket)[1] != calm:
                pass
    scene.delete()


def stages() -> Row:
    """Where a frame's time goes, by the server's own histograms."""
    with Server() as server:
        server.scene(preset="pond", running=True).stream_rate("", seconds=10)
        lines = server.call("GET", "/metrics").text.splitlines()
    figures = {line.split()[0]: float(line.split()[1]) for line in lines if line.startswith("tarn_")}
    means = (
        f"{stage} {1000 * figures[f'tarn_{stage}_seconds_sum'] / figures[f'tarn_{stage}_seconds_count']:.2f}"
        for stage in ("tick", "draw", "encode")
    )
    return Row("`pond` at 960 wide, mean of each stage", ", ".join(means) + " ms")


def measure() -> Iterator[Row]:
    yield stages()
    with Server() as server:
        presets = [(preset["name"], 960) for preset in server.call("GET", "/v1/presets").json()]
        for preset, width in [*presets, ("pool", 1280)]:
            rate, pace = frame_rate(server, preset, width)
            row = at_least(f"`{preset}` at {width} wide", rate, 30, " frames/s", f"{pace:.2f} of real time")
            row.met = row.met and pace > 0.95
            yield row
        yield at_most("Click to frame, median", statistics.median(click_delays_ms(server)), 60, " ms")
