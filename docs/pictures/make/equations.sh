#!/bin/sh
# The pictures of docs/equations.md.
set -e
for shot in coral:6 spirals:12 quantum-slits:3.6 chladni:5 solitons:4.4 life:8 moss:15; do
  tarn render "${shot%:*}" -o "equations-${shot%:*}.jpg" --at "${shot#*:}" --width 480
done
