"""Stands in for a floor's sensors, with python-osc: a door opens, and a visitor walks across."""

import sys
import time

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg
from pythonosc.udp_client import SimpleUDPClient

host, port = sys.argv[1].rsplit(":", 1)
sensor = SimpleUDPClient(host, int(port))


def track(frame: int, cursors: dict[int, tuple[float, float]]) -> None:
    bundle = OscBundleBuilder(IMMEDIATELY)
    bundle.add_content(build_msg("/tuio/2Dcur", ["alive", *cursors]))
    for cursor, (across, down) in cursors.items():
        bundle.add_content(build_msg("/tuio/2Dcur", ["set", cursor, across, down, 0.0, 0.0, 0.0]))
    bundle.add_content(build_msg("/tuio/2Dcur", ["fseq", frame]))
    sensor.send(bundle.build())


sensor.send_message("/floor/door", 0.25)
for frame in range(1, 20):
    track(frame, {1: (frame / 20, 0.75)})
    time.sleep(1 / 30)
track(20, {})
