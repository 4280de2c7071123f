"""The wave kernel beside a parallel Numba loop."""

from collections.abc import Iterator
from functools import partial

import numba
import numpy as np
from common import Row, Server, at_least, race


@numba.njit(parallel=True, fastmath=True)
def classic_rule(height: np.ndarray, previous: np.ndarray, steps: int) -> None:
    half, decay = np.float32(0.5), np.float32(0.9999)
    for _ in range(steps):
        for row in numba.prange(1, len(height) - 1):
            # Slices that all start at 0 let Numba vectorise.
            up, down = height[row - 1, 1:], height[row + 1, 1:]
            left, right, out = height[row], height[row, 2:], previous[row, 1:]
            for cell in range(len(right)):
                out[cell] = ((up[cell] + down[cell] + left[cell] + right[cell]) * half - out[cell]) * decay
        height, previous = previous, height


def measure() -> Iterator[Row]:
    with Server() as server:
        for side, steps in (512, 4000), (2048, 300):
            noise = np.random.default_rng(0).uniform(-1, 1, (side, side)).astype("f4")
            for rule, target in ("classic", 1), ("wave", 0.7):
                layer = {"kind": "ripples", "cell_size": 1, "rule": rule, "speed": 80, "damping": 0.006}
                scene = server.scene(layer, size=[side, side]).put("ripples", noise)
                ticks = steps // scene.layer("ripples")["status"]["substeps"]
                times = race(partial(scene.step, ticks), partial(classic_rule, noise.copy(), noise.copy(), steps))
                ours, theirs = (side * side * steps / seconds / 1e9 for seconds in times)
                detail = f"{ours:.1f} against {theirs:.1f} G cell updates/s"
                yield at_least(f"Ripples, `{rule}` rule, {side}², over Numba", ours / theirs, target, "×", detail)
                scene.delete()
