// The presets, sorted by what they are for.

/** @import { Named } from "../client/catalog.js" */

/** A name that the server does not have is passed over. */
const GROUPS = [
  {
    title: "Screens to touch",
    about: "For a wall, a floor or a lobby.",
    names: "koi pond pool boats lobby",
  },
  {
    title: "Weather",
    about: "Backdrops, and overlays for a stream.",
    names: "rain snow autumn clouds snow-overlay",
  },
  {
    title: "Moving pictures",
    about: "Drop your own photo on one.",
    names: "rings lit-rings refraction swirl flag",
  },
  {
    title: "Landscapes",
    about: "Shape and erode land, and take it to a game engine.",
    names: "mountains mesas valley-road contours storm moss erosion-paths",
  },
  {
    title: "Wave lessons",
    about: "Ripple tanks, with controls that a class can move.",
    names: `single-source interference beats single-slit double-slit grating steered-array snell
      total-internal-reflection lens parabolic-mirror elliptical-room waveguide doppler sonic-boom drum-modes weighted`,
  },
  {
    title: "Equations",
    about: "A few lines of formulas, to change as they run.",
    names: "coral spirals life chladni solitons quantum-slits",
  },
];

/**
 * Every preset is in exactly one group, and no group is empty.
 * @param {Named[]} presets
 */
export function grouped(presets) {
  const known = GROUPS.map(({ names, ...group }) => ({
    ...group,
    presets: names.split(/\s+/).flatMap((name) => presets.filter((preset) => preset.name === name)),
  }));
  const others = presets.filter((preset) => known.every((group) => !group.presets.includes(preset)));
  const rest = { title: "More", about: "Also on this server.", presets: others };
  return [...known, rest].filter((group) => group.presets.length > 0);
}
