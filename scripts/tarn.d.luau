-- The types of Tarn's Lua API, as a definitions file for luau-lsp.
-- Made by tests/api/reference.rs from the declarations in server/layers. Do not edit.

--- The viewer's `pointer` event, in scene pixels. `client` tells viewers apart, and `finger` one viewer's pointers.
--- `from` is where it last was, while it is down.
export type Pointer = {
	x: number,
	y: number,
	phase: "down" | "move" | "up",
	client: number,
	finger: number?,
	from: { x: number, y: number }?,
}

--- The time of day in the server's time zone. `weekday` is 1 on Monday and 7 on Sunday.
export type Time = {
	year: number,
	month: number,
	day: number,
	hour: number,
	minute: number,
	second: number,
	weekday: number,
	unix: number,
}

--- A switch if `default` is a boolean, a choice if there are `choices`, and otherwise a slider.
export type Control = {
	default: any?,
	min: number?,
	max: number?,
	choices: { any }?,
	description: string?,
	public: boolean?,
}

--- The viewer's `key` event. `key` is as in a browser's KeyboardEvent.
export type Key = { key: string, down: boolean }

--- What `fill` takes: a formula, a number, or a function of the cell.
export type Filling = string | number | (column: number, row: number) -> number

--- A timer or a handler.
export type Timer = { cancel: (self: Timer) -> () }

--- What a mesh effect is called with. The last four are given only with `per_node`.
export type EffectFunction = (p: { [string]: number }, t: number, x: number, y: number, h: number, v: number) -> number?

--- The definition of a mesh effect. It has one of `height`, `force`, `medium` and `damping`.
export type Effect = {
	description: string?,
	params: { { name: string, default: any, min: number?, max: number?, slider: { number }?, description: string? } }?,
	per_node: boolean?,
	solid: boolean?,
	clock: ("own" | "scene")?,
	soft: boolean?,
	graded: boolean?,
	height: EffectFunction?,
	force: EffectFunction?,
	medium: EffectFunction?,
	damping: EffectFunction?,
}

export type Settings = {
	size: { number }?,
	tick_rate: number?,
	seed: number?,
	running: boolean?,
	ttl: number?,
	time_scale: number?,
	touch: boolean?,
	retry: number?,
	period: number?,
	tuio: boolean?,
	controls: { [string]: any }?,
}

export type ImageParams = {
	name: string?,
	visible: boolean?,
	--- An asset, or one of the built-in pictures.
	source: string?,
	--- Fills the rectangle behind the picture.
	color: string?,
	--- Multiplies the picture.
	tint: string?,
	--- Where it lies, as `[x, y, width, height]` in scene pixels; by default the whole scene.
	rect: { number }?,
	--- How the picture is fitted to the rectangle. Built-in pictures are made to fit it.
	fit: ("cover" | "contain" | "stretch" | "tile")?,
	--- How much of the picture and its `color` shows.
	opacity: number?,
	--- Degrees clockwise, about the middle of the rectangle.
	angle: number?,
}

--- A picture, or a plain colour.
export type Image = {
	kind: string,
	name: string,
	visible: boolean,
	source: string?,
	color: string,
	tint: string,
	rect: { number }?,
	fit: "cover" | "contain" | "stretch" | "tile",
	opacity: number,
	angle: number,
	--- Runs whenever the layer is made or restarts.
	on_start: (self: Image, handler: () -> ()) -> Timer,
}

