// Clicks on a scene, and saves the frame of half a second later as ring.jpg.
import { writeFileSync } from "node:fs";

const socket = new WebSocket(`${process.argv[2]}?format=jpeg&width=480&window=1`);
socket.binaryType = "arraybuffer";
let clickedAt = Infinity;

socket.onopen = () => {
  const data = { x: 480, y: 270, phase: "down" };
  socket.send(JSON.stringify({ type: "event", name: "pointer", data, id: 1 }));
};

socket.onmessage = (/** @type {MessageEvent<string | ArrayBuffer>} */ { data }) => {
  if (typeof data === "string") {
    const message = JSON.parse(data);
    if (message.type === "error") throw new Error(message.detail);
    if (message.type === "result") clickedAt = message.tick;
    return;
  }
  const length = new DataView(data).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(data.slice(4, 4 + length)));
  if (header.tick < clickedAt + 30) {
    socket.send(JSON.stringify({ type: "ack" }));
    return;
  }
  writeFileSync("ring.jpg", new Uint8Array(data, 4 + length));
  socket.close();
};
