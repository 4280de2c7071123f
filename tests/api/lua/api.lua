-- Checks the Lua API from inside. The test steps it 60 ticks and then sends the event `check`.

scene.set { size = { 40, 20 } }
assert(scene.width == 40 and scene.height == 20 and scene.time == 0 and scene.tick == 0)

local pond = scene.add("ripples", { name = "pond", damping = 2 })
pond.speed = 80
assert(pond.speed == 80 and pond.damping == 2 and pond.cell_size == 2 and pond.mask == nil)
assert(pond.name == "pond" and pond.kind == "ripples" and pond.visible and scene.layer("pond") == pond)
assert(not pcall(function() pond.damping = -1 end) and pond.damping == 2)

for _, name in { "io", "os", "debug", "loadstring", "load", "dofile", "getfenv", "setfenv" } do
  assert(_G[name] == nil, name)
end
assert(not pcall(function() math.pi = 3 end) and not pcall(function() scene.add = nil end))
assert(table.move({ 1, 2 }, 1, 2, 2)[3] == 2 and ("a,b"):split(",")[2] == "b" and ("abc"):find("c") == 3)

local order, ticks = {}, 0
scene.on_load(function() table.insert(order, "load") end)
scene.on_start(function() table.insert(order, "start") end)
scene.on_tick(function(dt)
  assert(dt == 1 / 60 and scene.tick == ticks)
  ticks += 1
end)

scene.on("check", function(data)
  assert(table.concat(order, " ") == "start load" and ticks == 60 and scene.time == 1)
  assert(#data.list == 2 and data.text == "é")

  pond:fill("height", function(column, row) return column + 100 * row end)
  assert(pond:sample("height", 2.5, 3) == 302.5 and pond:sample("height", 20, 0) == nil)
  pond:calm()
  assert(pond:sample("height", 2.5, 3) == 0)

  pond.speed = nil
  assert(pond.speed == 120)
  local picture = scene.add("image", { rect = { 1, 2, 3, 4 } })
  assert(picture.rect[4] == 4)
  scene.remove("image")
  assert(not pcall(scene.layer, "image"))

  for _ = 1, 100 do
    local roll, share = math.random(2, 3), math.random()
    assert((roll == 2 or roll == 3) and share >= 0 and share < 1)
  end
  print("checked")
end)