export type WaterParams = {
	name: string?,
	visible: boolean?,
	--- What shows where the formula reaches past the border: the border's own colour (`clamp`), a mirror image, or the other side (`wrap`).
	edges: ("clamp" | "mirror" | "wrap")?,
	--- An asset that is white where the water is, fitted like `cover`. Grey weakens the effect.
	mask: string?,
	mode: ("swirl" | "radial" | "normal_map" | "waves" | "waves3d")?,
	--- Radians per second, as one number or `[u, v]`.
	speed: (number | { number })?,
	--- Radians across the scene, as one number or `[u, v]`.
	frequency: (number | { number })?,
	--- The greatest shift as a share of the scene, as one number or `[u, v]`.
	amplitude: (number | { number })?,
	--- `[x, y]` in scene pixels; by default the middle.
	center: { number }?,
	--- When false, the rings stretch with the scene: each axis is measured in its own side, not the shorter one.
	round: boolean?,
	--- `[x, y, z]` toward a light, with z out of the picture. Its length is its brightness.
	light: { number }?,
	--- The colour of the light, if there is one.
	light_color: string?,
	--- An asset that holds normals as colours, stretched over the scene; by default a generated one that tiles.
	map: string?,
	--- How far the refracted ray goes, as a share of the scene.
	offset: number?,
	--- The index of refraction above the surface over that below; 1 bends nothing.
	eta: number?,
	--- How brightly slopes that face the upper left shine.
	highlight: number?,
	--- Cells across and down.
	grid: { number }?,
	--- Whether a wave runs along x, moving vertices up and down.
	horizontal: boolean?,
	--- Whether a wave runs along y, moving vertices left and right.
	vertical: boolean?,
	--- How much the folds are lit from the upper left.
	shading: number?,
}

--- Distorts everything below it by a formula.
export type Water = {
	kind: string,
	name: string,
	visible: boolean,
	edges: "clamp" | "mirror" | "wrap",
	mask: string?,
	mode: ("swirl" | "radial" | "normal_map" | "waves" | "waves3d")?,
	speed: number | { number },
	frequency: number | { number },
	amplitude: number | { number },
	center: { number }?,
	round: boolean,
	light: { number }?,
	light_color: string,
	map: string?,
	offset: number,
	eta: number,
	highlight: number,
	grid: { number },
	horizontal: boolean,
	vertical: boolean,
	shading: number,
	--- Runs whenever the layer is made or restarts.
	on_start: (self: Water, handler: () -> ()) -> Timer,
}

export type RipplesParams = {
	name: string?,
	visible: boolean?,
	--- Scene pixels per cell. Changing it restarts the layer.
	cell_size: number?,
	--- `wave` solves the wave equation. In `deep` water long waves outrun short ones, so a drop makes a train of rings, and `speed` is that of a wave 16 cells long. `classic` is the averaging rule of old demos: one step a tick with fixed edges, ignoring `speed` and `medium`.
	rule: ("wave" | "classic" | "deep")?,
	--- How fast waves travel, in pixels per second.
	speed: number?,
	--- How fast motion dies away, per second.
	damping: number?,
	--- What a wave does at the border: `fixed` and `free` reflect it, `wrap` brings it in at the other side, and `absorb` lets it leave.
	edges: ("fixed" | "free" | "wrap" | "absorb")?,
	--- An asset that is white where the water is, fitted like `cover`. It fills the `mask` field.
	mask: string?,
	--- A cell's height over its width: below 1, a lake seen from its shore. Changing it restarts the layer.
	squash: number?,
	--- How far slopes shift what is below.
	refraction: number?,
	--- How much sky the slopes reflect.
	reflection: number?,
	--- How brightly the sun glints.
	glint: number?,
	--- How strongly the surface focuses light on the floor.
	caustics: number?,
}

