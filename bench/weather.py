"""The particle kernel beside a parallel Numba loop, and what lying snow costs to draw."""

from collections.abc import Iterator
from functools import partial

import numba
import numpy as np
from common import Row, Server, at_least, at_most, race, receive

FLAKES, TICKS, FRAMES = 1_000_000, 600, 150
# So far down that no flake lands during the run.
GROUND = 1e6


@numba.njit(parallel=True, fastmath=True)
def fall(flakes: np.ndarray, ticks: int) -> None:
    """The manual's formula with the default parameters, given each cube root, and leaving out landings."""
    f = np.float32
    dt, gravity, drag, wind, sway, width = f(1 / 60), f(120), f(2), f(20), f(10), f(960)
    x, y, vy, phase, lightness = flakes[0], flakes[1], flakes[2], flakes[3], flakes[4]
    for _ in range(ticks):
        for i in numba.prange(len(x)):
            a = gravity - vy[i] * min(drag * lightness[i], f(60))
            y[i] += vy[i] * dt + a * dt * dt * f(0.5)
            vy[i] += a * dt
            phase[i] += f(0.22) * lightness[i] * dt
            turn = phase[i] - np.floor(phase[i]) - f(0.5)
            moved = x[i] + (wind + sway * turn * (f(8) - f(16) * abs(turn))) * dt
            x[i] = moved - width * np.floor(moved / width)


def kernel(server: Server) -> Iterator[Row]:
    layer = {"kind": "weather", "clouds": 0, "ground": [GROUND, GROUND], "max_particles": FLAKES}
    scene = server.scene(layer).step(1)
    before = server.resident_mb()
    for mass in 0.3, 0.7, 1.4, 3:
        scene.act("weather", "emit", kind="snow", x=480, y=0, mass=mass, count=FLAKES // 4, spread=480)
    flakes = np.random.default_rng(0).uniform(0.7, 1.5, (5, FLAKES)).astype("f4")
    times = race(partial(scene.step, TICKS), partial(fall, flakes, TICKS))
    assert scene.layer("weather")["status"]["airborne"] == FLAKES
    ours, theirs = (FLAKES * TICKS / seconds / 1e9 for seconds in times)
    detail = f"{ours:.1f} against {theirs:.1f} G flake steps/s"
    yield at_least("Weather, 1,000,000 airborne flakes, over Numba", ours / theirs, 1, "×", detail)
    yield at_most("Weather, resident memory per flake", (server.resident_mb() - before) * 1e6 / FLAKES, 48, " B")
    scene.delete()


def lying_snow(server: Server) -> Iterator[Row]:
    """A frame's cost, which would show a slowdown even where both streams keep up."""
    costs = []
    for ticks in 1, 36_000:
        scene = server.scene(preset="snow").step(ticks)
        scene.call("PATCH", json={"running": True})
        with scene.socket("width=960&fps=30") as socket:
            for _ in range(15):
                receive(socket)
            before = server.cpu_seconds()
            for _ in range(FRAMES):
                receive(socket)
            costs.append((server.cpu_seconds() - before) * 1e3 / FRAMES)
        scene.delete()
    detail = f"{costs[1]:.1f} against {costs[0]:.1f} ms"
    yield at_most("`snow`, CPU per frame after ten minutes, over the start", costs[1] / costs[0], 1.15, "×", detail)


def measure() -> Iterator[Row]:
    with Server() as server:
        yield from kernel(server)
        yield from lying_snow(server)
