#!/bin/bash
# Makes the pictures of water.md in the current folder.
set -euo pipefail

scene=$(mktemp --suffix .json)
trap 'rm -f "$scene"' EXIT

tarn render lit-rings -o water-radial.jpg --at 1 --width 400
tarn render refraction -o water-normal-map.jpg --at 1 --width 400
tarn render flag -o water-waves3d.jpg --at 1 --width 400
tarn render pond -o water-pond.jpg --at 7 --width 720
tarn render pool -o water-pool.jpg --at 7 --width 720

checker='{"kind": "image", "source": "checker"}'
for look in swirl:0.04 waves:30; do
    mode=${look%:*}
    echo "{\"layers\": [$checker, {\"kind\": \"water\", \"mode\": \"$mode\", \"amplitude\": ${look#*:}}]}" > "$scene"
    tarn render "$scene" -o "water-$mode.jpg" --at 1 --width 400
done

for picture in pebbles tiles sky checker; do
    echo "{\"size\": [480, 320], \"layers\": [{\"kind\": \"image\", \"source\": \"$picture\"}]}" > "$scene"
    tarn render "$scene" -o "picture-$picture.jpg" --width 210
done