--- A simulated water surface that refracts and lights everything below it.
export type Ripples = {
	kind: string,
	name: string,
	visible: boolean,
	cell_size: number,
	rule: "wave" | "classic" | "deep",
	speed: number,
	damping: number,
	edges: "fixed" | "free" | "wrap" | "absorb",
	mask: string?,
	squash: number,
	refraction: number,
	reflection: number,
	glint: number,
	caustics: number,
	--- Pushes the surface down at a point, with a rim that holds what was displaced.
	drop: (self: Ripples, args: { x: number, y: number, radius: number?, strength: number? }) -> any,
	--- Draws a furrow along a line. A line drawn in pieces leaves the same wake as one drawn whole.
	stroke: (self: Ripples, args: { from: { number }, to: { number }, radius: number?, strength: number? }) -> any,
	--- Finds the cell that is drawn at a point: `{cell}`, which is null where there is none.
	pick: (self: Ripples, args: { x: number, y: number }) -> any,
	--- Finds where cells are drawn: `{points}` in scene pixels, with null for a cell that is not.
	locate: (self: Ripples, args: { cells: { { number } }, flat: boolean? }) -> any,
	--- Flattens the surface.
	calm: (self: Ripples, args: {  }?) -> any,
	--- Runs whenever the layer is made or restarts.
	on_start: (self: Ripples, handler: () -> ()) -> Timer,
	sample: (self: Ripples, field: "height" | "mask" | "medium" | "previous" | "pressure", column: number, row: number) -> number?,
	fill: (self: Ripples, field: "height" | "mask" | "medium" | "previous" | "pressure", value: Filling, mode: ("set" | "add")?) -> (),
}

export type SpritesParams = {
	name: string?,
	visible: boolean?,
	--- The name of the ripples layer that they float on.
	on: string?,
	--- How darkly they shade what is below: by default 0.4 with `on`, and else 0.
	shadow: number?,
	--- How far their shadows fall, in scene pixels.
	shadow_distance: number?,
}

--- Pictures that move, turn and float.
export type Sprites = {
	kind: string,
	name: string,
	visible: boolean,
	on: string?,
	shadow: number?,
	shadow_distance: number,
	--- Adds a sprite over the others, and returns its `id`.
	add_sprite: (self: Sprites, args: { source: string, x: number?, y: number?, size: number?, angle: number?, opacity: number?, tint: string?, variant: number?, vx: number?, vy: number?, spin: number?, drag: number?, buoyancy: number?, wake: number? }) -> any,
	--- Changes what is given of a sprite, and leaves the rest.
	set_sprite: (self: Sprites, args: { id: number, source: string?, x: number?, y: number?, size: number?, angle: number?, opacity: number?, tint: string?, variant: number?, vx: number?, vy: number?, spin: number?, drag: number?, buoyancy: number?, wake: number? }) -> any,
	--- Returns a sprite's `x`, `y`, `vx`, `vy`, `angle` and `spin`.
	get_sprite: (self: Sprites, args: { id: number }) -> any,
	--- Removes a sprite.
	remove_sprite: (self: Sprites, args: { id: number }) -> any,
	--- Removes every sprite.
	clear: (self: Sprites, args: {  }?) -> any,
	--- Runs whenever the layer is made or restarts.
	on_start: (self: Sprites, handler: () -> ()) -> Timer,
}

export type MeshParams = {
	name: string?,
	visible: boolean?,
	--- Columns and rows of nodes. Changing it restarts the layer.
	grid: { number }?,
	--- Of the springs between neighbours. Waves cross √(stiffness / mass) cells a second.
	stiffness: number?,
	--- Of each node.
	mass: number?,
	--- How fast motion dies away, per second.
	damping: number?,
	--- The stiffness of the hidden spring that ties each node to the rest plane.
	anchor: number?,
	--- What effects see as `p.gravity`. The mesh itself is weightless.
	gravity: number?,
	--- What a wave does at the border: `fixed` and `free` reflect it, `wrap` brings it in at the other side, and `absorb` lets it leave.
	edges: ("fixed" | "free" | "wrap" | "absorb")?,
	--- What holds and pushes the nodes. One that keeps its `id`, or is unchanged, keeps its time.
	effects: { { [string]: any } }?,
	--- Seconds over which the field `intensity` is averaged. With 0 it is off, unless it is shown.
	averaging: number?,
	--- The field that is drawn.
	show: ("height" | "intensity")?,
	--- `surface` is lit and coloured by height, `wire` shows the springs, and `map` looks from above.
	view: ("surface" | "wire" | "map")?,
	--- Where `surface` and `wire` are seen from.
	camera: { yaw: number?, pitch: number?, zoom: number? }?,
	--- How tall heights are drawn.
	relief: number?,
	--- How strongly heights are coloured.
	contrast: number?,
	--- The colours of troughs, of the rest plane and of crests. By default each view has its own.
	colors: { string }?,
	--- Whether sources, weights and walls are marked.
	marks: boolean?,
	--- The distance between nodes, for the ruler and the scale bar. It changes no physics.
	cell_size: number?,
	--- What `cell_size` is measured in, such as `cm`.
	unit: string?,
}

