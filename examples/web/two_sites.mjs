// Usage: two_sites.mjs JOINERY
// Runs two sites on loopback, each with its own member, and a link between them that Enter cuts.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { site } from "./site.mjs";

/** @param {import("node:net").Server} server */
async function portOf(server) {
  await once(server, "listening");
  return /** @type {import("node:net").AddressInfo} */ (server.address()).port;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  const port = await portOf(server);
  await once(server.close(), "close");
  return port;
}

/** @type {import("node:child_process").ChildProcess[]} */
const members = [];
const folder = mkdtempSync(join(tmpdir(), "joinery-web-"));
const secret = randomUUID();

/** @param {string} name @param {string[]} flags */
async function startSite(name, ...flags) {
  const port = await freePort();
  const words = ["serve", "--name", name, "--dir", join(folder, name), "--port", `${port}`];
  members.push(spawn(process.argv[2], [...words, ...flags], { stdio: "ignore" }));
  const app = await site(name, `redis://127.0.0.1:${port}`, secret);
  console.log(`${name}: http://127.0.0.1:${await portOf(app.listen(0, "127.0.0.1"))}`);
}

async function stop() {
  const running = members.filter((member) => member.kill());
  await Promise.all(running.map((member) => once(member, "exit")));
  rmSync(folder, { recursive: true });
  process.exit();
}
process.on("SIGINT", stop).on("SIGTERM", stop);

/** @type {Set<import("node:net").Socket>} */
const sockets = new Set();
let isCut = false;
const peerPort = await freePort();
const link = createServer((near) => {
  if (isCut) return void near.destroy();
  const far = connect(peerPort, "127.0.0.1");
  for (const [from, to] of [[near, far], [far, near]]) {
    sockets.add(from.on("error", () => to.destroy()).on("close", () => sockets.delete(from)));
    from.pipe(to);
  }
});
const linkPort = await portOf(link.listen(0, "127.0.0.1"));

await startSite("paris", "--peer-port", `${peerPort}`, "--peer", "tokyo");
await startSite("tokyo", "--peer", `paris=127.0.0.1:${linkPort}`);
console.log("Open both, and try /login/NAME and /logout. Enter cuts the link; Ctrl-C ends.");

createInterface({ input: process.stdin }).on("close", stop).on("line", () => {
  isCut = !isCut;
  if (isCut) sockets.forEach((socket) => socket.destroy());
  console.log(isCut ? "The link is cut. Enter mends it." : "The link is mended.");
});
