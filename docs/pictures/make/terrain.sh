#!/usr/bin/env bash
# Makes the pictures of docs/terrain.md in the current folder.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# panels NAME EROSION PALETTE…: the same land in each palette; the first is left as it was.
panels() {
  local name=$1 erosion=$2
  shift 2
  cat >"$work/$name.lua" <<LUA
local SIDE, GAP = 360, 4
scene.set { size = { $# * (SIDE + GAP) - GAP, SIDE }, seed = 3 }
scene.add("image", { color = "white" })
for index, palette in string.split("$*", " ") do
  local land = scene.add("terrain", {
    name = "panel" .. index,
    grid = { SIDE, SIDE },
    noise = { frequency = 1.5 },
    palette = palette,
    rect = { (index - 1) * (SIDE + GAP), 0, SIDE, SIDE },
  })
  if index > 1 then
    scene.on_start(function() land:erode { $erosion } end)
  end
end
LUA
  tarn render "$work/$name.lua" -o "terrain-$name.jpg"
}

panels rivers 'method = "rivers"' hillshade hillshade flow
panels paths 'method = "paths", iterations = 10, max_depth = 0.005' hillshade hillshade erosion
panels hydraulic 'method = "hydraulic"' hillshade hillshade erosion
panels thermal 'method = "thermal", talus = 25' hillshade hillshade erosion
tarn render mountains -o terrain-mountains.jpg --width 960
tarn render storm -o terrain-storm.jpg --at 12 --width 720
tarn render mesas -o terrain-mesas.jpg --width 720
tarn render valley-road -o terrain-valley-road.jpg --width 720
