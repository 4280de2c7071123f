"""A game server in small: boats on a lake in lockstep, a patch of water for each player, and a rollback."""

import copy
import json
import struct
import sys
from contextlib import ExitStack
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
from websockets.sync.client import ClientConnection, connect

SCENE = f"{sys.argv[1]}/v1/scenes/lake"
LAKE = {"id": "lake", "size": [512, 512], "running": False, "layers": [{"kind": "ripples", "name": "water"}]}
CELL = 2
# Each boat's place and speed, as x + y·i in scene pixels.
Boats = list[list[complex]]
# By tick and player, a push of the oars.
Pushes = dict[tuple[int, int], complex]


def http(method: str, path: str, body: bytes | None = None) -> bytes:
    answer: bytes = build_opener(ProxyHandler({})).open(Request(f"http://{path}", body, method=method)).read()
    return answer


def ask(socket: ClientConnection, **message: Any) -> Any:
    """Sends a message, and waits for its result. Those sent before it have then been done too."""
    socket.send(json.dumps({"id": 1, **message}))
    while True:
        answer = json.loads(text) if isinstance(text := socket.recv(), str) else {}
        if answer.get("type") == "error":
            raise RuntimeError(answer["detail"])
        if answer.get("type") == "result":
            return answer


def play(game: ClientConnection, boats: Boats, pushes: Pushes, ticks: range) -> None:
    for tick in ticks:
        for player, boat in enumerate(boats):
            boat[1] += pushes.get((tick, player), 0)
            before, boat[0] = boat[0], boat[0] + boat[1]
            wake = {"from": [before.real, before.imag], "to": [boat[0].real, boat[0].imag], "strength": 2}
            game.send(json.dumps({"type": "action", "tick": tick, "layer": "water", "action": "stroke", "args": wake}))
        game.send(json.dumps({"type": "step"}))
        points = [[at.real, at.imag] for at, _ in boats]
        slopes = ask(game, type="sample", layer="water", points=points, slope=True)["value"]["slopes"]
        for boat, slope in zip(boats, slopes, strict=True):
            boat[1] = 0.99 * boat[1] - 0.05 * complex(*slope or [0, 0])


def patch_around(player: ClientConnection, at: complex) -> np.ndarray:
    region = f"{int(at.real / CELL) - 16},{int(at.imag / CELL) - 16},32,32"
    ask(player, type="stream", query=f"layer=water&region={region}")
    while isinstance(message := player.recv(), str):
        pass
    (length,) = struct.unpack_from("<I", message)
    header = json.loads(message[4 : 4 + length])
    return np.frombuffer(message[4 + length :], "<f4").reshape(header["height"], header["width"])


http("POST", f"{sys.argv[1]}/v1/scenes", json.dumps(LAKE).encode())
with ExitStack() as stack:
    game, *players = (stack.enter_context(connect(f"ws://{SCENE}/ws?format=none", proxy=None)) for _ in range(4))
    boats: Boats = [[complex(100, 156 + 100 * player), 1] for player in range(3)]
    pushes: Pushes = {(10, 0): 0.5j}
    play(game, boats, pushes, range(30))
    checkpoint = http("GET", f"{SCENE}/snapshot"), copy.deepcopy(boats)

    # Player 1's push for tick 40 arrives only at tick 60. Going back gives the same game every time.
    endings = []
    for late in {}, {(40, 1): -1j}, {(40, 1): -1j}:
        http("PUT", f"{SCENE}/snapshot", checkpoint[0])
        boats = copy.deepcopy(checkpoint[1])
        play(game, boats, pushes | late, range(30, 60))
        endings.append(boats)
    assert endings[0] != endings[1] == endings[2]

    for player, (at, _) in zip(players, boats, strict=True):
        print(f"a boat at {at.real:.1f}, {at.imag:.1f}, in waves of up to {patch_around(player, at).max():.2f}")
http("DELETE", SCENE)
