-- Rings over pool tiles, lit from one side. Click to move the light there.

scene.add("image", { source = "tiles" })
local water = scene.add("water", {
  mode = "radial",
  speed = -4,
  frequency = 22,
  amplitude = 0.008,
  light = { -0.4, -0.55, 1.05 },
  light_color = "#fff8e8",
  edges = "mirror",
})

-- The light is a direction: x to the right, y down and z out of the picture.
scene.on("pointer", function(pointer: Pointer)
  water.light = { 2 * pointer.x / scene.width - 1, 2 * pointer.y / scene.height - 1, 1.05 }
end)
