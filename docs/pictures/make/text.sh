#!/bin/sh
# The picture of docs/text.md.
set -e
tarn render lobby -o lobby.jpg --at 4 --width 720
