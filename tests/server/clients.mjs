// Usage: clients.mjs LIBRARY PROTOCOL URL
// Does the same through either library, and prints what it read.

import { Redis } from "ioredis";
import { createClient } from "redis";

const [library, protocol, url] = process.argv.slice(2);

async function withNodeRedis() {
  const client = await createClient({ url, RESP: Number(protocol) }).connect();
  await Promise.all([client.set("k", "v", { EX: 100 }), client.hSet("h", "f", 1)]);
  await client.zAdd("z", { score: 1.5, value: "m" });
  const [, count] = await client.multi().incr("n").incrBy("n", 2).exec();
  const keys = [];
  for await (const some of client.scanIterator()) keys.push(...some);
  const read = [await client.get("k"), count, await client.hGetAll("h")];
  read.push(await client.zScore("z", "m"), keys.sort());
  await client.close();
  return read;
}

async function withIoredis() {
  const client = new Redis(url, { protocol: Number(protocol) });
  await client.pipeline().set("k", "v", "EX", 100).hset("h", "f", 1).zadd("z", 1.5, "m").exec();
  const [, [, count]] = await client.multi().incr("n").incrby("n", 2).exec();
  const keys = (await client.scanStream().toArray()).flat();
  const read = [await client.get("k"), count, await client.hgetall("h")];
  read.push(Number(await client.zscore("z", "m")), keys.sort());
  await client.quit();
  return read;
}

console.log(JSON.stringify(await (library === "ioredis" ? withIoredis() : withNodeRedis())));
