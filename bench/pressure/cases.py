"""Small inputs that ask for much memory or time. A function's name picks it, and its docstring labels its rows."""

import json
import os
import struct
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from common import Row, Scene, at_most, receive, timed
from websockets.exceptions import InvalidStatus

from .trial import GUEST, OWNER, PATIENCE, Trial

CASES: dict[str, Callable[[Trial], None]] = {}


def case(function: Callable[[Trial], None]) -> Callable[[Trial], None]:
    CASES[function.__name__] = function
    return function


def status(scene: Scene) -> Any:
    return scene.call("GET").json()["status"]


def mesh_with(effects: int) -> dict[str, Any]:
    return {"kind": "mesh", "effects": [{"type": "sine", "at": node} for node in range(effects)]}


@case
def large_events(trial: Trial) -> None:
    """16 events of 4 MB from each token, during an erosion"""
    scene = trial.server.scene({"kind": "terrain"})
    erode = f"{scene.path}/layers/terrain/actions/erode"
    waits = [trial.meanwhile(lambda: trial.attempt("POST", erode, (409,), json={"iterations": 100_000}))]
    deadline = time.monotonic() + PATIENCE
    while status(scene)["progress"] is None:
        assert time.monotonic() < deadline, "the erosion did not start"
    path, body = f"{scene.path}/events/pointer", json.dumps([0] * 2_000_000, separators=(",", ":"))
    waits.append(trial.meanwhile(lambda: trial.attempt("POST", path, token=GUEST, data=body), 16))
    waits.append(trial.meanwhile(lambda: trial.attempt("POST", path, token=OWNER, data=body), 16))
    trial.hold(5)
    scene.call("POST", "/cancel")
    for wait in waits:
        wait()


@case
def stalled_viewer(trial: Trial) -> None:
    """a script sends 200 kB a tick to a viewer that has stopped reading"""
    scene = trial.server.scene(script='local s = string.rep("x", 2e5) scene.on_tick(function() scene.send("s", s) end)')
    trial.stall(f"{scene.path}/ws?format=none")
    scene.step(3000)
    trial.expect("the script's error", status(scene)["script_error"], None)


@case
def slow_viewers(trial: Trial) -> None:
    """200 slow viewers of a mesh with 10,000 effects"""
    scene = trial.server.scene(mesh_with(10_000))
    for viewer in range(200):
        trial.stall(f"{scene.path}/ws?format=none", GUEST if viewer % 2 else OWNER)
        if viewer % 10 == 0:
            trial.attempt("PATCH", f"{scene.path}/layers/mesh", json={"damping": viewer / 200})
    trial.hold()


@case
def slow_downloads(trial: Trial) -> None:
    """30 slow downloads of a 30 MB asset"""
    side = 3164
    pixels = os.urandom(3 * side * side)
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 54 + len(pixels), 54, 40, side, side, 1, 24)
    trial.server.call("PUT", "/v1/assets/large.bmp", data=header + pixels)
    for _ in range(30):
        trial.stall("/v1/assets/large.bmp")
    trial.hold()


@case
def wide_frame(trial: Trial) -> None:
    """32 small meshes in a frame 3,200 wide"""
    if scene := trial.attempt_scene(*({"kind": "mesh", "name": f"m{n}", "grid": [8, 8]} for n in range(32))):
        trial.attempt("GET", f"{scene.path}/frame.jpg?width=3200")


@case
def tiny_streams(trial: Trial) -> None:
    """12 tiny streams of a 3D terrain"""
    scene = trial.server.scene({"kind": "terrain", "view": "surface", "grid": [1024, 1024], "detail": 512})
    for width in range(32, 44):
        trial.stall(f"{scene.path}/ws?width={width}")
    trial.hold()
    for yaw in range(3):
        trial.attempt("PATCH", f"{scene.path}/layers/terrain", json={"camera": {"yaw": yaw}})
        trial.hold(1)


@case
def pictures(trial: Trial) -> None:
    """32 built-in pictures at 1080p"""
    names = ["pebbles", "tiles", "sky", "checker", "lakeside", "meadow"]
    layers = [{"kind": "image", "name": f"p{n}", "source": names[n % len(names)]} for n in range(32)]
    if scene := trial.attempt_scene(*layers, size=[1920, 1080]):
        trial.attempt("GET", f"{scene.path}/frame.jpg")


@case
def heavy_flakes(trial: Trial) -> None:
    """a frame of a million flakes of mass 100,000, whose scene is then deleted"""
    scene = trial.server.scene({"kind": "weather", "clouds": 0, "max_particles": 1_000_000})
    flakes = {"kind": "snow", "x": 480, "y": 200, "mass": 100_000, "count": 1_000_000, "spread": 200}
    trial.attempt("POST", f"{scene.path}/layers/weather/actions/emit", json=flakes)
    wait = trial.meanwhile(lambda: trial.attempt("GET", f"{scene.path}/frame.jpg", (404, 409)))
    trial.hold()
    scene.delete()
    trial.rows.append(Row("the frame's answer, after the deletion", f"{timed(wait):.1f} s"))
    trial.hold(2)


