-- The `paths` erosion, pass by pass: the land on the left, and what has been cut from it on the right.

scene.set { size = { 960, 540 }, tick_rate = 40, seed = 3 }

-- Both halves start from the same land and take the same passes, so they stay alike.
local function half(name: string, left: number, palette: string)
  return scene.add("terrain", {
    name = name,
    grid = { 256, 288 },
    noise = { frequency = 2 },
    live = { { method = "paths", delta = 0.000007, max_depth = 0.0014 } },
    rect = { left, 0, 480, 540 },
    palette = palette,
  })
end
local land, cuts = half("land", 0, "natural"), half("erosion", 480, "erosion")

scene.on_start(function()
  -- On raw noise a path ends in the first small hollow, so give the land valleys to follow.
  land:erode { method = "rivers", iterations = 40 }
  -- Writing the heights makes them the start that `erosion` and `reset` refer to.
  for _, layer in { cuts, land } do
    layer:fill("height", function(column: number, row: number)
      return land:sample("height", column, row) or 0
    end)
  end
end)

scene.every(10, function()
  land:reset()
  cuts:reset()
end)
