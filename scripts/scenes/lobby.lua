-- A lobby's screen: a logo and a clock over a mountain lake, whose light and weather follow the hour. Click the
-- water to splash, or the sky for a shower.
--
-- Make it yours with `--set logo.source=logo.png --set name.text=ACME --set greeting.visible=false`.

local daylight, touch, water = require("daylight"), require("touch"), require("water")

-- Where the picture's water begins, as a share of its height.
local SHORE = 0.68
local WEEKDAYS = string.split("Monday Tuesday Wednesday Thursday Friday Saturday Sunday", " ")
local MONTHS =
  string.split("January February March April May June July August September October November December", " ")
-- What is shown where there is no clock.
local SOME_EVENING = { month = 9, day = 18, weekday = 5, hour = 18, minute = 20 }

local sky = scene.add("image", { name = "sky" })
local stars = scene.add("image", { name = "stars", source = "stars" })
local horizon = scene.add("image", { name = "horizon", source = "glow" })
local halo = scene.add("image", { name = "halo", source = "glow" })
local orb = scene.add("text", { name = "orb", text = "●" })
local sheen = scene.add("image", { name = "sheen", source = "glow" })
local land = scene.add("image", { name = "land", source = "highlands" })
local gloom = scene.add("image", { name = "gloom", color = "#44505f" })
local lake = scene.add("ripples", {
  name = "lake",
  cell_size = 3,
  squash = 0.5,
  speed = 50,
  damping = 1.6,
  refraction = 1.2,
  glint = 0,
  caustics = 1.2,
})
-- Clouds take a few seconds to change their colour, so the sky starts clear, whatever the hour turns out to be.
local weather = scene.add("weather", { prewarm = false, tint = "#a898a8", onto = "lake", max_particles = 4000 })
local logo = scene.add("image", { name = "logo", source = "emblem", fit = "contain" })
local name = scene.add("text", { name = "name", text = "T A R N", align = "left", shadow_color = "#0a1430a0" })
local clock = scene.add("text", { name = "clock", weight = "light", shadow_color = "#0a1430" })
local date = scene.add("text", { name = "date", shadow_color = "#0a1430" })
local greeting = scene.add("text", { name = "greeting", shadow_color = "#0a1430" })

-- How large a pixel of the design is in this scene. It is 1 at 960 by 540.
local function unit(): number
  return math.min(scene.width / 760, scene.height / 540)
end

local function around(x: number, y: number, width: number, height: number): { number }
  return { x - width / 2, y - height / 2, width, height }
end

local function lay_out()
  local width, height, pixel = scene.width, scene.height, unit()
  horizon.rect = around(width / 2, SHORE * height, 4 * width, 1.36 * height)
  weather.sky, weather.ground = { 0, 0.46 * height }, { SHORE * height, height }
  logo.rect = { 32 * pixel, 28 * pixel, 48 * pixel, 48 * pixel }
  name.x, name.y, name.size, name.shadow = 94 * pixel, 52 * pixel, 22 * pixel, 10 * pixel
  clock.y, clock.size, clock.shadow = 0.3 * height - 22 * pixel, 124 * pixel, 22 * pixel
  date.y, date.size, date.shadow = 0.3 * height + 52 * pixel, 20 * pixel, 10 * pixel
  greeting.y, greeting.size, greeting.shadow = 0.91 * height, 26 * pixel, 12 * pixel
end

