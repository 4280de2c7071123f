-- A pebble bed that sways as if under a slow stream: the water layer's `swirl` mode.

scene.add("image", { source = "pebbles", tint = "#d8f0ea" })

-- Each value is one number for both axes, or { across, down }.
scene.add("water", {
  mode = "swirl",
  speed = { 1.6, 2.3 },
  frequency = { 16, 11 },
  amplitude = { 0.012, 0.02 },
  edges = "mirror",
})
