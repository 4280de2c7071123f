-- A small scene with every sort of state that format 1 lacks.

local water = require("water")

scene.set { size = { 48, 32 }, period = 4, time_scale = 0.5, retry = 2 }
scene.control("level", { default = 2, min = 0, max = 9 })
local land = scene.add("terrain", { grid = { 12, 10 }, tileable = true })
scene.add("mesh", {
  grid = { 9, 8 },
  edges = "absorb",
  averaging = 0.5,
  effects = { { type = "source", at = { 3, 3 } }, { type = "medium", at = { ellipse = { 6, 4, 2, 2 } } } },
})
scene.add("equations", { grid = { 8, 6 }, fields = { u = { start = "random()", rate = "laplace(u) + ripples.height" } }, show = "u" })
local pond = scene.add("ripples", { rule = "deep" })
local things = scene.add("sprites", { on = "ripples" })
scene.add("weather", { snow = 9, sprite = "leaf", max_particles = 40 })
scene.add("text", { text = "Tarn", size = 9 })
scene.add("shader", {
  code = "void mainImage(out vec4 color, in vec2 at) { color = gain * texture(iChannel0, at / iResolution.xy); }",
  constants = { gain = 0.9 },
})

scene.on_start(function()
  land:fill("protect", "x / columns")
  land:fill("hardness", "random()")
  pond:fill("pressure", "exp(-(x - 9)^2 / 9)")
  things:add_sprite { source = "dot.png", size = 8, vx = 9, spin = 400, wake = 1 }
  things:add_sprite { source = "koi", variant = 2, x = 9, size = 12 }
  water.stir(pond, 3, 1, 4, 8)
  scene.state.place, scene.state.bytes = vector.create(1, 2, 3), buffer.fromstring("kept")
  scene.set { controls = { level = 7 } }
end)

scene.on("report", function()
  print(scene.state.place.z, buffer.tostring(scene.state.bytes), scene.controls.level)
end)
