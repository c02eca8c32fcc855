// Usage: clients.mjs PORT... Cluster clients write until stdin ends. It then waits for the jobs,
// and prints the numbers of the writes that were acknowledged, and of the jobs that never ran.

import { setTimeout } from "node:timers/promises";

import { Queue, Worker } from "bullmq";
import { Cluster } from "ioredis";
import { createCluster } from "redis";

const ports = process.argv.slice(2).map(Number);
const ignore = () => {};
const ioredis = new Cluster(ports.map((port) => ({ host: "127.0.0.1", port }))).on("error", ignore);
const nodeRedis = createCluster({
  rootNodes: ports.map((port) => ({ url: `redis://127.0.0.1:${port}` })),
  defaults: { disableOfflineQueue: true },
}).on("error", ignore);
await nodeRedis.connect();

let isOver = false;
process.stdin.on("end", () => (isOver = true)).resume();

/**
 * Returns the numbers of the writes that were acknowledged.
 * @param {(number: number) => Promise<unknown>} write
 */
async function keepWriting(write) {
  const acknowledged = [];
  for (let number = 0; !isOver; number++) {
    await write(number).then(() => acknowledged.push(number), ignore);
    await setTimeout(5);
  }
  return acknowledged;
}

const done = new Set();
const options = { connection: ioredis, prefix: "{jobs}" };
const queue = new Queue("work", options).on("error", ignore);
// With a short drainDelay, BullMQ may reset its connection during a redirect, and then never finish.
const workerOptions = { lockDuration: 2000, stalledInterval: 500, maxStalledCount: 9, runRetryDelay: 200, drainDelay: 600 };
new Worker("work", async (job) => done.add(job.data.number), { ...options, ...workerOptions }).on("error", ignore);

console.log("started");
const [io, node, jobs] = await Promise.all([
  keepWriting((number) => ioredis.sadd(`ioredis:${number % 50}`, number)),
  keepWriting((number) => nodeRedis.sAdd(`node-redis:${number % 50}`, `${number}`)),
  keepWriting((number) => queue.add("job", { number })),
]);
const lost = () => jobs.filter((number) => !done.has(number));
for (let waited = 0; waited < 1200 && lost().length > 0; waited++) await setTimeout(50);
console.log(JSON.stringify({ ioredis: io, "node-redis": node, jobs, lost: lost() }));
process.exit();
