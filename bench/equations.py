"""Typed equations beside a hand-written Numba loop, a mesh with an equation on every node, and compiling."""

from collections.abc import Iterator
from functools import partial

import numba
import numpy as np
from common import Row, Server, at_least, at_most, race, timed

GRAY_SCOTT = {
    "u": {"start": "0.4 + 0.2 * random()", "rate": "0.16 * laplace(u) - u * v^2 + 0.04 * (1 - u)"},
    "v": {"start": "0.2 + 0.2 * random()", "rate": "0.08 * laplace(v) + u * v^2 - 0.1 * v"},
}
STEPS = 16


@numba.njit(parallel=True, fastmath=True)
def gray_scott(u: np.ndarray, v: np.ndarray, next_u: np.ndarray, next_v: np.ndarray, steps: int) -> None:
    f = np.float32
    for _ in range(steps):
        for row in numba.prange(1, len(u) - 1):
            u_up, u_row, u_down, u_out = u[row - 1], u[row], u[row + 1], next_u[row]
            v_up, v_row, v_down, v_out = v[row - 1], v[row], v[row + 1], next_v[row]
            # Indices that cannot be negative let Numba vectorise.
            for left in range(len(u_row) - 2):
                cell, right = left + 1, left + 2
                a, b = u_row[cell], v_row[cell]
                u_around = u_up[cell] + u_down[cell] + u_row[left] + u_row[right]
                v_around = v_up[cell] + v_down[cell] + v_row[left] + v_row[right]
                u_out[cell] = a + f(0.16) * (u_around - f(4) * a) - a * b * b + f(0.04) * (f(1) - a)
                v_out[cell] = b + f(0.08) * (v_around - f(4) * b) + a * b * b - f(0.1) * b
        u, v, next_u, next_v = next_u, next_v, u, v


def against_numba(server: Server) -> Iterator[Row]:
    for side, ticks, target in (512, 100, 0.45), (2048, 6, 0.7):
        layer = {"kind": "equations", "grid": [side, side], "method": "euler", "dt": 1, "steps": STEPS}
        scene = server.scene({**layer, "fields": GRAY_SCOTT})
        random = np.random.default_rng(0)
        u, v = (random.uniform(low, low + 0.2, (side + 2, side + 2)).astype("f4") for low in (0.4, 0.2))
        times = race(partial(scene.step, ticks), partial(gray_scott, u, v, u.copy(), v.copy(), STEPS * ticks))
        ours, theirs = (side * side * STEPS * ticks / seconds / 1e9 for seconds in times)
        detail = f"{ours:.1f} against {theirs:.1f} G cell steps/s"
        yield at_least(f"Typed Gray-Scott, {side}², over Numba", ours / theirs, target, "×", detail)
        scene.delete()


def driven_mesh(server: Server) -> Row:
    pendulums = {"type": "equation", "at": {"rect": [0, 0, 256, 256]}, "force": "-sin(h)"}
    meshes = [server.scene({"kind": "mesh", "grid": [256, 256], "effects": effects}) for effects in ([pendulums], [])]
    for mesh in meshes:
        mesh.act("mesh", "poke", cell=[100, 100], radius=20, amount=3)
    driven, bare = race(partial(meshes[0].step, 1000), partial(meshes[1].step, 1000))
    detail = f"{driven * 1e3:.0f} against {bare * 1e3:.0f} µs a tick"
    return at_most("A 256² mesh with `-sin(h)` on every node, over a bare one", driven / bare, 10, "×", detail)


def compiling(server: Server) -> Row:
    """Sixteen fields that together come close to the limit on operations, with `rk4`."""
    scene = server.scene({"kind": "equations", "grid": [64, 64], "fields": {}})

    def change(terms: int) -> None:
        def rate(field: int) -> str:
            return " + ".join(
                f"{term + 2} * at(f{(field + term) % 16}, {term % 9}, {term // 9})" for term in range(terms)
            )

        fields = {f"f{field}": {"rate": f"{field + 2} * f{field} + {rate(field)}"} for field in range(16)}
        scene.call("PATCH", "/layers/equations", json={"fields": fields})

    seconds = max(timed(partial(change, terms)) for terms in (78, 79, 80))
    return at_most("Compiling the largest equations allowed, with the request", seconds * 1e3, 50, " ms")


def measure() -> Iterator[Row]:
    with Server() as server:
        yield from against_numba(server)
        yield driven_mesh(server)
        yield compiling(server)
