-- Coral grows out of two chemicals that react and diffuse, by the Gray–Scott equations. Drag to sow more.

local reef = scene.add("equations", {
  grid = { 480, 270 },
  method = "euler",
  dt = 1,
  steps = 10,
  constants = { feed = 0.0545, kill = 0.0622 },
  fields = {
    food = { start = 1, rate = "0.2 * laplace(food) - food * coral^2 + feed * (1 - food)" },
    coral = {
      start = "if noise(x / 9, y / 9) + noise(x / 70, y / 70) > 0.75 then 0.5 else 0",
      rate = "0.1 * laplace(coral) + food * coral^2 - (feed + kill + tide) * coral",
    },
    tide = {},
  },
  show = "coral",
  range = { 0, 0.42 },
  palette = "coral",
  relief = 1,
})

-- Harder times drift by, so the reef is never finished. They change too slowly to work out in every step.
scene.every(0.25, function()
  reef:fill("tide", "0.008 * max(sin(2 * pi * x / columns + t / 3000) * sin(2 * pi * y / rows + t / 5000), 0)^2")
end)

require("touch").cells(reef, 12, function(column: number, row: number)
  reef:fill("coral", `if (x - {column})^2 + (y - {row})^2 < 30 then 0.4 else coral`)
end)
