#!/bin/sh
# The pictures of docs/mesh.md and docs/lessons.md, each at a moment that shows it well.
set -e
for shot in single-source:7.2 weighted:7.2 interference:7.15 double-slit:7.05 lens:7 doppler:5 single-slit:8 grating:8 \
  snell:8 total-internal-reflection:10 parabolic-mirror:8 elliptical-room:3.6 waveguide:14 drum-modes:0.8 beats:6 \
  steered-array:8 sonic-boom:3.3; do
  tarn render "${shot%:*}" -o "mesh-${shot%:*}.jpg" --at "${shot#*:}" --width 480
done
