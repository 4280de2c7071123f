"""Speed on a real GPU. The wave kernel is timed beside a plain CUDA one if CuPy is installed."""

import asyncio
import importlib
import importlib.util
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from common import Row, Scene, Server, at_least, race, timed
from viewers import slowest_rate

PLAIN_CUDA = """
extern "C" __global__ void substep(const float* now, float* before, int side) {
    int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
    if (column > 0 && row > 0 && column < side - 1 && row < side - 1) {
        const float* cell = now + row * side + column;
        float* out = before + row * side + column;
        *out = (0.5f * (cell[-1] + cell[1] + cell[-side] + cell[side]) - *out) * 0.9999f;
    }
}
"""


def step_and_wait(scene: Scene, ticks: int) -> None:
    scene.step(ticks).call("POST", "/layers/ripples/fields/height/sample", json={"cells": [[0, 0]]})


def cuda_steps(side: int, steps: int) -> None:
    cupy = importlib.import_module("cupy")
    kernel, (now, before) = cupy.RawKernel(PLAIN_CUDA, "substep"), cupy.ones((2, side, side), "f4")
    for _ in range(steps):
        kernel((side // 32, side // 8), (32, 8), (now, before, np.int32(side)))
        now, before = before, now
    cupy.cuda.Device().synchronize()


def waves(server: Server) -> Iterator[Row]:
    for side, steps in (2048, 8000), (8192, 800):
        for rule in "classic", "wave":
            layer = {"kind": "ripples", "cell_size": 1, "rule": rule, "speed": 35, "damping": 0.006}
            scene = server.scene(layer, size=[side, side])
            scene.act("ripples", "drop", x=side / 2, y=side / 2, radius=side / 8)
            what, work = f"Ripples, `{rule}` rule, {side}²", partial(step_and_wait, scene, steps)
            updates = side * side * steps / 1e9
            if importlib.util.find_spec("cupy"):
                ours, theirs = (updates / seconds for seconds in race(work, partial(cuda_steps, side, steps), 3))
                detail = f"{ours:.0f} against {theirs:.0f} G cell updates/s"
                yield at_least(f"{what}, over CUDA", ours / theirs, 1, "×", detail)
            else:
                yield Row(what, f"{updates / min(timed(work) for _ in range(3)):.0f} G cell updates/s")
            scene.delete()


def crowd(server: Server) -> Iterator[Row]:
    scenes = [server.scene(preset=preset, running=True) for preset in ["pond", "rain", "snow", "double-slit"] * 8]

    def lags() -> np.ndarray:
        return np.array([time.monotonic() - scene.call("GET").json()["status"]["time"] for scene in scenes])

    before, start = lags(), time.monotonic()
    rate = asyncio.run(slowest_rate([f"{scene.socket_url}?width=1920" for scene in scenes]))
    pace = 1 - (lags() - before).max() / (time.monotonic() - start)
    yield at_least("Slowest of 32 scenes at 1080p30", rate, 29, " frames/s", f"{pace:.2f} of real time")


def measure() -> Iterator[Row]:
    with Server("--in-memory") as server:
        if server.call("GET", "/v1/info").json()["backend"] != "gpu":
            yield Row("On a real GPU", "not measured: there is none")
            return
        yield from waves(server)
        yield from crowd(server)
