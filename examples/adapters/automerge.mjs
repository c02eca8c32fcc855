// joinery check --like text --exec 'node examples/adapters/automerge.mjs text'
//
// The last word is text or list. automerge_map.mjs has the map.

import { serve } from "./joinery_adapter.mjs";
import * as Automerge from "@automerge/automerge";
import { utf16Index } from "./utf16.mjs";

/** @typedef {{doc: Automerge.Doc<{value: any}>, actor: string}} Replica */

const isText = process.argv[2] === "text";

// Every replica begins from one document, or each would make a value of its own.
const empty = Automerge.save(
  Automerge.change(Automerge.init("00"), { time: 0 }, (root) => Object.assign(root, { value: isText ? "" : [] })),
);

/**
 * @param {Uint8Array} bytes
 * @param {string} actor Automerge would pick a random one, and break ties differently each time.
 * @returns {Replica}
 */
const load = (bytes, actor) => ({ doc: Automerge.load(bytes, { actor }), actor });

/**
 * @param {Replica} replica
 * @param {Uint8Array[]} changes
 */
function apply(replica, changes) {
  [replica.doc] = Automerge.applyChanges(replica.doc, changes);
}

serve({
  create: (name) => load(empty, Buffer.from(name).toString("hex")),
  fork: ({ doc, actor }) => ({ doc: Automerge.clone(doc, { actor }), actor }),
  free: ({ doc }) => Automerge.free(doc),
  restart: ({ doc, actor }) => load(Automerge.save(doc), actor),
  update(replica, name, index, argument) {
    const before = replica.doc.value;
    replica.doc = Automerge.change(replica.doc, { time: 0 }, (root) => {
      if (!isText) return void root.value.splice(index, ...(name === "insert" ? [0, argument] : [1]));
      const start = utf16Index(before, index);
      if (name === "insert") Automerge.splice(root, ["value"], start, 0, argument);
      else Automerge.splice(root, ["value"], start, utf16Index(before, index + argument) - start);
    });
    return Automerge.getLastLocalChange(replica.doc);
  },
  merge: (replica, other) => apply(replica, Automerge.getAllChanges(other.doc)),
  deliver: (replica, change) => apply(replica, [change]),
  copy: (replica) => replica,
  read: (replica) => replica.doc.value,
});
