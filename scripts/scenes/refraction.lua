-- A stream over pebbles: the water layer's `normal_map` mode. Click or drag to set its flow: faster to the
-- right, and deeper further down.

-- A see-through tint lets some of the colour behind show, like murk in the water.
scene.add("image", { source = "pebbles", tint = "#f0fffae0", color = "#1a7070" })

-- With no `map`, a generated one is used. A negative speed slides it to the right.
local water = scene.add("water", { mode = "normal_map", speed = -0.08, offset = 0.6, highlight = 0.6, edges = "mirror" })

scene.on("pointer", function(pointer: Pointer)
  water.speed = -0.25 * math.clamp(pointer.x / scene.width, 0.05, 1)
  water.offset = 1.2 * math.clamp(pointer.y / scene.height, 0.1, 1)
end)
