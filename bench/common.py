"""A `tarn` process on loopback, timing, and the rows of the table."""

import json
import os
import struct
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
import requests
from websockets.sync.client import ClientConnection, connect


@dataclass
class Row:
    """One line of the table. `met` is None for a figure with no target."""

    what: str
    figure: str
    target: str = ""
    met: bool | None = None


def at_least(what: str, value: float, target: float, unit: str = "", detail: str = "") -> Row:
    return Row(what, _figure(value, unit, detail), f"≥ {target:g}{unit}", bool(value >= target))


def at_most(what: str, value: float, target: float, unit: str = "", detail: str = "") -> Row:
    return Row(what, _figure(value, unit, detail), f"≤ {target:g}{unit}", bool(value <= target))


def _figure(value: float, unit: str, detail: str) -> str:
    number = f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return number + unit + (f" ({detail})" if detail else "")


class Server:
    """A server with no scenes, on the native backend and in memory unless `args` say otherwise."""

    def __init__(self, *args: str, token: str = "", log: IO[bytes] | int = subprocess.DEVNULL) -> None:
        command = [os.environ.get("TARN", "target/release/tarn"), "serve", "--listen", "127.0.0.1:0"]
        command += args or ["--in-memory", "--backend", "cpu"]
        command += ["--token", token] if token else []
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        assert self.process.stdout
        self.url = self.process.stdout.readline().split()[-1]
        self.http = requests.Session()
        self.http.trust_env = False
        if token:
            self.http.headers["Authorization"] = f"Bearer {token}"
        for scene in self.call("GET", "/v1/scenes").json():
            self.call("DELETE", f"/v1/scenes/{scene['id']}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        answer = self.http.request(method, self.url + path, timeout=1200, **options)
        if not answer.ok:
            raise RuntimeError(f"{method} {path}: {answer.text}")
        return answer

    def scene(self, *layers: dict[str, Any], **document: Any) -> "Scene":
        """A paused scene, unless `running` says otherwise."""
        body = {"running": False, "layers": list(layers), **document}
        return Scene(self, self.call("POST", "/v1/scenes", json=body).json()["id"])

    def figure(self, name: str) -> float:
        """One of the figures of /metrics."""
        lines = self.call("GET", "/metrics").text.splitlines()
        return next(float(line.split()[1]) for line in lines if line.startswith(f"tarn_{name} "))

    def process_status(self, key: str) -> int:
        """A figure of /proc/PID/status, such as `VmRSS` or `VmHWM` (in KiB) or `Threads`."""
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split(f"{key}:")[1].split()[0])

    def resident_mb(self) -> float:
        return self.process_status("VmRSS") * 1024 / 1e6

    def cpu_seconds(self) -> float:
        """The time that its present threads have run."""
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


class Scene:
    def __init__(self, server: Server, id: str) -> None:
        self.server, self.path = server, f"/v1/scenes/{id}"
        self.socket_url = f"ws{server.url[4:]}{self.path}/ws"

    def call(self, method: str, path: str = "", **options: Any) -> requests.Response:
        return self.server.call(method, self.path + path, **options)

    def step(self, ticks: int) -> Self:
        self.call("POST", "/step", json={"ticks": ticks})
        return self

    def layer(self, name: str) -> Any:
        return self.call("GET", f"/layers/{name}").json()

    def act(self, layer: str, action: str, **args: Any) -> Any:
        return self.call("POST", f"/layers/{layer}/actions/{action}", json=args).json()

    def put(self, layer: str, values: np.ndarray, field: str = "height") -> Self:
        size = f"{values.shape[1]},{values.shape[0]}"
        self.call("PUT", f"/layers/{layer}/fields/{field}.f32?size={size}", data=values.astype("<f4").tobytes())
        return self

    def delete(self) -> None:
        self.call("DELETE")

    def socket(self, query: str) -> ClientConnection:
        return connect(f"{self.socket_url}?{query}", max_size=None, proxy=None, compression=None, close_timeout=1)

    def stream_rate(self, query: str, seconds: float = 3) -> tuple[float, float]:
        """Frames per second of a running scene's stream, and its scene time over real time."""
        with self.socket(query) as socket:
            for _ in range(15):
                first, _ = receive(socket)
            start, frames = time.perf_counter(), 0
            while (elapsed := time.perf_counter() - start) < seconds:
                last, _ = receive(socket)
                frames += 1
        return frames / elapsed, (last["time"] - first["time"]) / elapsed


def receive(socket: ClientConnection) -> tuple[Any, bytes]:
    """The next binary message's header and payload."""
    while isinstance(message := socket.recv(60), str):
        pass
    (length,) = struct.unpack_from("<I", message)
    return json.loads(message[4 : 4 + length]), message[4 + length :]


def timed(work: Callable[[], object]) -> float:
    time.sleep(0.1)  # Worker threads of the last contestant are still spinning.
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(ours: Callable[[], object], theirs: Callable[[], object], rounds: int = 5) -> tuple[float, float]:
    """The best seconds of each, run in turn."""
    times = [(timed(ours), timed(theirs)) for _ in range(rounds)]
    return min(pair[0] for pair in times), min(pair[1] for pair in times)
