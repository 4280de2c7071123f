#!/bin/sh
# The README's moving picture.
set -e
tarn render koi -o koi.webp --at 8 --duration 4 --fps 16 --width 640 --loop
