"""Deep water, and floating sprites."""

import random
from collections.abc import Iterator
from functools import partial

import numpy as np
from common import Row, Server, at_least, timed


def deep_water(server: Server) -> Iterator[Row]:
    noise = np.random.default_rng(0).uniform(-1, 1, (512, 512))
    down, across = np.mgrid[:512, :512]
    for name, mask in ("open", None), ("in a round pond", np.hypot(across - 256, down - 256) < 240):
        scene = server.scene({"kind": "ripples", "rule": "deep", "damping": 0.1}, size=[1024, 1024])
        scene.put("ripples", noise)
        if mask is not None:
            scene.put("ripples", mask, "mask")
        seconds = min(timed(partial(scene.step, 600)) for _ in range(3))
        yield at_least(f"Deep water at 512², {name}, over real time", 10 / seconds, 10, "×")
        scene.delete()


def floating(server: Server) -> Iterator[Row]:
    layers = {"kind": "image", "source": "pebbles"}, {"kind": "ripples"}, {"kind": "sprites", "on": "ripples"}
    scene, chance = server.scene(*layers), random.Random(0)
    for index in range(1000):
        place = {"x": chance.uniform(0, 960), "y": chance.uniform(0, 540), "vx": chance.uniform(-30, 30)}
        scene.act("sprites", "add_sprite", source=("leaf", "lily", "boat")[index % 3], size=24, wake=0.1, **place)
    seconds = min(timed(partial(scene.step, 300)) for _ in range(3))
    yield at_least("1,000 floating sprites with wakes, over real time", 5 / seconds, 1, "×")
    scene.call("PATCH", json={"running": True})
    rate, pace = scene.stream_rate("width=960&fps=60")
    yield at_least("The same while streaming at 960 wide", pace, 0.95, "×", f"{rate:.0f} frames/s")


def measure() -> Iterator[Row]:
    with Server() as server:
        yield from deep_water(server)
        yield from floating(server)
