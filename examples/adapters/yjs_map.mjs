// joinery check --like lww-map --exec 'node examples/adapters/yjs_map.mjs'

import * as Y from "yjs";
import { serve } from "./joinery_adapter.mjs";

serve({
  // Yjs would pick a random id, and break ties differently each time.
  create: (name) => Object.assign(new Y.Doc({ guid: name }), { clientID: name.charCodeAt(0) }),
  fork(doc) {
    const twin = new Y.Doc({ guid: doc.guid });
    Y.applyUpdate(twin, Y.encodeStateAsUpdate(doc));
    return Object.assign(twin, { clientID: doc.clientID });
  },
  update(doc, name, key, value) {
    /** @type {Uint8Array | undefined} */
    let delta;
    doc.once("update", (bytes) => (delta ??= bytes));
    if (name === "put") doc.getMap().set(key, value);
    else doc.getMap().delete(key);
    return delta;
  },
  merge: (doc, other) => Y.applyUpdate(doc, Y.encodeStateAsUpdate(other)),
  deliver: (doc, delta) => delta && Y.applyUpdate(doc, delta),
  copy: (doc) => doc,
  read: (doc) => doc.getMap().toJSON(),
});
