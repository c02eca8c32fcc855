// joinery check --like tree --exec 'node examples/adapters/loro.mjs tree'
//
// The last word is text, list, movable-list, tree or lww-map.

import { serve } from "./joinery_adapter.mjs";
import { LoroDoc } from "loro-crdt";
import { utf16Index } from "./utf16.mjs";

/**
 * Frees a handle into WebAssembly's memory after its use.
 *
 * @template {{free(): void}} Handle
 * @template Result
 * @param {Handle} handle
 * @param {(handle: Handle) => Result} use
 */
function using(handle, use) {
  try {
    return use(handle);
  } finally {
    handle.free();
  }
}

/**
 * Each node with its name and its parent's.
 *
 * @param {any[]} nodes As a tree's JSON has them.
 * @param {string | null} parent
 * @returns {{id: any, name: string, parent: string | null}[]}
 */
const flattened = (nodes, parent = null) =>
  nodes.flatMap(({ id, meta, children }) => [{ id, name: meta.name, parent }, ...flattened(children, meta.name)]);

/** @type {Record<string, {open: (doc: LoroDoc) => any, update: (value: any, name: string, ...args: any[]) => void, read: (value: any) => unknown}>} */
const types = {
  text: {
    open: (doc) => doc.getText("value"),
    update(text, name, index, argument) {
      const start = utf16Index(text.toString(), index);
      if (name === "insert") text.insert(start, argument);
      else text.delete(start, utf16Index(text.toString(), index + argument) - start);
    },
    read: (text) => text.toString(),
  },
  list: {
    open: (doc) => doc.getList("value"),
    update: (list, name, index, argument) => list[name](index, name === "delete" ? 1 : argument),
    read: (list) => list.toJSON(),
  },
  tree: {
    open: (doc) => doc.getTree("value"),
    update(tree, name, node, parent) {
      const ids = new Map(flattened(tree.toJSON()).map(({ name, id }) => [name, id]));
      if (name === "remove") tree.delete(ids.get(node));
      else if (ids.has(node)) tree.move(ids.get(node), ids.get(parent));
      else using(tree.createNode(ids.get(parent)), (made) => using(made.data, (data) => data.set("name", node)));
    },
    read: (tree) => flattened(tree.toJSON()).map(({ name, parent }) => [name, parent]),
  },
  "lww-map": {
    open: (doc) => doc.getMap("value"),
    update: (map, name, key, value) => (name === "put" ? map.set(key, value) : map.delete(key)),
    read: (map) => map.toJSON(),
  },
};
types["movable-list"] = { ...types.list, open: (doc) => doc.getMovableList("value") };
const type = types[process.argv[2]];
if (!type) throw new Error(`give the type as an argument: ${Object.keys(types).join(", ")}`);

/** @typedef {{doc: LoroDoc, peer: number, waiting: Uint8Array[]}} Replica */

/**
 * Loro would pick a random peer, and break ties differently each time. A copy or a snapshot leaves
 * out the updates that are waiting for earlier ones, so those are imported again.
 *
 * @param {LoroDoc} doc
 * @param {{peer: number, waiting: Uint8Array[]}} original
 * @returns {Replica}
 */
function replicaOf(doc, { peer, waiting }) {
  doc.setPeerId(peer);
  for (const update of waiting) doc.import(update);
  return { doc, peer, waiting };
}

serve({
  create: (name) => replicaOf(new LoroDoc(), { peer: name.charCodeAt(0), waiting: [] }),
  fork: (replica) => replicaOf(replica.doc.fork(), replica),
  free: ({ doc }) => doc.free(),
  restart: (replica) => replicaOf(LoroDoc.fromSnapshot(replica.doc.export({ mode: "snapshot" })), replica),
  update: ({ doc }, name, ...args) =>
    using(doc.version(), (from) => {
      using(type.open(doc), (value) => type.update(value, name, ...args));
      return doc.export({ mode: "update", from });
    }),
  merge: ({ doc }, other) => void doc.import(other.doc.export({ mode: "update" })),
  deliver(replica, delta) {
    if (replica.doc.import(delta).pending) replica.waiting = [...replica.waiting, delta];
  },
  copy: (replica) => replica,
  read: ({ doc }) => using(type.open(doc), type.read),
});
