-- Rings that spread over pool tiles: the water layer's `radial` mode. Click to move their centre.

scene.add("image", { source = "tiles" })

-- A negative speed sends the rings outward.
local water = scene.add("water", { mode = "radial", speed = -4, frequency = 22, amplitude = 0.014, edges = "mirror" })

scene.on("pointer", function(pointer: Pointer)
  water.center = { pointer.x, pointer.y }
end)
