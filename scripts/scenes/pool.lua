-- A swimming pool in the sun, with caustics on its tiles. Click to splash.

scene.add("image", { source = "tiles" })
local pool = scene.add("ripples", {
	name = "pool",
	cell_size = 3,
	speed = 45,
	damping = 0.2,
	edges = "wrap",
	-- Deep water bends light far enough to bring it to a focus.
	refraction = 1.5,
	caustics = 3.2,
	reflection = 0.5,
})

-- Many wide, shallow dents add up to a swell with no rings to be seen.
local function stir(dents: number, strength: number)
	for _ = 1, dents do
		pool:drop {
			x = math.random() * scene.width,
			y = math.random() * scene.height,
			radius = math.random(16, 34),
			strength = strength * (2 * math.random() - 1),
		}
	end
end

scene.on_start(function()
	stir(900, 0.4)
end)
scene.on_tick(function()
	stir(8, 0.27)
end)

scene.on("pointer", function(pointer: Pointer)
	pool:drop { x = pointer.x, y = pointer.y, radius = 16, strength = if pointer.phase == "down" then 4 else 0.6 }
end)
