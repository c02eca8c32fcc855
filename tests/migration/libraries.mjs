// Usage: libraries.mjs URL
// Runs one call of a published library for each line of input, and prints what it returned.

import { createInterface } from "node:readline";

import KeyvRedis from "@keyv/redis";
import { Redis } from "ioredis";
import Keyv from "keyv";
import { RedisStore } from "rate-limit-redis";
import { RateLimiterRedis } from "rate-limiter-flexible";

const url = process.argv[2];
const redis = new Redis(url);
const limit = new RedisStore({ sendCommand: (...words) => redis.call(...words) });
await limit.init({ windowMs: 600_000 });
const libraries = {
  keyv: new Keyv(new KeyvRedis(url), { namespace: "cache" }),
  limit,
  flexible: new RateLimiterRedis({ storeClient: redis, points: 100, duration: 600 }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [library, method, ...values] = JSON.parse(line);
  console.log(JSON.stringify((await libraries[library][method](...values)) ?? null));
}
process.exit();