--- A grid of masses on springs, held and pushed by effects: a ripple tank.
export type Mesh = {
	kind: string,
	name: string,
	visible: boolean,
	grid: { number },
	stiffness: number,
	mass: number,
	damping: number,
	anchor: number,
	gravity: number,
	edges: "fixed" | "free" | "wrap" | "absorb",
	effects: { { [string]: any } },
	averaging: number,
	show: "height" | "intensity",
	view: "surface" | "wire" | "map",
	camera: { yaw: number?, pitch: number?, zoom: number? },
	relief: number,
	contrast: number,
	colors: { string }?,
	marks: boolean,
	cell_size: number,
	unit: string?,
	--- Adds an effect and returns its `{id}`. Further keys are the parameters of its type.
	add_effect: (self: Mesh, args: { [string]: any }) -> any,
	--- Changes an effect, which keeps its time. Further keys are its parameters; null restores a default.
	set_effect: (self: Mesh, args: { [string]: any }) -> any,
	--- Takes an effect off the mesh, and frees its nodes.
	remove_effect: (self: Mesh, args: { id: number | string }) -> any,
	--- Sets an effect's own `t` back to 0, as if it had just been added.
	restart_effect: (self: Mesh, args: { id: number | string }) -> any,
	--- Lifts a node and lets it go.
	poke: (self: Mesh, args: { cell: { number }, amount: number?, radius: number? }) -> any,
	--- Finds the cell that is drawn at a point: `{cell}`, which is null where there is none.
	pick: (self: Mesh, args: { x: number, y: number }) -> any,
	--- Finds where cells are drawn: `{points}` in scene pixels, with null for a cell that is not.
	locate: (self: Mesh, args: { cells: { { number } }, flat: boolean? }) -> any,
	--- Flattens the mesh. Its effects carry on.
	calm: (self: Mesh, args: {  }?) -> any,
	--- Runs whenever the layer is made or restarts.
	on_start: (self: Mesh, handler: () -> ()) -> Timer,
	sample: (self: Mesh, field: "height" | "medium" | "previous" | "intensity", column: number, row: number) -> number?,
	fill: (self: Mesh, field: "height" | "medium" | "previous" | "intensity", value: Filling, mode: ("set" | "add")?) -> (),
}

