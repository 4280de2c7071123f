#!/bin/sh
# The pictures of docs/mesh.md, each at a moment when its sources are in sight.
set -e
for shot in single-source:7.2 weighted:7.2 interference:7.15 double-slit:7.05 lens:7 doppler:5; do
  tarn render "${shot%:*}" -o "mesh-${shot%:*}.jpg" --at "${shot#*:}" --width 480
done