local function light(hour: number)
  local lit, width, height, pixel = daylight.at(hour), scene.width, scene.height, unit()
  sky.color, horizon.tint, land.tint, weather.tint = lit.zenith, lit.horizon, lit.land, lit.clouds
  stars.opacity = math.max(1 - 5 * lit.day, 0)
  lake.reflection = 0.15 + 1.25 * lit.day

  -- The sun, and at night the moon, cross the sky and sink behind the valley.
  local sun, moon = daylight.courses(hour)
  local is_day = sun > -0.05 and sun < 1.05
  local course = if is_day then sun else moon
  local rise = math.sin(math.pi * course)
  local x = (0.5 - 0.32 * math.cos(math.pi * course)) * width
  local y = (0.65 - 0.58 * math.max(rise, 0) ^ 0.7) * height
  local color = if is_day then lit.sun else "#c4d4ff"
  orb.x, orb.y, orb.size, orb.shadow = x, y, (if is_day then 54 else 38) * pixel, 18 * pixel
  orb.color, orb.shadow_color = if is_day then "#fffdf2" else "#eef2ff", color
  halo.rect, halo.tint, halo.opacity = around(x, y, 460 * pixel, 380 * pixel), color, if is_day then 0.6 else 0.16
  sheen.rect = around(x, (SHORE + 0.16) * height, 150 * pixel, 0.42 * height)
  sheen.tint, sheen.opacity = color, if is_day then 1 - 0.8 * math.abs(rise) else 0.4
end

-- Clouds build up through the day, and a shower passes from 15 to 16. From December to February it is snow.
local function forecast(hour: number, month: number)
  local shower = math.clamp(4 * (0.625 - math.abs(hour - 15.5)), 0, 1)
  local is_winter = month == 12 or month <= 2
  weather.clouds = 0.1 + 0.14 * math.max(1 - math.abs(hour - 15) / 7, 0) + 0.6 * shower
  weather.rain = if is_winter then 0 else 150 * shower
  weather.snow = if is_winter then 140 * shower else 0
  weather.wind = 9 + 40 * shower
  gloom.opacity, orb.opacity = 0.55 * shower, 1 - shower
end

local function show(_control: any?)
  local now = scene.state.now or SOME_EVENING
  local hour = (now.hour + now.minute / 60 + scene.controls.hours_ahead) % 24
  clock.text = if scene.controls.twelve_hours
    then string.format("%d:%02d", (now.hour + 11) % 12 + 1, now.minute)
    else string.format("%02d:%02d", now.hour, now.minute)
  date.text = `{WEEKDAYS[now.weekday]} {now.day} {MONTHS[now.month]}`
  local part = if now.hour >= 17 or now.hour < 4 then "evening" elseif now.hour >= 12 then "afternoon" else "morning"
  greeting.text = `Good {part}`
  light(hour)
  forecast(hour, now.month)
end

scene.control("hours_ahead", { min = 0, max = 24, description = "Shows a later hour's light and weather." }, show)
scene.control("twelve_hours", { default = false, description = "Shows 6:20 for 18:20." }, show)

-- A restored scene shows the time at which it was saved, until it runs.
local is_restored = false
scene.on_load(function()
  is_restored = scene.state.now ~= nil
end)

scene.on_clock(function(now: Time)
  if is_restored then
    is_restored = false
  elseif not scene.state.now or now.unix // 60 ~= scene.state.now.unix // 60 then
    scene.state.now = now
    show()
  end
end)

lay_out()
scene.on_resize(function()
  lay_out()
  show()
end)

lake:on_start(function()
  local rows = scene.height / (lake.cell_size * lake.squash)
  local shore = SHORE * rows
  lake:fill("mask", `if y > {shore + 1} then 1 else 0`)
  -- Waves that are slower far away make smaller rings there, as perspective would.
  lake:fill("medium", `clamp(0.35 + 0.65 * (y - {shore}) / {rows - shore}, 0, 1)`)
end)

-- A breeze, and now and then a fish.
scene.every(0.25, function()
  water.stir(lake, 5, 0.22, 18, 36)
end)
scene.every(1.3, function()
  local y = (SHORE + (1 - SHORE) * math.random()) * scene.height
  lake:drop { x = math.random() * scene.width, y = y, radius = 7, strength = 2 }
end)

touch.water(lake, { radius = 14, strength = 3 }, { radius = 9, strength = 1.5 })
scene.on("pointer", function(pointer: Pointer)
  if pointer.phase == "down" and pointer.y < SHORE * scene.height then
    weather:emit { kind = "rain", x = pointer.x, y = pointer.y, count = 60, spread = 60 * unit() }
  end
end)
