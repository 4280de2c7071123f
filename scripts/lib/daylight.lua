-- The light outdoors at each hour of a day whose sun is up from 6 to 19.

local daylight = {}

-- CSS colours: the top of the sky, its glow at the horizon, and the light on the land, on clouds and of the sun.
export type Light = { zenith: string, horizon: string, land: string, clouds: string, sun: string, day: number }

local SUNRISE, SUNSET = 6, 19

-- The hour, the five colours, and how much of a day it is, from 0 to 1.
local MOMENTS = {
  { 0, 0x050a1e, 0x2c4478, 0x303c66, 0x39456e, 0xffffff, 0 },
  { 4.5, 0x070d26, 0x34487c, 0x384674, 0x3d4872, 0xffffff, 0 },
  { 5.6, 0x1c2a5e, 0xd8808a, 0x8078a4, 0xb88ca8, 0xff9a70, 0.1 },
  { 6.5, 0x4468ac, 0xffc490, 0xf0c4bc, 0xffd4c0, 0xffd8a0, 0.45 },
  { 8.5, 0x2f74c8, 0xe0ecf4, 0xfff8f0, 0xdce2ee, 0xfff6dc, 1 },
  { 15.5, 0x2a6cc4, 0xd4e6f4, 0xffffff, 0xd8e2f2, 0xfffaea, 1 },
  { 17.3, 0x3664ac, 0xffdca4, 0xffe2c4, 0xf0d8c4, 0xffeab8, 0.7 },
  { 18.3, 0x2f3f86, 0xffa25a, 0xe0a098, 0xffb898, 0xffc878, 0.25 },
  { 19.2, 0x1c2160, 0xe8645c, 0x86689c, 0xc07890, 0xff7848, 0.1 },
  { 20.5, 0x0a1030, 0x444884, 0x40467a, 0x464a7a, 0xffffff, 0 },
  { 24, 0x050a1e, 0x2c4478, 0x303c66, 0x39456e, 0xffffff, 0 },
}

local function blend(from: number, to: number, share: number): string
  local function part(shift: number): number
    return math.round((1 - share) * bit32.extract(from, shift, 8) + share * bit32.extract(to, shift, 8))
  end
  return string.format("#%02x%02x%02x", part(16), part(8), part(0))
end

-- `hour` is from 0 up to 24, with minutes as its fraction.
function daylight.at(hour: number): Light
  local index = 2
  while index < #MOMENTS and MOMENTS[index][1] <= hour do
    index += 1
  end
  local before, after = MOMENTS[index - 1], MOMENTS[index]
  local share = (hour - before[1]) / (after[1] - before[1])
  return {
    zenith = blend(before[2], after[2], share),
    horizon = blend(before[3], after[3], share),
    land = blend(before[4], after[4], share),
    clouds = blend(before[5], after[5], share),
    sun = blend(before[6], after[6], share),
    day = (1 - share) * before[7] + share * after[7],
  }
end

-- How far the sun has come on its way, from 0 as it rises to 1 as it sets; then the same for the moon.
function daylight.courses(hour: number): (number, number)
  local day = SUNSET - SUNRISE
  return (hour - SUNRISE) / day, (hour - SUNSET) % 24 / (24 - day)
end

return daylight
