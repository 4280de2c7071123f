-- Spiral waves in an excitable medium, as in heart muscle, by Barkley's equations. Drag across a wave to break it.

local SPACING = 0.3

local tissue = scene.add("equations", {
  grid = { 480, 270 },
  cell_size = SPACING,
  edges = "free",
  method = "euler",
  dt = 0.012,
  steps = 4,
  constants = { a = 0.75, b = 0.04, haste = 40 },
  fields = {
    -- A cell fires once its neighbours push it past a threshold, which rises while it is tired.
    firing = {
      start = "if noise(x / 45, y / 45) > 0.1 then 1 else 0",
      rate = "laplace(firing) + haste * firing * (1 - firing) * (firing - (tired + b) / a)",
    },
    tired = { start = "0.6 * smoothstep(0, 0.1, noise(y / 45, x / 45))", rate = "firing - tired" },
  },
  show = "0.45 * firing + 0.8 * tired",
  range = { 0, 1 },
  palette = "ember",
  relief = 0.5,
})

require("touch").cells(tissue, 40, function(column: number, row: number)
  local inside = `(x - {column * SPACING})^2 + (y - {row * SPACING})^2 < 50`
  tissue:fill("tired", `if {inside} then 0.7 else tired`)
  tissue:fill("firing", `if {inside} then 0 else firing`)
end)
