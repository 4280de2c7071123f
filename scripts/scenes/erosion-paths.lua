-- The `paths` erosion, pass by pass: the land on the left, and what has been cut from it on the right.
scene.set { size = { 960, 540 }, tick_rate = 40 }

-- Both halves start from the same noise and take the same passes, so they stay the same land.
local function half(name: string, left: number, palette: string)
	return scene.add("terrain", {
		name = name,
		grid = { 256, 288 },
		noise = { frequency = 2 },
		live = { { method = "paths", delta = 0.00004, max_depth = 0.002 } },
		rect = { left, 0, 480, 540 },
		palette = palette,
	})
end
local land, cuts = half("land", 0, "natural"), half("erosion", 480, "erosion")

scene.every(15, function()
	land:reset()
	cuts:reset()
end)
