-- Steers sprites that swim or sail. Their courses are plain data for `scene.state`, so nothing is read back.

local helm = {}

-- `heading` is in radians, clockwise from the right. `turning` is in radians per second.
export type Course = { id: number, x: number, y: number, heading: number, speed: number, turning: number, time: number }

-- Adds a sprite at its `x` and `y`, and gives its course.
function helm.launch(sprites: any, sprite: { [string]: any }, heading: number, speed: number): Course
  sprite.angle = math.deg(heading)
  local id = sprites:add_sprite(sprite).id
  return { id = id, x = sprite.x, y = sprite.y, heading = heading, speed = speed, turning = 0, time = scene.time }
end

-- How far to turn to face along `across` and `down`, from −π to π.
function helm.bearing(course: Course, across: number, down: number): number
  return (math.atan2(down, across) - course.heading + math.pi) % (2 * math.pi) - math.pi
end

-- The way back into the scene from within `margin` of its border, 0 to 1 or more along each axis.
function helm.homeward(course: Course, margin: number): (number, number)
  local function along(at: number, length: number): number
    local room = math.min(margin, length / 2)
    return (math.max(room - at, 0) - math.max(at - length + room, 0)) / room
  end
  return along(course.x, scene.width), along(course.y, scene.height)
end

-- The way from the other courses that are within `room`, 0 to 1 from each.
function helm.apart(course: Course, others: { Course }, room: number): (number, number)
  local across, down = 0, 0
  for _, other in others do
    local distance = math.sqrt((course.x - other.x) ^ 2 + (course.y - other.y) ^ 2)
    if distance > 0 and distance < room then
      local push = (1 - distance / room) / distance
      across += push * (course.x - other.x)
      down += push * (course.y - other.y)
    end
  end
  return across, down
end

-- Carries a course on to now, and eases it toward this `speed` and `turning` at a `rate` per second. Call it
-- about 15 times a second.
function helm.steer(sprites: any, course: Course, speed: number, turning: number, rate: number)
  local seconds = math.clamp(scene.time - course.time, 0, 1)
  local ease = 1 - math.exp(-rate * seconds)
  course.x += math.cos(course.heading) * course.speed * seconds
  course.y += math.sin(course.heading) * course.speed * seconds
  course.heading = (course.heading + course.turning * seconds) % (2 * math.pi)
  course.speed += ease * (speed - course.speed)
  course.turning += ease * (turning - course.turning)
  course.time = scene.time
  sprites:set_sprite {
    id = course.id,
    x = course.x,
    y = course.y,
    vx = math.cos(course.heading) * course.speed,
    vy = math.sin(course.heading) * course.speed,
    angle = math.deg(course.heading),
    spin = math.deg(course.turning),
  }
end

return helm