export type WeatherParams = {
	name: string?,
	visible: boolean?,
	--- How much of the sky is covered. At 0, rain and snow fall from above the scene.
	clouds: number?,
	--- Drops per second.
	rain: number?,
	--- Flakes per second.
	snow: number?,
	--- Pixels per second, positive to the right.
	wind: number?,
	--- The top speed of a flake's own side-to-side drift, in pixels per second.
	sway: number?,
	--- Pixels per second².
	gravity: number?,
	--- How strongly the air slows a flake of mass 1, per second.
	drag: number?,
	--- While it is off, nothing is born and all that is in the air hangs still.
	falling: boolean?,
	--- `[top, bottom]` of the band in which particles land, in pixels. By default the lowest tenth of the scene; with `onto`, its whole height.
	ground: { number }?,
	--- `[top, bottom]` of the band that the clouds fill, in pixels. By default the upper half of the scene.
	sky: { number }?,
	--- How fast settled snow thins, per second.
	melt: number?,
	--- The name of the ripples or terrain layer that it lands on.
	onto: string?,
	--- How far a vaporized flake rises before it is gone, in pixels.
	vaporize_distance: number?,
	--- Whether the first frame already has a full sky.
	prewarm: boolean?,
	--- A particle is gone once this many newer ones were born. Settled snow stays in the `snow` field.
	max_particles: number?,
	--- The colour of the light on the clouds and the settled snow.
	tint: string?,
	--- Whether settled snow is drawn. By default it is, except with `onto`: terrain shows snow itself.
	show_settled: boolean?,
	--- A picture for each flake: an asset, or a built-in one such as `leaf`. Settled ones then lie as pictures too.
	sprite: string?,
	--- A factor on how large drops and flakes are drawn. At 1, the picture of a flake of mass 1 is 16 pixels.
	size: number?,
	--- Multiplies the colour of drops and flakes.
	color: string?,
}

--- Clouds, and rain and snow that fall from them as particles.
export type Weather = {
	kind: string,
	name: string,
	visible: boolean,
	clouds: number,
	rain: number,
	snow: number,
	wind: number,
	sway: number,
	gravity: number,
	drag: number,
	falling: boolean,
	ground: { number }?,
	sky: { number }?,
	melt: number,
	onto: string?,
	vaporize_distance: number,
	prewarm: boolean,
	max_particles: number,
	tint: string,
	show_settled: boolean?,
	sprite: string?,
	size: number,
	color: string,
	--- Lets go of drops or flakes, at rest.
	emit: (self: Weather, args: { kind: "rain" | "snow", x: number, y: number, mass: number?, count: number?, spread: number? }) -> any,
	--- Makes every settled flake bounce, rise and vanish, while the snow melts away.
	vaporize: (self: Weather, args: {  }?) -> any,
	--- Runs whenever the layer is made or restarts.
	on_start: (self: Weather, handler: () -> ()) -> Timer,
	sample: (self: Weather, field: "snow" | "particles", column: number, row: number) -> number?,
	fill: (self: Weather, field: "snow" | "particles", value: Filling, mode: ("set" | "add")?) -> (),
}

export type TerrainParams = {
	name: string?,
	visible: boolean?,
	--- Columns and rows. Changing it restarts the layer; writing `height` sets it.
	grid: { number }?,
	--- The fractal noise that the land starts as. Changing it restarts the layer.
	noise: { octaves: number?, frequency: number?, persistence: number?, lacunarity: number?, ridged: boolean?, warp: number?, island: number? }?,
	--- The noise and every erosion wrap round, so that the map repeats without a seam. Changing it restarts land that was made of noise, and keeps one that was written.
	tileable: boolean?,
	--- A cell's width in height units. By default the file's, or else such that the relief is a sixth of the map's width.
	cell_size: number?,
	--- Land at or below this height is under the sea, where rivers end; by default there is none.
	sea_level: number?,
	--- Erosions that run in every tick, each with the arguments of `erode`; `iterations` is 1 by default.
	live: ({ { iterations: number?, method: ("rivers" | "paths" | "hydraulic" | "thermal")?, strength: number?, creep: number?, delta: number?, max_depth: number?, rain: number?, evaporation: number?, edges: ("open" | "closed")?, talus: number? } })?,
	--- The water that a raindrop of mass 1 adds to its cell, in height units. By default it scales with the map, so that some thousands of drops a second make a downpour.
	drop_depth: number?,
	--- How fast the snow that has landed fades, per second.
	thaw: number?,
	--- `map` looks straight down; `surface` is a sunlit 3D view.
	view: ("map" | "surface")?,
	--- `natural` and `desert` colour by height and slope, with water. `hillshade`, `height`, `erosion` and `flow` show only that.
	palette: ("natural" | "desert" | "hillshade" | "height" | "erosion" | "flow")?,
	--- Tints the land amber by `protect`, and violet by `hardness`.
	show_masks: boolean?,
	--- Where the `surface` view is seen from.
	camera: { yaw: number?, pitch: number?, zoom: number? }?,
	--- In the `surface` view, the sea reaches to the horizon, instead of ending with the map. It needs `sea_level`.
	ocean: boolean?,
	--- How much steeper the land is drawn than it is.
	exaggeration: number?,
	--- The most quads across the mesh of the `surface` view. Its colour and light keep all the detail.
	detail: number?,
	--- The area that it is fitted into, as `[x, y, width, height]` in scene pixels; by default the whole scene.
	rect: { number }?,
}

