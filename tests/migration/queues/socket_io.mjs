// Usage: socket_io.mjs URL URL
// Two socket.io servers, each on its own member, with a client at each. Prints what they learn of
// each other.

import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";

import { createAdapter } from "@socket.io/redis-adapter";
import { Redis } from "ioredis";
import { Server } from "socket.io";
import { io as connect } from "socket.io-client";

async function site(url, name) {
  const http = createServer().listen(0, "127.0.0.1");
  const server = new Server(http, { adapter: createAdapter(new Redis(url), new Redis(url)) });
  server.on("connection", (socket) => socket.join("room"));
  server.on("who", (answer) => answer(name));
  await once(http, "listening");
  const client = connect(`http://127.0.0.1:${http.address().port}`, { transports: ["websocket"] });
  client.on("ask", (answer) => answer(name));
  await once(client, "connect");
  return { server, client };
}

const [a, b] = await Promise.all([site(process.argv[2], "a"), site(process.argv[3], "b")]);
for (const { server } of [a, b]) {
  while ((await server.of("/").adapter.serverCount()) < 2) await setTimeout(20);
}

const heard = once(b.client, "news");
a.server.to("room").emit("news", "from a");
console.log(JSON.stringify({
  heard: await heard,
  sockets: (await a.server.in("room").fetchSockets()).length,
  servers: await b.server.serverSideEmitWithAck("who"),
  clients: (await a.server.timeout(30_000).emitWithAck("ask")).sort(),
}));
process.exit();
