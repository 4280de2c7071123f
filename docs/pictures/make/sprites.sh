#!/bin/bash
# Makes the pictures of sprites.md in the current folder.
set -euo pipefail

tarn render koi -o koi.jpg --at 7 --width 640
tarn render boats -o boats.jpg --at 7 --width 640

scene=$(mktemp --suffix .lua)
trap 'rm -f "$scene"' EXIT
cat > "$scene" <<'LUA'
scene.set { size = { 1000, 440 } }
scene.add("image", { color = "#17565e" })
local sprites = scene.add("sprites")
scene.on_start(function()
  for source, place in { leaf = { 70, 100 }, lily = { 210, 106 }, koi = { 420, 215 }, boat = { 690, 215 }, flake = { 910, 96 } } do
    for variant = 0, 3 do
      sprites:add_sprite { source = source, variant = variant, x = place[1], y = 58 + 108 * variant, size = place[2] }
    end
  end
end)
LUA
tarn render "$scene" -o figures.jpg
