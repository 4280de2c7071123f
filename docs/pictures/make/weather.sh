#!/bin/sh
# The pictures of weather.md.
set -e
tarn render clouds -o clouds.jpg --at 2 --width 640
tarn render rain -o rain.jpg --at 4 --width 640
tarn render snow -o snow.jpg --at 90 --width 640
