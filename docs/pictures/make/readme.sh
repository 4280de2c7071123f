#!/bin/sh
# The README's moving picture.
set -e
tarn render pond -o pond.webp --at 6 --duration 4 --fps 20 --width 720 --loop
