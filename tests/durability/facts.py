"""The small scene that histories play on, and the facts that are read back from it."""

import random
import struct
import zlib
from typing import Any

from .ledger import Facts
from .server import Server

BUILT_IN = "checker"
# So many iterations that the erosion is still running when the round ends.
ENDLESS = {"method": "rivers", "iterations": 100_000}
FIXED_LAYERS = {"photo", "pond", "land", "waste", "tank", "glaze"}


def script(version: int, slow: bool = False) -> str:
    start = 'scene.on_start(function() scene.layer("waste"):erode { method = "rivers", iterations = 100000 } end)'
    return f"""-- {version}
        scene.add("ripples", {{ name = "glaze", speed = {speed(version)} }})
        scene.on("note", function(note) scene.state.note = note end)
        scene.on("tell", function() print(scene.state.note or 0) end)
        {start * slow}"""


def speed(number: int) -> int:
    return 20 + number % 200


def new_scene(number: int, photo: str, running: bool, slow: bool = False) -> tuple[dict[str, Any], Facts]:
    """A document, and the facts of the scene that it makes."""
    layers = [
        {"kind": "image", "name": "photo", "source": photo},
        {"kind": "ripples", "name": "pond", "speed": 120, "damping": 1},
        {"kind": "terrain", "name": "land", "grid": [8, 8]},
        {"kind": "terrain", "name": "waste", "grid": [128, 128]},
        {"kind": "mesh", "name": "tank", "grid": [8, 8]},
    ]
    document = {"size": [32, 32], "seed": number, "running": running, "layers": layers, "script": script(number, slow)}
    facts = {
        "size": 32,
        "time_scale": 1,
        "running": running,
        "photo": photo,
        "pond": (120, 1),
        "extras": (),
        "script": (number, speed(number)),
        "effects": (),
        "note": 0,
    }
    return document, facts | restarted(number, 8)


def restarted(seed: int, side: int) -> Facts:
    """`land` is its grid's side, its imported height, what was brushed onto it, and its water."""
    return {"seed": seed, "tick": 0, "land": (side, 0, 0, 0), "waste": 0}


def read_scene(server: Server, id: str) -> Facts:
    path = f"/v1/scenes/{id}"
    document = server.json(f"GET {path}")
    layers = {layer["name"]: layer for layer in document["layers"]}

    def land(field: str, cell: list[int]) -> float:
        return server.json(f"POST {path}/layers/land/fields/{field}/sample", {"cells": [cell]})["values"][0]

    server.read(f"POST {path}/events/tell")
    # Imported heights are multiples of 10, and noise rounds to none.
    imported = 10 * round(land("height", [0, 0]) / 10)
    return {
        "size": document["size"][0],
        "time_scale": document["time_scale"],
        "running": document["running"],
        "photo": layers["photo"]["source"],
        "pond": (layers["pond"]["speed"], layers["pond"]["damping"]),
        "extras": tuple(name for name in layers if name not in FIXED_LAYERS),
        "script": (int(document["script"].split()[1]), layers["glaze"]["speed"]),
        "effects": tuple(effect["id"] for effect in layers["tank"]["effects"]),
        "note": int(server.json(f"GET {path}/log")[-1]["text"]),
        "seed": document["seed"],
        # A running scene's clock has moved on since it was resumed.
        "tick": 0 if document["running"] else document["status"]["tick"],
        "land": (layers["land"]["grid"][0], imported, round(land("erosion", [4, 4])), land("water", [4, 4])),
        "waste": read_waste(server, id),
    }


def read_waste(server: Server, id: str) -> int:
    """A checksum of what erosions have done, which is 0 if they have done nothing."""
    erosion = server.read(f"GET /v1/scenes/{id}/layers/waste/fields/erosion.f32")
    return zlib.crc32(erosion.strip(b"\0"))


def level(side: int, value: float) -> bytes:
    """A flat field."""
    return struct.pack("<f", value) * side**2


def picture(number: int) -> bytes:
    """A PNG of noise. Every fourth is large, so that a kill can land in its upload."""
    side, chance = 400 if number % 4 == 0 else 4, random.Random(number)
    rows = b"".join(b"\0" + chance.randbytes(3 * side) for _ in range(side))
    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows, 0), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def of_asset(file: bytes) -> Facts:
    return {"checksum": zlib.crc32(file)}
