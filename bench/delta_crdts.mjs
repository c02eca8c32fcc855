// The set workload of or_set_bench.cpp, on npm's delta-crdts. Prints the seconds for each element.

import { createRequire } from "node:module";

const CRDT = createRequire(import.meta.url)("delta-crdts");
const SIZE = 1000;

/**
 * @param {unknown[]} items
 * @param {(item: unknown) => unknown} work
 * @returns {[number, unknown[]]}
 */
function timeEach(items, work) {
  const start = performance.now();
  const results = items.map((item) => work(item));
  return [(performance.now() - start) / 1000 / items.length, results];
}

function round() {
  const elements = Array.from({ length: SIZE }, () => `k:${Math.floor(Math.random() * 2 ** 43)}`);
  const [set, peer] = ["paris", "tokyo"].map(CRDT("aworset"));
  const [add, added] = timeEach(elements, (element) => set.add(element));
  const [mergeAdd] = timeEach(added, (delta) => peer.apply(delta));
  const [remove, removed] = timeEach(elements, (element) => set.remove(element));
  const [mergeRemove] = timeEach(removed, (delta) => peer.apply(delta));
  return { add, remove, "merge-add": mergeAdd, "merge-remove": mergeRemove };
}

round(); // Lets the compiler warm up.
console.log(JSON.stringify(round()));
