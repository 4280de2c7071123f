#!/bin/bash
# Makes the pictures of water.md in the current folder.
set -euo pipefail

scene=$(mktemp --suffix .json)
trap 'rm -f "$scene"' EXIT

tarn render swirl -o water-swirl.jpg --at 1 --width 400
tarn render lit-rings -o water-radial.jpg --at 1 --width 400
tarn render refraction -o water-normal-map.jpg --at 1 --width 400
tarn render flag -o water-waves3d.jpg --at 1 --width 400
tarn render pond -o water-pond.jpg --at 6 --width 400
tarn render pool -o water-pool.jpg --at 6 --width 400

echo '{"layers": [{"kind": "image", "source": "checker"}, {"kind": "water", "mode": "waves", "edges": "mirror"}]}' > "$scene"
tarn render "$scene" -o water-waves.jpg --at 1 --width 400

for picture in pebbles tiles sky checker; do
    echo "{\"size\": [480, 320], \"layers\": [{\"kind\": \"image\", \"source\": \"$picture\"}]}" > "$scene"
    tarn render "$scene" -o "picture-$picture.jpg" --width 210
done
