-- A stream over pebbles: the water layer's `normal_map` mode.

-- A see-through tint lets some of the colour behind show, like murk in the water.
scene.add("image", { source = "pebbles", tint = "#f0fffae0", color = "#1a7070" })

-- With no `map`, a generated one is used. A negative speed slides it to the right.
scene.add("water", { mode = "normal_map", speed = -0.08, offset = 0.6, highlight = 0.6, edges = "mirror" })
