"""Erosion beside RichDEM's flow accumulation, and how its time and memory grow with the map."""

import contextlib
import io
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import richdem
from common import Row, Scene, Server, at_least, at_most, timed

# Each method with its defaults. Every step of `hydraulic` and `thermal` costs the same, and they
# take equally many at both sizes, so a few stand for all.
RUNS: list[dict[str, Any]] = [
    {"method": "paths"},
    {"method": "rivers"},
    {"method": "hydraulic", "iterations": 128},
    {"method": "thermal", "iterations": 20},
]


def rough_land(side: int) -> np.ndarray:
    """Fractal land with a hollow every hundred cells or so, from −1 to 1."""
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side))
    frequency[0, 0] = np.inf
    land = np.fft.irfft2(np.fft.rfft2(np.random.default_rng(1).standard_normal((side, side))) / frequency**2)
    return np.asarray(land / np.abs(land).max(), "f4")


def beside_richdem() -> Iterator[Row]:
    land = rough_land(2048)
    dem = richdem.rdarray(land, no_data=-9999)
    dem.geotransform = [0, 1, 0, 0, 0, -1]
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        theirs = min(timed(partial(richdem.FlowAccumulation, dem, method="D8")) for _ in range(4))
    with Server() as server:
        scene = server.scene({"kind": "terrain", "grid": [8, 8]})

        def best(land: np.ndarray, method: str, rounds: int) -> float:
            runs = (partial(scene.put("terrain", land).act, "terrain", "erode", method=method) for _ in range(rounds))
            return min(map(timed, runs))

        ours = best(land, "paths", 4)
        detail = f"{ours * 1e3:.0f} against {theirs * 1e3:.0f} ms"
        yield at_least("Terrain, `paths`, 2048², over RichDEM's flow accumulation", theirs / ours, 8, "×", detail)
        ours = best(land, "rivers", 2)
        yield at_most("Terrain, `rivers`, 2048², in those RichDEM runs", ours / theirs, 5, "", f"{ours:.1f} s")
        ours = best(rough_land(1024), "rivers", 2)
        yield at_most("Terrain, `rivers`, 1024², in those RichDEM runs", ours / theirs, 8, "", f"{ours:.1f} s")


def add_masks(scene: Scene) -> None:
    scene.act("terrain", "fill", field="protect", value="if abs(y - rows / 2) < 9 then 1 else 0")
    scene.act("terrain", "fill", field="hardness", value="smoothstep(0, 0.5, height)")


def cost_of_masks() -> Iterator[Row]:
    with Server() as server:
        scenes = [server.scene({"kind": "terrain", "grid": [1024, 1024]}) for _ in range(2)]
        add_masks(scenes[1])
        for run in RUNS:
            times: list[list[float]] = [[], []]
            for scene, own in list(zip(scenes, times, strict=True)) * 5:
                scene.act("terrain", "reset")
                own.append(timed(partial(scene.act, "terrain", "erode", **run)))
            plain, masked = map(min, times)
            yield at_most(f"Terrain, `{run['method']}`, with both masks over none", masked / plain, 1.2, "×")


def mesh() -> Iterator[Row]:
    with Server() as server:
        scene = server.scene({"kind": "terrain", "grid": [2049, 2049]})
        scene.act("terrain", "erode")
        for extension in "glb", "obj":
            seconds = timed(partial(scene.call, "GET", f"/layers/terrain/fields/height.{extension}"))
            yield at_most(f"Terrain, an eroded 2049² as `{extension}`", seconds, 10, " s")


def cost(side: int, run: dict[str, Any], rounds: int = 1, masks: bool = False) -> tuple[float, float]:
    """The seconds that eroding noise takes, and the most that a new server grew, in bytes a cell."""
    with Server("--in-memory", "--backend", "cpu", "--max-undo", "0") as server:
        idle = server.process_status("VmRSS")
        scene, times = server.scene({"kind": "terrain", "grid": [side, side]}), []
        if masks:
            add_masks(scene)
        for _ in range(rounds):
            scene.act("terrain", "reset")
            times.append(timed(partial(scene.act, "terrain", "erode", **run)))
        return min(times), (server.process_status("VmHWM") - idle) * 1024 / side**2


def measure() -> Iterator[Row]:
    yield from beside_richdem()
    yield from cost_of_masks()
    yield from mesh()
    for run in RUNS:
        name = f"Terrain, `{run['method']}`" + (f" × {run['iterations']}" if "iterations" in run else "")
        (small, _), (large, memory) = cost(1024, run, 2), cost(4096, run)
        detail = f"{large:.3g} against {small:.3g} s"
        yield at_most(f"{name}, time per cell at 4096² over 1024²", large / small / 16, 2, "×", detail)
        yield at_most(f"{name}, memory at 4096²", memory, 64, " bytes a cell")
    _, memory = cost(4096, {"method": "hydraulic", "iterations": 4}, masks=True)
    yield at_most("Terrain, `hydraulic` with both masks, memory at 4096²", memory, 64, " bytes a cell")
    seconds, memory = cost(8129, {"method": "rivers"})
    yield at_most("Terrain, `rivers`, memory at 8129²", memory, 64, " bytes a cell", f"in {seconds:.0f} s")
