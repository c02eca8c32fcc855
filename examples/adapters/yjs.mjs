// joinery check --like text --exec 'node examples/adapters/yjs.mjs text'
//
// The last word is text or list. yjs_map.mjs has the map.

import { serve } from "./joinery_adapter.mjs";
import * as Y from "yjs";
import { utf16Index } from "./utf16.mjs";

/** @type {Record<string, {update: (doc: Y.Doc, name: string, ...args: any[]) => void, read: (doc: Y.Doc) => unknown}>} */
const types = {
  text: {
    update(doc, name, index, argument) {
      const text = doc.getText();
      const start = utf16Index(text.toString(), index);
      if (name === "insert") text.insert(start, argument);
      else text.delete(start, utf16Index(text.toString(), index + argument) - start);
    },
    read: (doc) => doc.getText().toString(),
  },
  list: {
    update(doc, name, index, value) {
      if (name === "insert") doc.getArray().insert(index, [value]);
      else doc.getArray().delete(index);
    },
    read: (doc) => doc.getArray().toJSON(),
  },
};
const type = types[process.argv[2]];
if (!type) throw new Error(`give the type as an argument: ${Object.keys(types).join(", ")}`);

/**
 * Yjs would pick a random id, and break ties differently each time. The id is set last, since Yjs
 * changes one that it finds in what it loads.
 *
 * @param {number} clientID
 * @param {Y.Doc} [original]
 */
function docWith(clientID, original) {
  const doc = new Y.Doc({ guid: "" });
  type.read(doc);
  if (original) Y.applyUpdate(doc, Y.encodeStateAsUpdate(original));
  return Object.assign(doc, { clientID });
}

serve({
  create: (name) => docWith(name.charCodeAt(0)),
  fork: (doc) => docWith(doc.clientID, doc),
  restart: (doc) => docWith(doc.clientID, doc),
  update(doc, name, ...args) {
    /** @type {Uint8Array | undefined} */
    let delta;
    doc.once("update", (bytes) => (delta ??= bytes));
    type.update(doc, name, ...args);
    return delta;
  },
  merge: (doc, other) => Y.applyUpdate(doc, Y.encodeStateAsUpdate(other)),
  deliver: (doc, delta) => delta && Y.applyUpdate(doc, delta),
  copy: (doc) => doc,
  read: type.read,
});
