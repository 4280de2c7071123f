-- Islands rise and sink on a chart of cut paper, which a shader draws from live heights. Click or drag to raise land.

local land = scene.add("equations", {
  name = "land",
  visible = false,
  grid = { 240, 135 },
  method = "euler",
  dt = 1 / 60,
  fields = {
    -- The ground glides toward `shape`, which is too costly to work out in every tick.
    height = { rate = "shape + raised - height" },
    raised = { rate = "-0.04 * raised" },
    shape = {},
  },
})

scene.add("shader", {
  name = "chart",
  inputs = { { field = "land.height" } },
  constants = { sheets = 14, sea_level = 0, sun = { -0.6, 0.8 } },
  code = [[
float cell(ivec2 at) {
  return texelFetch(iChannel0, at, 0).r;
}

vec3 row(ivec2 at) {
  return vec3(cell(at - ivec2(1, 0)), cell(at), cell(at + ivec2(1, 0)));
}

// The height and its slope per pixel, on a spline through 3 by 3 cells.
vec3 ground(vec2 at) {
  vec2 scale = iChannelResolution[0].xy / iResolution.xy;
  ivec2 middle = ivec2(at * scale);
  vec2 t = fract(at * scale), s = 1.0 - t;
  mat3 cells = mat3(row(middle - ivec2(0, 1)), row(middle), row(middle + ivec2(0, 1)));
  vec3 across = vec3(0.5 * s.x * s.x, 0.5 + s.x * t.x, 0.5 * t.x * t.x);
  vec3 up = vec3(0.5 * s.y * s.y, 0.5 + s.y * t.y, 0.5 * t.y * t.y);
  vec3 blended = cells * up;
  vec2 slope = vec2(
    dot(blended, vec3(-s.x, s.x - t.x, t.x)),
    dot(cells * vec3(-s.y, s.y - t.y, t.y), across));
  return vec3(dot(blended, across), slope * scale);
}

float ramp(float from, float to, float value) {
  return clamp((value - from) / (to - from), 0.0, 1.0);
}

// The colour of the sheet at a height.
vec3 paper(float height) {
  vec3 sea = mix(vec3(0.04, 0.16, 0.29), vec3(0.10, 0.44, 0.55), ramp(-0.6, -0.25, height));
  sea = mix(sea, vec3(0.52, 0.82, 0.78), ramp(-0.25, -0.04, height));
  vec3 land = mix(vec3(0.98, 0.92, 0.74), vec3(0.95, 0.72, 0.42), ramp(0.0, 0.2, height));
  land = mix(land, vec3(0.82, 0.36, 0.28), ramp(0.2, 0.45, height));
  land = mix(land, vec3(0.42, 0.19, 0.32), ramp(0.45, 0.7, height));
  land = mix(land, vec3(0.99, 0.96, 0.94), ramp(0.72, 0.95, height));
  return height < 0.0 ? sea : land;
}

void mainImage(out vec4 color, in vec2 at) {
  vec3 here = ground(at);
  float level = (here.x - sea_level) * sheets;
  vec2 slope = here.yz * sheets;
  float steepness = max(length(slope), 1e-4), pixel = dFdx(at.x);
  float toward_sun = -dot(slope, sun) / steepness;

  // How far it is to this sheet's edge, and to that of the next one up.
  float sheet = floor(level);
  float inside = (level - sheet) / steepness, outside = (sheet + 1.0 - level) / steepness;

  // The next sheet casts a shadow on this one, and its own edge catches the light.
  float shadow = 1.0 - ramp(0.0, 4.5 - 3.5 * toward_sun, outside);
  vec3 ink = paper(sheet / sheets);
  ink *= 1.0 - shadow * shadow * (0.3 - 0.2 * toward_sun) * vec3(1.0, 0.95, 0.8);
  ink += (1.0 - ramp(0.4, 1.1 + pixel, inside)) * (0.04 + 0.13 * max(toward_sun, 0.0));
  ink = mix(paper((sheet + 1.0) / sheets), ink, ramp(0.0, pixel, outside));

  // Surf runs in toward the coast.
  float crest = abs(fract(2.5 * level - 0.3 * iTime) - 0.5) / (2.5 * steepness);
  float surf = ramp(0.0, -0.12, level) * ramp(-1.0, -0.3, level) * ramp(0.2, 0.08, steepness);
  ink = mix(ink, vec3(0.93, 1.0, 0.97), 0.7 * surf * ramp(0.2 + pixel, 0.2, crest));

  // Crosses of a survey grid, and the paper's grain.
  vec2 grid = abs(mod(at - 0.5 * iResolution.xy + 59.5, 120.0) - 60.0);
  float survey = ramp(0.2 + pixel, 0.2, min(grid.x, grid.y)) * step(max(grid.x, grid.y), 5.5);
  ink = mix(ink, level < 0.0 ? vec3(1.0) : vec3(0.25, 0.1, 0.15), 0.4 * survey);
  vec2 speck = fract(floor(at) * vec2(0.7549, 0.5698));
  ink += 0.02 * (fract(97.0 * dot(speck, speck.yx + 3.1)) - 0.5);
  color = vec4(ink, 1.0);
}
]],
})

-- Two landscapes that drift past each other.
local function shape(time: number): string
  return `0.8 * fbm((x + {0.9 * time}) / 70, y / 70, 5) + 0.55 * noise((x - {0.6 * time}) / 48, (y + {0.7 * time}) / 48 + 9) - 0.03`
end

land:on_start(function()
  land:fill("shape", shape(scene.time))
  land:fill("height", "shape")
end)
scene.every(0.25, function()
  land:fill("shape", shape(scene.time + 1))
end)

require("touch").cells(land, 14, function(column: number, row: number)
  local hill = `0.22 * exp(-((x - {column})^2 + (y - {row})^2) / 90) * (1 + 0.7 * fbm(x / 12, y / 12, 2))`
  land:fill("raised", hill, "add")
  land:fill("height", hill, "add")
end)
