// joinery check --like tree --exec 'node examples/adapters/loro.mjs tree'
//
// The last word is text, list, movable-list or tree.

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
};
types["movable-list"] = { ...types.list, open: (doc) => doc.getMovableList("value") };
const type = types[process.argv[2]];

/**
 * Loro would pick a random peer, and break ties differently each time.
 *
 * @param {LoroDoc} doc
 * @param {number | bigint} peer
 */
function withPeer(doc, peer) {
  doc.setPeerId(peer);
  return doc;
}

serve({
  create: (name) => withPeer(new LoroDoc(), name.charCodeAt(0)),
  fork: (doc) => withPeer(doc.fork(), doc.peerId),
  free: (doc) => doc.free(),
  restart: (doc) => withPeer(LoroDoc.fromSnapshot(doc.export({ mode: "snapshot" })), doc.peerId),
  update: (doc, name, ...args) =>
    using(doc.version(), (from) => {
      using(type.open(doc), (value) => type.update(value, name, ...args));
      return doc.export({ mode: "update", from });
    }),
  merge: (doc, other) => void doc.import(other.export({ mode: "update" })),
  deliver: (doc, delta) => void doc.import(delta),
  copy: (doc) => doc,
  read: (doc) => using(type.open(doc), type.read),
});
