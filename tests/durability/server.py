"""A `tarn` process on loopback, and requests to it whose answers can be left until after its death."""

import json
import os
import select
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

PATIENCE = 20


class Broken(Exception):
    """The server has broken a promise."""


@dataclass
class Answer:
    """A socket's `result` counts as 200, its `error` as 422, and no answer at all as 0."""

    status: int
    body: bytes = b""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def __str__(self) -> str:
        return str(self.status) if self.ok else f"{self.status or 'no answer'} {self.body.decode(errors='replace')}"


# Waits for the answer to something that has been sent.
Pending = Callable[[], Answer]


class Server:
    def __init__(self, args: list[str], log: Path) -> None:
        command = [os.environ.get("TARN", "target/release/tarn"), "serve", "--listen", "127.0.0.1:0", *args]
        settings = {name: value for name, value in os.environ.items() if not name.startswith("TARN_")}
        with log.open("ab") as file:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=file, env=settings)
        self.address = ""

    def await_listening(self) -> None:
        assert self.process.stdout
        ready, _, _ = select.select([self.process.stdout], [], [], PATIENCE)
        line = self.process.stdout.readline().decode() if ready else ""
        if not line.startswith("listening on"):
            raise Broken("the server did not start")
        self.address = line.strip().split("//")[1]

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        assert self.process.stdout
        self.process.stdout.close()

    def send(self, line: str, body: Any = None) -> Pending:
        """`line` is a method and a path. A body that is not bytes goes as JSON."""
        connection = HTTPConnection(self.address, timeout=PATIENCE)
        method, path = line.split()
        connection.request(method, path, body if body is None or isinstance(body, bytes) else json.dumps(body).encode())

        def answer() -> Answer:
            try:
                response = connection.getresponse()
                return Answer(response.status, response.read())
            except (OSError, HTTPException) as error:
                return Answer(0, repr(error).encode())
            finally:
                connection.close()

        return answer

    def command(self, id: str, message: dict[str, Any]) -> Pending:
        """Sends a message over a new socket to a scene."""
        socket = connect(f"ws://{self.address}/v1/scenes/{id}/ws?format=none", proxy=None, close_timeout=1)
        socket.send(json.dumps({**message, "id": 1}))

        def answer() -> Answer:
            try:
                while (reply := json.loads(socket.recv(PATIENCE))).get("id") != 1:
                    pass
                return Answer(200 if reply["type"] == "result" else 422, json.dumps(reply).encode())
            except (ConnectionClosed, TimeoutError) as error:
                return Answer(0, repr(error).encode())
            finally:
                socket.close()

        return answer

    def read(self, line: str, body: Any = None) -> bytes:
        answer = self.send(line, body)()
        if not answer.ok:
            raise Broken(f"{line} gave {answer}")
        return answer.body

    def json(self, line: str, body: Any = None) -> Any:
        return json.loads(self.read(line, body))

    def await_status(self, id: str, what: str, holds: Callable[[Any], bool]) -> Any:
        """Polls a scene, which may not be there yet, since nothing announces a change of its status."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            answer = self.send(f"GET /v1/scenes/{id}")()
            if answer.ok and holds(status := json.loads(answer.body)["status"]):
                return status
            time.sleep(0.002)
        raise Broken(f"waited in vain until {id} {what}: {answer.body.decode()[-300:]}")
