"""A large mesh with many effects: its speed and its memory."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from common import Row, Server, at_least, at_most, timed

SIDE, TICKS = 500, 1200


def hundred_effects() -> list[dict[str, Any]]:
    """Sources, weights, walls and equations, on single nodes and on patches of up to 1,257."""
    places = np.random.default_rng(0).integers(20, SIDE - 20, (20, 5, 2)).tolist()
    return [
        effect
        for sine, square, weight, wall, patch in places
        for effect in (
            {"type": "sine", "at": sine},
            {"type": "square", "at": square},
            {"type": "weight", "at": weight},
            {"type": "stationary", "at": {"rect": [*wall, 2, 60]}},
            {"type": "equation", "at": {"circle": [*patch, 20]}, "force": "20 * sin(9 * t)"},
        )
    ]


def hundred_shapes() -> list[dict[str, Any]]:
    """What a lesson is drawn with, some of it reaching past the edges."""
    places = np.random.default_rng(0).integers(0, SIDE, (20, 5, 2)).tolist()
    return [
        effect
        for point, line, wall, lens, mat in places
        for effect in (
            {"type": "source", "at": point},
            {"type": "source", "at": {"line": [*line, line[0] + 20, line[1] + 50]}},
            {"type": "stationary", "at": {"line": [*wall, wall[0] + 50, wall[1] - 30], "width": 2}},
            {"type": "medium", "at": {"ellipse": [*lens, 12, 30]}},
            {"type": "absorber", "at": {"rect": [*mat, 20, 20]}},
        )
    ]


def real_times(server: Server, effects: list[dict[str, Any]], edges: str = "fixed") -> float:
    scene = server.scene({"kind": "mesh", "grid": [SIDE, SIDE], "effects": effects, "edges": edges})
    return TICKS / 60 / min(timed(partial(scene.step, TICKS)) for _ in range(3))


def measure() -> Iterator[Row]:
    with Server() as server:
        # The first scene pays for what the process loads once.
        server.scene({"kind": "mesh", "effects": [{"type": "sine", "at": 0}]}).step(1)
        before = server.resident_mb()
        speed = real_times(server, hundred_effects())
        yield at_least(f"Mesh, {SIDE}² with 100 effects, over real time", speed, 30, "×")
        yield at_most(f"Mesh, {SIDE}² with 100 effects, memory", server.resident_mb() - before, 20, " MB")

        speed = real_times(server, hundred_effects(), "absorb")
        yield at_least(f"Mesh, {SIDE}² with 100 effects and open edges, over real time", speed, 30, "×")
        speed = real_times(server, hundred_shapes(), "absorb")
        yield at_least(f"Mesh, {SIDE}² with 100 sources, walls, media and absorbers, over real time", speed, 30, "×")

        patch = {"type": "equation", "at": {"rect": [0, 0, 100, 50]}, "force": "sin(x + 9 * t) - v"}
        yield at_least(f"Mesh, {SIDE}² with an equation on each of 5,000 nodes", real_times(server, [patch]), 1, "×")
