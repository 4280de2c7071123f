-- Looks after a weather layer.

local sky = {}

-- The `max_particles` for so many flakes a second. A flake is gone when that many newer ones have been born, so
-- there must be room for all that are in the air. The lightest fall 40 pixels a second.
function sky.room_for(flakes_per_second: number): number
  return math.clamp(math.ceil(flakes_per_second * (scene.height / 36 + 1)), 6000, 500000)
end

-- Raises `max_particles` whenever the weather or the scene has outgrown it.
function sky.keep_room(weather: any)
  local function make_room()
    weather.max_particles = math.max(weather.max_particles, sky.room_for(weather.snow + weather.rain))
  end
  scene.every(1, make_room)
  scene.on_resize(make_room)
end

export type Steps = { parameter: string, step: number, most: number, wind: number }

-- The up and down keys change a `parameter` by a `step`, from 0 to `most`. Left and right change the wind.
function sky.steer(weather: any, steps: Steps): Timer
  return scene.on("key", function(press: Key)
    if not press.down then
      return
    elseif press.key == "ArrowUp" or press.key == "ArrowDown" then
      local step = if press.key == "ArrowUp" then steps.step else -steps.step
      weather[steps.parameter] = math.clamp(weather[steps.parameter] + step, 0, steps.most)
    elseif press.key == "ArrowLeft" or press.key == "ArrowRight" then
      weather.wind += if press.key == "ArrowRight" then steps.wind else -steps.wind
    end
  end)
end

return sky
