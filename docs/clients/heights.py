"""Drops a stone in a scene's `pond`, and prints the water's range until the dent shows."""

import json
import struct
import sys
import zlib

import numpy as np
from websockets.sync.client import connect


def unpack(message: bytes) -> tuple[int, np.ndarray]:
    (length,) = struct.unpack_from("<I", message)
    header = json.loads(message[4 : 4 + length])
    planes = np.frombuffer(zlib.decompress(message[4 + length :]), np.uint8)
    low, high = planes.reshape(2, header["height"], header["width"]).astype(np.uint16)
    zigzag = low | high << 8
    residuals = (zigzag >> 1) ^ -(zigzag & 1)
    levels = residuals.cumsum(0, np.uint16).cumsum(1, np.uint16)
    return header["tick"], np.where(levels == 65535, np.nan, header["min"] + header["step"] * levels)


# A large field or scene document is more than the 1 MiB that `websockets` takes by default.
with connect(f"{sys.argv[1]}?layer=pond&field=height&format=packed", max_size=None, proxy=None) as socket:
    stone = {"x": 480, "y": 270, "radius": 100, "strength": 50}
    socket.send(json.dumps({"type": "action", "layer": "pond", "action": "drop", "args": stone}))
    for message in socket:
        if isinstance(message, bytes):
            tick, heights = unpack(message)
            print(f"tick {tick}: {heights.min():.2f} to {heights.max():.2f}")
            if -60 < heights.min() < -5:
                break
