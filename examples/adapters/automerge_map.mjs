// joinery check --like lww-map --exec 'node examples/adapters/automerge_map.mjs'
//
// The document converges. With --cached, this reads the JavaScript object that Automerge keeps up
// to date by patches instead, and in 3.5.0 that one can go stale.

import * as Automerge from "@automerge/automerge";
import { serve } from "./joinery_adapter.mjs";

/** @typedef {{doc: Automerge.Doc<Record<string, unknown>>}} Replica */

serve({
  // Automerge would pick a random actor, and break ties differently each time.
  create: (name) => /** @type {Replica} */ ({ doc: Automerge.init(Buffer.from(name).toString("hex")) }),
  fork: ({ doc }) => ({ doc: Automerge.clone(doc, Automerge.getActorId(doc)) }),
  free: ({ doc }) => Automerge.free(doc),
  update(replica, name, key, value) {
    replica.doc = Automerge.change(replica.doc, { time: 0 }, (map) => {
      if (name === "put") map[key] = value;
      else delete map[key];
    });
  },
  merge(replica, other) {
    [replica.doc] = Automerge.applyChanges(replica.doc, Automerge.getAllChanges(other.doc));
  },
  copy: (replica) => replica,
  read: (replica) => (process.argv.includes("--cached") ? replica.doc : Automerge.toJS(replica.doc)),
});
