// Usage: node --expose-gc text_peers.mjs LIBRARY TRACE. Prints the figures that text_bench.cpp does.

import { readFileSync } from "node:fs";

/**
 * @typedef {object} Replica
 * @property {(index: number, deleted: number, inserted: string) => any} edit Returns the delta.
 * @property {(delta: Uint8Array) => void} merge
 * @property {(deltas: Uint8Array[]) => void} mergeAll
 * @property {() => string} read
 * @property {() => Uint8Array} save
 */

/**
 * Each gives a function that opens a replica, from saved bytes or empty. Its id orders concurrent
 * inserts, so a random one would not always give a trace's end.
 * @type {Record<string, () => Promise<(id: number, saved?: Uint8Array) => Replica>>}
 */
const LIBRARIES = {
  async yjs() {
    const Y = await import("yjs");
    return (id, saved) => {
      const doc = new Y.Doc();
      doc.clientID = 2 ** 31 + id;
      const text = doc.getText("text");
      if (saved) Y.applyUpdateV2(doc, saved);
      return {
        edit(index, deleted, inserted) {
          let delta;
          doc.once("update", (update) => (delta = update));
          doc.transact(() => {
            if (deleted) text.delete(index, deleted);
            if (inserted) text.insert(index, inserted);
          });
          return delta;
        },
        merge: (delta) => Y.applyUpdate(doc, delta),
        mergeAll: (deltas) => doc.transact(() => deltas.forEach((each) => Y.applyUpdate(doc, each))),
        read: () => text.toString(),
        save: () => Y.encodeStateAsUpdateV2(doc),
      };
    };
  },

  async loro() {
    const { LoroDoc } = await import("loro-crdt");
    return (id, saved) => {
      const doc = saved ? LoroDoc.fromSnapshot(saved) : new LoroDoc();
      doc.setPeerId(2n ** 63n + BigInt(id));
      const text = doc.getText("text");
      return {
        edit(index, deleted, inserted) {
          const from = doc.oplogVersion();
          text.splice(index, deleted, inserted);
          const delta = doc.export({ mode: "update", from });
          from.free();
          return delta;
        },
        merge: (delta) => doc.import(delta),
        mergeAll: (deltas) => doc.importBatch(deltas),
        read: () => text.toString(),
        save: () => doc.export({ mode: "snapshot" }),
      };
    };
  },

  async automerge() {
    const A = await import("@automerge/automerge");
    const empty = A.save(A.from({ text: "" }));
    return (id, saved) => {
      /** @type {import("@automerge/automerge").Doc<{text: string}>} */
      let doc = A.load(saved ?? empty, { actor: id.toString(16).padStart(32, "0") });
      return {
        edit(index, deleted, inserted) {
          doc = A.change(doc, (draft) => A.splice(draft, ["text"], index, deleted, inserted));
          return A.getLastLocalChange(doc);
        },
        merge: (delta) => ([doc] = A.applyChanges(doc, [delta])),
        mergeAll: (deltas) => ([doc] = A.applyChanges(doc, deltas)),
        read: () => doc.text,
        save: () => A.save(doc),
      };
    };
  },
};

const [library, path] = process.argv.slice(2);
const open = await LIBRARIES[library]();
const trace = JSON.parse(readFileSync(path, "utf8"));

/**
 * The median of up to nine runs, which stop after ten seconds. The first warms up, if there are more.
 * @template T
 * @param {() => T} work
 * @returns {[number, T]} The seconds, and the last result.
 */
function timed(work) {
  const times = [];
  for (const first = performance.now(); ; ) {
    const start = performance.now();
    const result = work();
    times.push((performance.now() - start) / 1000);
    if (times.length < 10 && performance.now() - first < 10_000) continue;
    const warm = times.slice(times.length > 1 ? 1 : 0).sort((a, b) => a - b);
    return [warm[(warm.length - 1) >> 1], result];
  }
}

/** @param {Replica} replica */
function expectEnd(replica) {
  if (replica.read() !== trace.end) throw new Error(`${library} does not end as the trace does`);
  return replica;
}

function type() {
  const writers = Array.from({ length: trace.writers }, (_, writer) => open(writer));
  /** @type {Uint8Array[]} */
  const made = [];
  for (const [writer, received, index, deleted, inserted] of trace.edits) {
    const theirs = received.map((/** @type {number} */ edit) => made[edit]);
    if (theirs.length > 0) writers[writer].mergeAll(theirs);
    made.push(writers[writer].edit(index, deleted, inserted));
  }
  return made;
}

const [apply, deltas] = timed(type);

// It gives up after a minute.
function mergeEach() {
  const reader = open(trace.writers);
  const deadline = performance.now() + 60_000;
  for (const [count, delta] of deltas.entries()) {
    if (count % 100 === 0 && performance.now() > deadline) return undefined;
    reader.merge(delta);
  }
  return expectEnd(reader);
}

function mergeAll() {
  const reader = open(trace.writers);
  reader.mergeAll(deltas);
  return expectEnd(reader);
}

function heap() {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed;
}

// The others keep their documents in WebAssembly's memory, which does not say what is in use.
function memoryOfYjs() {
  const before = heap();
  const readers = [mergeEach(), mergeEach(), mergeEach()];
  return (heap() - before) / readers.length;
}

const [merge, finished] = timed(mergeEach);
const [batch, reader] = timed(mergeAll);
const saved = reader.save();
const figures = {
  apply,
  merge,
  gave_up: finished === undefined,
  batch,
  load: timed(() => expectEnd(open(trace.writers, saved)))[0],
  resume: timed(() => expectEnd(open(trace.writers, saved)).edit(0, 0, "x"))[0],
  saved: saved.length,
  delta: deltas.map((delta) => delta.length).sort((a, b) => a - b)[deltas.length >> 1],
  memory: library === "yjs" ? memoryOfYjs() : undefined,
};
console.log(JSON.stringify(figures));
