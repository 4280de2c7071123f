"""A server with a small budget, a healthy scene that is timed throughout, and clients that behave badly."""

import base64
import os
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

import requests
from common import Row, Scene, Server
from websockets.sync.client import ClientConnection

BUDGET_MIB = 256
OWNER, GUEST = "owner", "guest"
PATIENCE = 60
# A server that has grown this far is killed, before it harms the machine.
RUNAWAY_MIB = 8 * BUDGET_MIB
# It never comes to rest, so each of its frames has to be drawn.
HEALTHY = """scene.add("image", { source = "pebbles" })
    local pond = scene.add("ripples")
    scene.every(0.2, function() pond:drop { x = 80, y = 45 } end)"""


class Trial:
    def __init__(self, server: Server, log: IO[bytes]) -> None:
        self.server, self.log = server, log
        # The statuses that the input was answered with, and further rows that it has to show.
        self.statuses: Counter[int] = Counter()
        self.rows: list[Row] = []
        self.held: list[socket.socket] = []
        self.healthy = server.scene(script=HEALTHY, size=[160, 90], running=True)
        self.healthy.step(30).call("GET", "/frame.jpg")
        self.idle_mib = self.peak_mib = server.process_status("VmRSS") / 1024
        self.waits: list[float] = []
        self.refusals: list[str] = []
        self.over = threading.Event()
        self.watchers = [threading.Thread(target=watch) for watch in (self.watch_memory, self.watch_healthy)]
        for watcher in self.watchers:
            watcher.start()

    def end(self) -> None:
        self.over.set()
        for watcher in self.watchers:
            watcher.join()
        for connection in self.held:
            connection.close()

    def watch_memory(self) -> None:
        """The kernel keeps the peak, but only while the process lives."""
        while True:
            is_last = self.over.wait(0.05)
            try:
                self.peak_mib = max(self.peak_mib, self.server.process_status("VmHWM") / 1024)
            except (OSError, IndexError):
                return
            if self.peak_mib > RUNAWAY_MIB:
                self.server.process.kill()
            if is_last:
                return

    def watch_healthy(self) -> None:
        while True:
            is_last = self.over.wait(0.05)
            for path in "", "/frame.jpg":
                began = time.perf_counter()
                try:
                    answer = self.request("GET", self.healthy.path + path)
                    self.refusals += [] if answer.ok else [f"{answer.status_code} {answer.json()['detail']}"]
                except requests.RequestException as error:
                    self.refusals.append(type(error).__name__)
                self.waits.append(time.perf_counter() - began)
            if is_last:
                return

    def request(self, method: str, path: str, token: str = OWNER, **options: Any) -> requests.Response:
        """On a connection of its own, so that any thread may call it."""
        with requests.Session() as http:
            http.trust_env = False
            http.headers["Authorization"] = f"Bearer {token}"
            return http.request(method, self.server.url + path, **{"timeout": PATIENCE, **options})

    def attempt(self, method: str, path: str, also: tuple[int, ...] = (), **options: Any) -> requests.Response:
        """A request that may be refused for its size, or with one of the statuses in `also`."""
        answer = self.request(method, path, **options)
        self.statuses[answer.status_code] += 1
        if not answer.ok and answer.status_code not in (413, 503, *also):
            raise RuntimeError(f"{method} {path}: {answer.text[:200]}")
        return answer

    def attempt_scene(self, *layers: dict[str, Any], **document: Any) -> Scene | None:
        answer = self.attempt("POST", "/v1/scenes", json={"running": False, "layers": layers, **document})
        return Scene(self.server, answer.json()["id"]) if answer.ok else None

    def socket(self, scene: Scene, query: str, token: str = OWNER) -> ClientConnection:
        return scene.socket(f"{query}&token={token}")

    def stall(self, path: str, token: str = OWNER) -> int:
        """Asks for a download, a stream or a WebSocket, and reads nothing after the status, which it gives."""
        host, port = self.server.url.split("//")[1].split(":")
        connection = socket.socket()
        self.held.append(connection)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.settimeout(PATIENCE)
        connection.connect((host, int(port)))
        lines = [f"GET {path} HTTP/1.1", f"Host: {host}:{port}", f"Authorization: Bearer {token}"]
        if "/ws?" in path:
            lines += ["Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13"]
            lines += [f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}"]
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        status = int(connection.recv(len("HTTP/1.1 200")).split()[1])
        self.statuses[status] += 1
        if status not in (101, 200, 413, 503):
            raise RuntimeError(f"GET {path}: {status}")
        return status

    def meanwhile(self, work: Callable[[], object], count: int = 1) -> Callable[[], None]:
        """Starts so many runs of some work, and gives a function that waits for them."""
        pool = ThreadPoolExecutor(count)
        runs = [pool.submit(work) for _ in range(count)]
        pool.shutdown(wait=False)

        def wait() -> None:
            for run in runs:
                run.result()

        return wait

    def hold(self, seconds: float = 3) -> None:
        """Leaves the load on, while the watchers measure."""
        time.sleep(seconds)

    def expect(self, what: str, figure: object, target: object) -> None:
        self.rows.append(Row(what, str(figure), str(target), figure == target))
