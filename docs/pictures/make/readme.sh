#!/bin/sh
# The README's moving picture.
set -e
tarn render pond -o pond.webp --at 6 --duration 3 --fps 16 --width 640 --loop
