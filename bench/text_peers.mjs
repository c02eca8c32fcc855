// Usage: node --expose-gc text_peers.mjs LIBRARY TRACE. Prints the figures that text_bench.cpp does.

import { readFileSync } from "node:fs";

// Each gives a function that opens a replica, from saved bytes or empty. `edit` returns its delta.
const LIBRARIES = {
  async yjs() {
    const Y = await import("yjs");
    return (saved) => {
      const doc = new Y.Doc();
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
    return (saved) => {
      const doc = saved ? LoroDoc.fromSnapshot(saved) : new LoroDoc();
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
    return (saved) => {
      let doc = A.load(saved ?? empty);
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

// The median of up to nine runs, which stop after ten seconds. The first warms up, if there are more.
function seconds(work) {
  const times = [];
  for (let spent = 0; times.length < 10 && spent < 10; spent += times.at(-1)) {
    const start = performance.now();
    work();
    times.push((performance.now() - start) / 1000);
  }
  const warm = times.slice(times.length > 1 ? 1 : 0).sort((a, b) => a - b);
  return warm[Math.floor((warm.length - 1) / 2)];
}

function expectEnd(replica) {
  if (replica.read() !== trace.end) throw new Error(`${library} does not end as the trace does`);
  return replica;
}

function type() {
  const writers = Array.from({ length: trace.writers }, () => open());
  const deltas = [];
  for (const [writer, received, index, deleted, inserted] of trace.edits) {
    if (received.length > 0) writers[writer].mergeAll(received.map((edit) => deltas[edit]));
    deltas.push(writers[writer].edit(index, deleted, inserted));
  }
  return deltas;
}

// It gives up after a minute.
function mergeEach(deltas) {
  const reader = open();
  const deadline = performance.now() + 60_000;
  for (const [count, delta] of deltas.entries()) {
    if (count % 100 === 0 && performance.now() > deadline) return;
    reader.merge(delta);
  }
  return expectEnd(reader);
}

function mergeAll(deltas) {
  const reader = open();
  reader.mergeAll(deltas);
  return expectEnd(reader);
}

function heap() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

let deltas;
let reader;
const figures = { apply: seconds(() => (deltas = type())) };
figures.merge = seconds(() => (reader = mergeEach(deltas)));
figures.gave_up = reader === undefined;
figures.batch = seconds(() => (reader = mergeAll(deltas)));
const saved = reader.save();
figures.load = seconds(() => expectEnd(open(saved)));
figures.resume = seconds(() => expectEnd(open(saved)).edit(0, 0, "x"));
figures.saved = saved.length;
figures.delta = deltas.map((delta) => delta.length).sort((a, b) => a - b)[deltas.length >> 1];
// The others keep their documents in WebAssembly's memory, which does not say what is in use.
if (library === "yjs") {
  const before = heap();
  const readers = [mergeEach(deltas), mergeEach(deltas), mergeEach(deltas)];
  figures.memory = (heap() - before) / readers.length;
}
console.log(JSON.stringify(figures));
