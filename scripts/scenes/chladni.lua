-- Sand on a ringing plate is shaken onto the lines that stand still: Chladni's figures. Click for the next note.

local NOTES = { { 3, 7 }, { 2, 6 }, { 3, 5 }, { 1, 5 }, { 4, 8 }, { 5, 7 }, { 2, 8 }, { 5, 9 } }
-- How far each place of a square plate swings, in the mode with n and m half waves.
local SWING = "cos(n * pi * x) * cos(m * pi * y) - cos(m * pi * x) * cos(n * pi * y)"

scene.add("image", { name = "backdrop", color = "#070810" })
local plate = scene.add("equations", {
  grid = { 192, 192 },
  cell_size = 1 / 191,
  edges = "free",
  method = "euler",
  dt = 6.5e-6,
  steps = 16,
  constants = { n = NOTES[1][1], m = NOTES[1][2] },
  fields = {
    shaking = { start = `0.015 + 0.98 * tanh(2.5 * ({SWING})^2)` },
    -- Grains hop at random, and further where the plate shakes more.
    sand = { start = 1, rate = "laplace(shaking * sand)" },
    grain = { start = "0.55 + 0.9 * random()" },
  },
  show = "tanh(sand * grain / 7)",
  range = { 0, 1 },
  palette = "sand",
  view = "surface",
  camera = { yaw = 0, pitch = 48, zoom = 1.08 },
  relief = 0.15,
})

local function next_note()
  scene.state.note = (scene.state.note or 1) % #NOTES + 1
  plate.constants = { n = NOTES[scene.state.note][1], m = NOTES[scene.state.note][2] }
  plate:fill("shaking", plate.fields.shaking.start)
  plate:fill("sand", "lerp(sand, 1, 0.7)")
end

scene.every(6, next_note)
scene.on("pointer", function(pointer: Pointer)
  if pointer.phase == "down" then
    next_note()
  end
end)
