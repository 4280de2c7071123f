-- Gives a shader the pointer, as Shadertoy does.

local mouse = {}

-- Keeps the `mouse` of the layer with this name: where the pointer was last down, and where it went down. Both of the
-- latter are negative once it is up.
function mouse.follow(name: string): Timer
  return scene.on("pointer", function(pointer: Pointer)
    local layer, x, y = scene.layer(name), pointer.x, scene.height - pointer.y
    local last = layer.mouse
    if pointer.phase == "down" then
      layer.mouse = { x, y, x, y }
    elseif pointer.phase == "up" then
      layer.mouse = { last[1], last[2], -math.abs(last[3]), -math.abs(last[4]) }
    elseif pointer.from then
      layer.mouse = { x, y, math.abs(last[3]), -math.abs(last[4]) }
    end
  end)
end

return mouse