--- A height map, from noise or a file, that water and gravity wear down.
export type Terrain = {
	kind: string,
	name: string,
	visible: boolean,
	grid: { number },
	noise: { octaves: number?, frequency: number?, persistence: number?, lacunarity: number?, ridged: boolean?, warp: number?, island: number? },
	tileable: boolean,
	cell_size: number?,
	sea_level: number?,
	live: { { iterations: number?, method: ("rivers" | "paths" | "hydraulic" | "thermal")?, strength: number?, creep: number?, delta: number?, max_depth: number?, rain: number?, evaporation: number?, edges: ("open" | "closed")?, talus: number? } },
	drop_depth: number?,
	thaw: number,
	view: "map" | "surface",
	palette: "natural" | "desert" | "hillshade" | "height" | "erosion" | "flow",
	show_masks: boolean,
	camera: { yaw: number?, pitch: number?, zoom: number? },
	ocean: boolean,
	exaggeration: number,
	detail: number,
	rect: { number }?,
	--- Wears the land down by one method.
	erode: (self: Terrain, args: { iterations: number?, method: ("rivers" | "paths" | "hydraulic" | "thermal")?, strength: number?, creep: number?, delta: number?, max_depth: number?, rain: number?, evaporation: number?, edges: ("open" | "closed")?, talus: number? }?) -> any,
	--- Raises a smooth mound or digs a hollow, or paints a mask.
	brush: (self: Terrain, args: { cell: { number }, radius: number?, amount: number?, field: ("height" | "protect" | "hardness")?, continues: boolean? }) -> any,
	--- Goes back to the dry land that the layer started with.
	reset: (self: Terrain, args: {  }?) -> any,
	--- Takes back the last erosion, brush stroke, fill, import, reset or restart.
	undo: (self: Terrain, args: {  }?) -> any,
	--- Finds the cell that is drawn at a point: `{cell}`, which is null where there is none.
	pick: (self: Terrain, args: { x: number, y: number }) -> any,
	--- Finds where cells are drawn: `{points}` in scene pixels, with null for a cell that is not.
	locate: (self: Terrain, args: { cells: { { number } }, flat: boolean? }) -> any,
	--- Runs whenever the layer is made or restarts.
	on_start: (self: Terrain, handler: () -> ()) -> Timer,
	sample: (self: Terrain, field: "height" | "erosion" | "wear" | "deposit" | "flow" | "water" | "sediment" | "protect" | "hardness" | "slope" | "curvature", column: number, row: number) -> number?,
	fill: (self: Terrain, field: "height" | "erosion" | "wear" | "deposit" | "flow" | "water" | "sediment" | "protect" | "hardness" | "slope" | "curvature", value: Filling, mode: ("set" | "add")?) -> (),
}

