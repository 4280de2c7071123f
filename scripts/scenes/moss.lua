-- Moss spreads wherever rain and streams keep an eroding desert wet. Drag to pour more water.
scene.set { tick_rate = 40, seed = 11 }

local GRID = { 384, 216 }

local land = scene.add("terrain", {
  name = "land",
  grid = GRID,
  noise = { frequency = 2.5 },
  palette = "desert",
})

local garden = scene.add("equations", {
  name = "garden",
  grid = GRID,
  edges = "free",
  method = "euler",
  constants = { growth = 0.6, thirst = 0.16, spread = 0.07 },
  fields = {
    -- Water soaks into the ground beside the streams, and dries slowly.
    damp = { rate = "0.35 * laplace(damp) + tanh(200 * land.water) - 0.5 * damp" },
    moss = { rate = "spread * laplace(moss) + growth * damp * soil * (moss + 0.004) * (1 - moss) - thirst * moss" },
    soil = { start = "1 + fbm(x / 10, y / 10, 3)" },
    tufts = { start = "0.8 + 0.2 * noise(x / 2, y / 2) + 0.25 * noise(x / 12, y / 12)" },
  },
  show = "moss * tufts",
  range = { 0, 1 },
  colors = { "#b5b84000", "#8fae36b0", "#568f2ce0", "#2c6b2af0", "#174a24f0" },
  relief = 0.3,
})

land:on_start(function()
  land:erode { method = "rivers", iterations = 60 }
end)

-- In bursts, since land that has changed must be painted again, which is most of a frame's cost.
scene.every(0.4, function()
  land:erode { method = "hydraulic", iterations = 12, rain = 0.00002, evaporation = 0.01, strength = 0.3 }
end)

require("touch").cells(garden, 20, function(column: number, row: number)
  land:fill("water", `0.02 * exp(-((x - {column})^2 + (y - {row})^2) / 40)`, "add")
end)
