// A game server in small: boats on a lake in lockstep, a patch of water for each player, and a rollback.
import assert from "node:assert/strict";
import { on, once } from "node:events";

/** @typedef {{ x: number, y: number, vx: number, vy: number }} Boat In scene pixels. */
/** @typedef {{ tick: number, player: number, vy: number }} Push */

const SCENE = `${process.argv[2]}/v1/scenes/lake`;
const LAKE = { id: "lake", size: [512, 512], running: false, layers: [{ kind: "ripples", name: "water" }] };
const CELL = 2;

/** @type {(method: string, path: string, body?: string | ArrayBuffer) => Promise<ArrayBuffer>} */
async function http(method, path, body) {
  const answer = await fetch(`http://${path}`, { method, body });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.arrayBuffer();
}

async function connect() {
  const socket = new WebSocket(`ws://${SCENE}/ws?format=none`);
  socket.binaryType = "arraybuffer";
  const messages = on(socket, "message");
  await once(socket, "open");
  const send = (/** @type {object} */ message) => socket.send(JSON.stringify(message));
  /** @type {(type: string) => Promise<any>} */
  const next = async (type) => {
    for (;;) {
      const [{ data }] = (await messages.next()).value;
      const message = typeof data === "string" ? JSON.parse(data) : { type: "binary", data };
      if (message.type === "error") throw new Error(message.detail);
      if (message.type === type) return message;
    }
  };
  /** Sends a message, and waits for its result. Those sent before it have then been done too. */
  const ask = (/** @type {object} */ message) => (send({ id: 1, ...message }), next("result"));
  return { send, next, ask, close: () => socket.close() };
}

/** @type {(boats: Boat[], pushes: Push[], from: number, to: number) => Promise<void>} */
async function play(boats, pushes, from, to) {
  for (let tick = from; tick < to; tick++) {
    for (const push of pushes) if (push.tick === tick) boats[push.player].vy += push.vy;
    for (const boat of boats) {
      const args = { from: [boat.x, boat.y], to: [(boat.x += boat.vx), (boat.y += boat.vy)], strength: 2 };
      game.send({ type: "action", tick, layer: "water", action: "stroke", args });
    }
    game.send({ type: "step" });
    const points = boats.map(({ x, y }) => [x, y]);
    const { value } = await game.ask({ type: "sample", layer: "water", points, slope: true });
    boats.forEach((boat, index) => {
      const [across, down] = value.slopes[index] ?? [0, 0];
      [boat.vx, boat.vy] = [0.99 * boat.vx - 0.05 * across, 0.99 * boat.vy - 0.05 * down];
    });
  }
}

/** @type {(player: typeof game, boat: Boat) => Promise<Float32Array>} */
async function patchAround(player, { x, y }) {
  const region = [Math.floor(x / CELL) - 16, Math.floor(y / CELL) - 16, 32, 32];
  await player.ask({ type: "stream", query: `layer=water&region=${region}` });
  const { data } = await player.next("binary");
  return new Float32Array(data, 4 + new DataView(data).getUint32(0, true));
}

await http("POST", `${process.argv[2]}/v1/scenes`, JSON.stringify(LAKE));
const [game, ...players] = await Promise.all(Array.from({ length: 4 }, connect));
let boats = players.map((_, player) => ({ x: 100, y: 156 + 100 * player, vx: 1, vy: 0 }));
await play(boats, [{ tick: 10, player: 0, vy: 0.5 }], 0, 30);
const checkpoint = { snapshot: await http("GET", `${SCENE}/snapshot`), boats };

// Player 1's push for tick 40 arrives only at tick 60. Going back gives the same game every time.
const [late, endings] = [{ tick: 40, player: 1, vy: -1 }, /** @type {Boat[][]} */ ([])];
for (const pushes of [[], [late], [late]]) {
  await http("PUT", `${SCENE}/snapshot`, checkpoint.snapshot);
  boats = structuredClone(checkpoint.boats);
  await play(boats, pushes, 30, 60);
  endings.push(boats);
}
assert.notDeepEqual(endings[0], endings[1]);
assert.deepEqual(endings[1], endings[2]);

for (const [index, boat] of boats.entries()) {
  const highest = Math.max(...(await patchAround(players[index], boat)));
  console.log(`a boat at ${boat.x.toFixed(1)}, ${boat.y.toFixed(1)}, in waves of up to ${highest.toFixed(2)}`);
}
for (const socket of [game, ...players]) socket.close();
await http("DELETE", SCENE);
