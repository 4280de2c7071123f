-- A pebble bed that sways as if under a slow stream: the water layer's `swirl` mode. Click or drag to stir it: harder
-- to the right, and finer further down.

scene.add("image", { source = "pebbles", tint = "#d8f0ea" })

-- Each value is one number for both axes, or { across, down }.
local water = scene.add("water", {
  mode = "swirl",
  speed = { 1.6, 2.3 },
  frequency = { 16, 11 },
  amplitude = { 0.012, 0.02 },
  edges = "mirror",
})

scene.on("pointer", function(pointer: Pointer)
  local across, down = math.clamp(pointer.x / scene.width, 0, 1), math.clamp(pointer.y / scene.height, 0, 1)
  water.amplitude = { 0.024 * across, 0.04 * across }
  water.frequency = { 4 + 24 * down, 3 + 16 * down }
end)
