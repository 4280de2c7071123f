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

-- LAYER TYPES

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