export type EquationsParams = {
	name: string?,
	visible: boolean?,
	--- Up to 16, by name; null removes one. A field keeps its values for as long as it keeps its name.
	fields: { [string]: any }?,
	--- Numbers that the formulas use by name; null removes one.
	constants: { [string]: any }?,
	--- The length of a step.
	dt: number?,
	--- Steps per tick.
	steps: number?,
	--- `rk4` is exact to the fourth order and suits waves; `euler` takes a quarter of the work.
	method: ("rk4" | "euler")?,
	--- Columns and rows of cells. Changing it restarts the layer.
	grid: { number }?,
	--- The spacing: `x` and `y` are the column and row times it, and derivatives divide by it.
	cell_size: number?,
	--- What neighbours read beyond the grid: the other side with `wrap`, 0 with `fixed`, and the nearest cell with `free`.
	edges: ("wrap" | "fixed" | "free")?,
	--- The formula that is drawn; by default the first field by name.
	show: (string | number)?,
	--- The values that the colours span; by default the least and greatest that are drawn.
	range: { number }?,
	--- The colours, from the low end of `range` to the high one.
	palette: ("lagoon" | "ember" | "coral" | "aurora" | "sand" | "balance" | "gray")?,
	--- Two to seven colours of your own instead of the palette. They may be transparent.
	colors: { string }?,
	--- `map` looks from above, `surface` is lit and raised by the value, and `wire` shows the grid.
	view: ("surface" | "wire" | "map")?,
	--- Where `surface` and `wire` are seen from.
	camera: { yaw: number?, pitch: number?, zoom: number? }?,
	--- How tall the values are drawn, and how deeply the map is embossed.
	relief: number?,
	--- Whether the map blends from cell to cell. If not, each is a flat square.
	smooth: boolean?,
}

--- Solves your own equations: fields that change in time by formulas.
export type Equations = {
	kind: string,
	name: string,
	visible: boolean,
	fields: { [string]: any },
	constants: { [string]: any },
	dt: number,
	steps: number,
	method: "rk4" | "euler",
	grid: { number },
	cell_size: number,
	edges: "wrap" | "fixed" | "free",
	show: (string | number)?,
	range: { number }?,
	palette: "lagoon" | "ember" | "coral" | "aurora" | "sand" | "balance" | "gray",
	colors: { string }?,
	view: "surface" | "wire" | "map",
	camera: { yaw: number?, pitch: number?, zoom: number? },
	relief: number,
	smooth: boolean,
	--- Gives every field its `start` again, sets `t` to 0, and runs a layer that has stopped.
	reset: (self: Equations, args: {  }?) -> any,
	--- Adds a smooth bump to a field: `amount·(1 − (distance / radius)²)²`.
	brush: (self: Equations, args: { field: string?, cell: { number }, radius: number?, amount: number? }) -> any,
	--- Finds the cell that is drawn at a point: `{cell}`, which is null where there is none.
	pick: (self: Equations, args: { x: number, y: number }) -> any,
	--- Finds where cells are drawn: `{points}` in scene pixels, with null for a cell that is not.
	locate: (self: Equations, args: { cells: { { number } }, flat: boolean? }) -> any,
	--- Runs whenever the layer is made or restarts.
	on_start: (self: Equations, handler: () -> ()) -> Timer,
	sample: (self: Equations, field: string, column: number, row: number) -> number?,
	fill: (self: Equations, field: string, value: Filling, mode: ("set" | "add")?) -> (),
}

export type TextParams = {
	name: string?,
	visible: boolean?,
	--- What it says. A line break starts a new line, and nothing is markup.
	text: string?,
	--- Where each line's left end, middle or right end lies, by `align`; by default the middle of the scene.
	x: number?,
	--- The middle of all the lines, from top to bottom; by default that of the scene.
	y: number?,
	--- The font's size in scene pixels, as in CSS.
	size: number?,
	--- Of the letters.
	color: string?,
	--- Which part of each line lies at `x`.
	align: ("left" | "center" | "right")?,
	--- Lines that are longer than this many scene pixels wrap.
	width: number?,
	--- A TTF or OTF asset. Characters that it lacks come from the built-in font, which is the default.
	font: string?,
	--- Of the built-in font, or of a variable one.
	weight: ("light" | "regular" | "bold")?,
	--- From one line to the next, as a multiple of `size`.
	line_height: number?,
	--- How much of the text and its shadow shows.
	opacity: number?,
	--- Degrees clockwise, about `x` and `y`.
	angle: number?,
	--- The blur radius of a soft shadow behind the letters, in scene pixels; 0 for none.
	shadow: number?,
	--- A bright one makes the shadow a glow.
	shadow_color: string?,
}

