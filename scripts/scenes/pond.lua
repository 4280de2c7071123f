-- A pond over pebbles, with a light drip. Click for a ring, or drag for a wake.

scene.add("image", { source = "pebbles" })
local pond = scene.add("ripples", { name = "pond" })

-- Where each viewer's pointer last was, while it is down.
local pointers: { [number]: { number }? } = {}

scene.on("pointer", function(pointer: Pointer)
	local here, before = { pointer.x, pointer.y }, pointers[pointer.client]
	if pointer.phase == "move" and before then
		pond:stroke { from = before, to = here, radius = 7, strength = 0.8 }
	elseif pointer.phase ~= "up" then
		pond:drop { x = pointer.x, y = pointer.y, radius = 12, strength = 3 }
	end
	pointers[pointer.client] = if pointer.phase == "up" then nil else here
end)

scene.every(0.45, function()
	local size = 0.6 + math.random()
	pond:drop {
		x = math.random() * scene.width,
		y = math.random() * scene.height,
		radius = 8 * size,
		strength = 1.6 * size,
	}
end)
