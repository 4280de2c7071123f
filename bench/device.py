"""What ticks and frames ask of the device. The counts need no real GPU, and decide the speed on one."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from common import Row, Server, at_most, receive

ROUNDS = 20


def per_round(server: Server, work: Callable[[], object]) -> np.ndarray:
    """Submissions, allocations and waits for each round of `work`, once that is under way."""

    def after_some_rounds() -> np.ndarray:
        for _ in range(ROUNDS):
            work()
        return np.array([server.figure(f"gpu_{name}_total") for name in ("submissions", "allocations", "waits")])

    before = after_some_rounds()
    return np.asarray((after_some_rounds() - before) / ROUNDS)


def measure() -> Iterator[Row]:
    with Server("--in-memory", "--backend", "gpu") as server:
        for preset in "pond", "rain", "snow", "interference", "storm":
            scene = server.scene(preset=preset, size=[320, 180]).step(120)
            counts = per_round(server, partial(scene.step, 10))
            figure = ", ".join(f"{count:.3g}" for count in counts)
            what = f"Ten ticks of `{preset}`: submissions, allocations, waits"
            yield Row(what, figure, "≤ 12, 1, 1", bool((counts <= [12, 1, 1]).all()))
            scene.delete()
        with server.scene(preset="rain", size=[320, 180], running=True).socket("fps=10") as socket:
            yield at_most("A frame of `rain`: allocations", per_round(server, partial(receive, socket))[1], 0.2)