--- Lines of text, which are sharp at any frame size.
export type Text = {
	kind: string,
	name: string,
	visible: boolean,
	text: string,
	x: number?,
	y: number?,
	size: number,
	color: string,
	align: "left" | "center" | "right",
	width: number?,
	font: string?,
	weight: "light" | "regular" | "bold",
	line_height: number,
	opacity: number,
	angle: number,
	shadow: number,
	shadow_color: string,
	--- Runs whenever the layer is made or restarts.
	on_start: (self: Text, handler: () -> ()) -> Timer,
}

export type ShaderParams = {
	name: string?,
	visible: boolean?,
	--- GLSL ES 3.00 with a `void mainImage(out vec4 color, in vec2 at)`.
	code: string?,
	--- What `iChannel0` to `iChannel3` read: `"below"`, `{"picture": NAME}` or `{"field": "LAYER.FIELD"}`.
	inputs: ({ "below" | { picture: string } | { field: string } })?,
	--- Uniforms by name, each a number or a list of 2 to 4; null removes one.
	constants: { [string]: any }?,
	--- `iMouse`, in scene pixels from the bottom left.
	mouse: { number }?,
	--- Whether the colour's alpha lets what is below show through. If not, the colour is opaque.
	alpha: boolean?,
}

--- Draws your own GLSL, written as for Shadertoy.
export type Shader = {
	kind: string,
	name: string,
	visible: boolean,
	code: string,
	inputs: { "below" | { picture: string } | { field: string } },
	constants: { [string]: any },
	mouse: { number },
	alpha: boolean,
	--- Runs whenever the layer is made or restarts.
	on_start: (self: Shader, handler: () -> ()) -> Timer,
}

export type Layers = {
	image: Image,
	water: Water,
	ripples: Ripples,
	sprites: Sprites,
	mesh: Mesh,
	weather: Weather,
	terrain: Terrain,
	equations: Equations,
	text: Text,
	shader: Shader,
}

declare scene: {
	--- Scene time in seconds. This and the next three are read-only.
	time: number,
	tick: number,
	width: number,
	height: number,
	--- Who sent the event that is being handled.
	client: number?,
	--- A copy of the controls' values, in a handler.
	controls: { [string]: any },
	--- Plain data that is carried over reloads and saved.
	state: any,
	set: (settings: Settings) -> (),
	--- `params` is the kind's Params type. An overload for each kind would be too complex for Luau.
	add: <Kind>(kind: Kind & keyof<Layers>, params: any?) -> index<Layers, Kind>,
	layer: (name: string) -> any,
	remove: (name: string) -> (),
	effect: (name: string, definition: Effect) -> (),
	control: (name: string, options: Control, handler: ((value: any) -> ())?) -> (),
	--- Sends an event to one WebSocket client, or to all.
	send: (name: string, data: any, client: number?) -> (),
	--- Answers the event that is being handled.
	reply: (data: any) -> (),
	--- Goes through a table by key.
	sorted: <K, V>(values: { [K]: V }) -> () -> (K?, V),
	on: (name: string, handler: (data: any) -> ()) -> Timer,
	on_start: (handler: () -> ()) -> Timer,
	on_load: (handler: () -> ()) -> Timer,
	on_resize: (handler: () -> ()) -> Timer,
	on_tick: (handler: (dt: number) -> ()) -> Timer,
	on_clock: (handler: (time: Time) -> ()) -> Timer,
	after: (seconds: number, handler: () -> ()) -> Timer,
	every: (seconds: number, handler: () -> ()) -> Timer,
}
