// The row under the picture: pause, step, slow motion, the clock, and how well the stream keeps up.

import { fill, h, iconButton, relabel, setText } from "../ui/dom.js";

/** @import { LiveScene } from "../client/scene.js" */
/** @import { Stage } from "./stage.js" */

/** The frame rate is counted over this long. */
const RATE_SPAN_MS = 2000;
/** Below this share of real time, the scene is said to be running slow. */
const SLOW_PACE = 0.9;
const TIME_SCALES = [1, 0.5, 0.25, 0.1, 0.05];

/**
 * @param {LiveScene} scene
 * @param {Stage} stage
 * @param {() => boolean} sendsKeys Whether keys on the picture are the script's.
 * @returns {HTMLElement} The stage with the row under it, which fill the screen together.
 */
export function transport(scene, stage, sendsKeys) {
  const toggle = () => scene.set(null, { running: !scene.document.running });
  let waitingSteps = 0;
  const step = async (/** @type {boolean} */ wholeSecond) => {
    // During long work, one step may wait. Any more would all come at its end.
    if (waitingSteps > 0 && scene.document.status.progress) return;
    const ticks = wholeSecond ? Math.ceil(scene.document.tick_rate) : 1;
    waitingSteps++;
    try {
      if (scene.document.running) await toggle();
      await scene.change({ method: "POST", path: `${scene.path}/step`, json: { ticks } });
    } finally {
      waitingSteps--;
    }
  };
  const player = iconButton("pause", "Pause", toggle);
  const stepper = iconButton("step", "Step", (event) => step(event.shiftKey));
  stepper.ariaDescription = "Moves on by one tick, or with Shift by one second.";
  const slow = () => scene.set(null, { time_scale: Number(speeds.value) });
  const speeds = h("select", {
    "aria-label": "Playback speed",
    "aria-description": "Slow motion, for everyone.",
    onchange: slow,
  });
  let shownScale = 0;
  const showSpeed = (/** @type {number} */ scale) => {
    const scales = [...new Set([...TIME_SCALES, scale])].sort((one, other) => other - one);
    const option = (/** @type {number} */ value) => h("option", { value, selected: value === scale }, `${value}×`);
    if (scale !== shownScale) fill(speeds, scales.map(option));
    shownScale = scale;
  };
  const [time, ticks, pace] = [h("span", { class: "time" }), h("span"), h("span", { class: "warning" })];
  const showClock = (/** @type {number} */ tick) => {
    const seconds = tick / scene.document.tick_rate;
    const hundredths = (Math.floor((seconds % 60) * 100) / 100).toFixed(2);
    setText(time, `${Math.floor(seconds / 60)}:${hundredths.padStart(5, "0")}`);
    setText(ticks, `tick ${tick}`);
  };
  const meter = streamMeter(scene);
  stage.onFrame = (tick) => {
    showClock(tick);
    meter.count(tick);
  };
  scene.watch(({ running, time_scale, status }) => {
    showSpeed(time_scale);
    relabel(player, running ? "pause" : "play", running ? "Pause" : "Play");
    if (!running || !meter.isMoving()) showClock(status.tick);
    const slow = running && status.pace && status.pace < SLOW_PACE;
    setText(pace, slow ? `${status.pace?.toFixed(1)}× real time` : "");
  });

  addEventListener("keydown", (event) => {
    const takers = `input:not([type=range]), textarea, dialog${sendsKeys() ? ", .frame" : ""}`;
    const busy = event.target instanceof Element && event.target.closest(takers);
    if (busy || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "k") toggle();
    if (event.key === "." || event.key === ">") step(event.key === ">");
  });
  /** @type {() => Promise<void>} */
  const enlarge = () => (document.fullscreenElement ? document.exitFullscreen() : theatre.requestFullscreen());
  const enlarger = document.fullscreenEnabled && iconButton("expand", "Full screen", enlarge);
  const row = h("div", { class: "transport" }, player, stepper, speeds, time, ticks, pace, meter.element, enlarger);
  const theatre = h("div", { class: "theatre" }, stage.element, row);
  return theatre;
}

/**
 * The delay is the time from asking the server something until a later frame is on show, which is how long a click
 * takes to be seen. While the picture is still it is the round trip alone.
 * @param {LiveScene} scene
 */
function streamMeter(scene) {
  const help = "Frames shown per second, and the time from a click until a frame could show it.";
  const element = h("span", { class: "meter", "aria-description": help });
  /** @type {{ tick: number, shownMs: number }[]} */
  let frames = [];
  /** @type {{ tick: number, askedMs: number } | null} */
  let asked = null;
  /** @type {number[]} */
  const delays = [];
  const note = (/** @type {number} */ delayMs) => {
    asked = null;
    if (delays.push(delayMs) > 5) delays.shift();
  };
  const settle = () => {
    const later = frames.find(({ tick, shownMs }) => asked && tick > asked.tick && shownMs > asked.askedMs);
    if (asked && later) note(later.shownMs - asked.askedMs);
  };
  const forget = () => (frames = frames.filter(({ shownMs }) => shownMs > performance.now() - RATE_SPAN_MS));
  scene.on("clock", (clock) => {
    forget();
    // Waiting for the user's next step is no delay.
    if (frames.length < 2 || !scene.document.running) note(performance.now() - clock.askedMs);
    else asked = clock;
    settle();
    const spanMs = performance.now() - (frames[0]?.shownMs ?? 0);
    const rate = frames.length > 1 ? `${Math.round(((frames.length - 0.5) * 1000) / spanMs)} fps` : "still";
    const median = delays.toSorted((one, other) => one - other)[delays.length >> 1];
    if (median !== undefined) setText(element, `${rate} · ${Math.round(median)} ms`);
  });
  const count = (/** @type {number} */ tick) => {
    forget().push({ tick, shownMs: performance.now() });
    settle();
  };
  return { element, count, isMoving: () => forget().length > 0 };
}