@case
def full_budget(trial: Trial) -> None:
    """the budget is full as streams open, and then frees"""
    paused = trial.server.scene({"kind": "image", "source": "pebbles"}, size=[1920, 1080])
    fillers, motion = [], f"{paused.path}/stream.mjpeg?quality=50"
    for side in 1024, 512, 256:
        while filler := trial.attempt_scene({"kind": "terrain", "grid": [side, side]}, size=[16, 16]):
            fillers.append(filler)
    with ExitStack() as streams:
        trial.stall(f"{paused.path}/ws?format=jpeg")
        mjpeg = streams.enter_context(trial.attempt("GET", motion, stream=True))
        trial.hold(1)
        for filler in fillers:
            filler.delete()
        header, _ = receive(streams.enter_context(trial.socket(paused, "format=jpeg")))
        trial.expect("the width of a new viewer's frame", header["width"], 1920)
        if not mjpeg.ok:
            mjpeg = streams.enter_context(trial.request("GET", motion, stream=True))
        trial.expect("MJPEG gives a frame, asked again if it was refused", b"image/jpeg" in mjpeg.raw.read(200), True)


@case
def bad_events(trial: Trial) -> None:
    """the view token sends 3,000 bad events"""
    scene = trial.server.scene(preset="pond")
    before = os.fstat(trial.log.fileno()).st_size
    for number in range(3000):
        pointer = {"x": f"bad {number}", "y": 1, "phase": "down"}
        trial.attempt("POST", f"{scene.path}/events/pointer", (422,), token=GUEST, json=pointer)
    trial.rows.append(at_most("the log's growth", (os.fstat(trial.log.fileno()).st_size - before) / 1000, 30, " kB"))


@case
def guest_streams(trial: Trial) -> None:
    """the view token opens 16 streams"""
    scene = trial.server.scene(preset="pond", running=True)
    for width in range(32, 48):
        trial.stall(f"{scene.path}/ws?width={width}", GUEST)
    try:
        with trial.socket(scene, "width=100") as socket:
            width = receive(socket)[0]["width"]
    except InvalidStatus:
        width = 0
    trial.expect("the width of the owner's frame", width, 100)
    trial.hold()


@case
def mesh_files(trial: Trial) -> None:
    """five mesh files of 10,000 `SINE` lines"""
    for _ in range(5):
        trial.attempt("POST", "/v1/scenes", data="".join(f"SINE {node} 25\n" for node in range(10_000)))
    trial.hold()


@case
def many_layers(trial: Trial) -> None:
    """a 3.9 MB document of 230,000 layers"""
    body = json.dumps({"layers": [{"kind": "image"}] * 230_000}, separators=(",", ":"))
    trial.expect("it is refused", not trial.attempt("POST", "/v1/scenes", (422,), data=body).ok, True)


@case
def live_data(trial: Trial) -> None:
    """a script with 70 MiB of live data and a little garbage"""
    scene = trial.server.scene(
        script="""local kept = {}
        for n = 1, 70 do kept[n] = table.create(65536, n) end
        scene.on_tick(function() kept.last = table.create(6000, scene.tick) end)"""
    )
    scene.step(3000)
    trial.expect("the script's error", status(scene)["script_error"], None)


@case
def many_effects(trial: Trial) -> None:
    """10,000 `add_effect` in a handler"""

    def seconds(count: int) -> float:
        script = f"""local mesh = scene.add("mesh")
            scene.on("go", function() for n = 0, {count - 1} do mesh:add_effect {{ type = "sine", at = n }} end end)"""
        scene = trial.server.scene(script=script)
        taken = timed(lambda: scene.call("POST", "/events/go"))
        scene.delete()
        return taken

    few, many = (min(seconds(count) for _ in range(3)) for count in (1000, 10_000))
    trial.rows.append(
        at_most("the time of each, over that of 1,000", many / few / 10, 1.5, "×", f"{many:.2f} s in all")
    )


@case
def turning_camera(trial: Trial) -> None:
    """a script turns the camera of a mesh with 1,000 effects"""

    def tick_ms(handler: str) -> float:
        script = f'scene.on_tick(function() local mesh = scene.layer("mesh") {handler} end)'
        scene = trial.server.scene(mesh_with(1000), script=script)
        return min(timed(lambda: scene.step(100)) for _ in range(3)) * 10

    still, turning = tick_ms(""), tick_ms("mesh.camera = { yaw = scene.tick % 90 }")
    trial.rows.append(
        at_most("a tick over a still one", turning / still, 2, "×", f"{turning:.1f} against {still:.1f} ms")
    )
