#!/bin/sh
# The pictures of docs/mesh.md.
set -e
for preset in single-source weighted interference double-slit lens doppler; do
  tarn render "$preset" -o "mesh-$preset.jpg" --at 7 --width 480
done
