-- The `paths` erosion, pass by pass: the land on the left, and what has been cut from it on the right. Drag to raise hills.

scene.set { size = { 960, 540 }, tick_rate = 40, seed = 3 }

local function place(side: number): { number }
  return { side * scene.width / 2, 0, math.max(scene.width / 2, 1), scene.height }
end

-- Both halves start from the same land and take the same passes, so they stay alike.
local function half(name: string, side: number, palette: string)
  return scene.add("terrain", {
    name = name,
    grid = { 256, 288 },
    noise = { frequency = 2 },
    live = { { method = "paths", delta = 0.000007, max_depth = 0.0014 } },
    rect = place(side),
    palette = palette,
  })
end
local land, cuts = half("land", 0, "natural"), half("erosion", 1, "erosion")

scene.on_resize(function()
  land.rect, cuts.rect = place(0), place(1)
end)

-- Writing the heights makes them the start that `erosion` and `reset` refer to.
local function start_from_land(layer: any)
  local across = (land.grid[1] - 1) / math.max(layer.grid[1] - 1, 1)
  local down = (land.grid[2] - 1) / math.max(layer.grid[2] - 1, 1)
  local last_column, last_row = land.grid[1] - 1, land.grid[2] - 1
  layer:fill("height", function(column: number, row: number)
    return land:sample("height", math.min(column * across, last_column), math.min(row * down, last_row)) or 0
  end)
end

land:on_start(function()
  -- On raw noise a path ends in the first small hollow, so give the land valleys to follow.
  land:erode { method = "rivers", iterations = 40 }
  start_from_land(land)
  start_from_land(cuts)
end)

cuts:on_start(function()
  land:reset()
  start_from_land(cuts)
end)

scene.every(10, function()
  land:reset()
  cuts:reset()
end)

scene.on("pointer", function(pointer: Pointer)
  local place = { x = pointer.x, y = pointer.y }
  local cell = pointer.phase ~= "up" and (land:pick(place).cell or cuts:pick(place).cell)
  if cell then
    land:brush { cell = cell, continues = pointer.phase == "move" }
    cuts:brush { cell = cell, continues = pointer.phase == "move" }
  end
end)
