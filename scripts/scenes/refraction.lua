-- A stream over pebbles: two `normal_map` water layers that slide at different speeds.

-- A see-through tint lets some of the colour behind show, like murk in the water.
scene.add("image", { source = "pebbles", tint = "#d8f2ece0", color = "#14504e" })

-- One sliding map looks like patterned glass. Two that pass each other keep changing shape.
scene.add("water", { name = "eddies", mode = "normal_map", speed = 0.03, offset = 0.3, edges = "mirror" })
scene.add("water", { name = "current", mode = "normal_map", speed = -0.09, highlight = 0.7, edges = "mirror" })
