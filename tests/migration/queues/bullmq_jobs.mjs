// The same jobs for BullMQ. With no argument it is a worker, and with NAME TROUBLE DELAY it
// enqueues one.

import { setTimeout } from "node:timers/promises";

import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";

const connection = new Redis(process.env.QUEUE_URL ?? "", { maxRetriesPerRequest: null });
connection.on("error", console.log);
const words = process.argv.slice(2);

async function work({ name, data }) {
  const attempts = await connection.rpush(`attempts:${name}`, Date.now() / 1000);
  if (attempts === 1 && data.trouble === "fail") throw new Error("it was told to fail");
  if (attempts === 1 && data.trouble === "hang") await setTimeout(600_000);
  if (data.trouble === "slow") await setTimeout(100);
  await connection.sadd("done", name);
}

if (words.length === 0) {
  const options = { connection, concurrency: 2, lockDuration: 2000, stalledInterval: 500, runRetryDelay: 500, maxStalledCount: 9 };
  new Worker("jobs", work, options).on("error", console.log);
} else {
  const queue = new Queue("jobs", { connection });
  for (let at = 0; at < words.length; at += 3) {
    const [name, trouble, delay] = words.slice(at);
    await queue.add(name, { trouble }, { attempts: 3, backoff: 100, delay: 1000 * Number(delay) });
  }
  process.exit();
}
