-- Rings over pebbles, lit from one side. Click to move the light there.

scene.add("image", { source = "pebbles" })
local water = scene.add("water", {
	mode = "radial",
	speed = -4,
	frequency = 22,
	amplitude = 0.012,
	light = { -0.8, -0.8, 1.2 },
	light_color = "#dcf6f0",
	edges = "mirror",
})

-- The light is a direction: x to the right, y down and z out of the picture.
scene.on("pointer", function(pointer: Pointer)
	water.light = { 2 * pointer.x / scene.width - 1, 2 * pointer.y / scene.height - 1, 1.2 }
end)
