// Usage: exact.mjs URL...
// From each member, adds to a balance under a lock, and asks a rate limiter for more than it allows.

import { Redis } from "ioredis";
import { RateLimiterRedis } from "rate-limiter-flexible";
import Redlock from "redlock";

const stores = process.argv.slice(2).map((url) => new Redis(url));
let holders = 0;
let mostHolders = 0;

async function deposit(store) {
  const redlock = new Redlock([store], { retryCount: -1, retryDelay: 5, retryJitter: 5 });
  for (let left = 30; left > 0; left -= 1) {
    const lock = await redlock.acquire(["locks:balance"], 60_000);
    holders += 1;
    mostHolders = Math.max(mostHolders, holders);
    await store.set("balance", Number(await store.get("balance")) + 1);
    holders -= 1;
    await lock.release();
  }
}

function requests(storeClient) {
  const limiter = new RateLimiterRedis({ storeClient, keyPrefix: "limits", points: 100, duration: 600 });
  return Array.from({ length: 100 }, () => limiter.consume("user"));
}

await Promise.all(stores.map(deposit));
const answers = await Promise.allSettled(stores.flatMap(requests));
console.log(JSON.stringify({
  balance: Number(await stores[0].get("balance")),
  mostHolders,
  allowed: answers.filter(({ status }) => status === "fulfilled").length,
}));
process.exit();
