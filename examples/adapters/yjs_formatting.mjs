// joinery check --ops @examples/adapters/yjs_formatting.json --delivery causal \
//   --exec 'node examples/adapters/yjs_formatting.mjs'
//
// When Yjs receives formatting, it may delete marks that have become needless, which is a change
// of its own. `deliver` returns that as a further delta. With --keep-quiet it does not, and the
// replicas then differ.

import { serve } from "./joinery_adapter.mjs";
import * as Y from "yjs";

const first = Object.assign(new Y.Doc(), { clientID: 1 });
first.getText().insert(0, "text");

/**
 * The update that the document makes by itself meanwhile, if any.
 *
 * @param {Y.Doc} doc
 * @param {() => void} action
 */
function ownUpdate(doc, action) {
  /** @type {Uint8Array[]} */
  const updates = [];
  /** @type {(update: Uint8Array, origin: unknown) => unknown} */
  const note = (update, origin) => origin !== "peer" && updates.push(update);
  doc.on("update", note);
  action();
  doc.off("update", note);
  return updates.length > 0 ? Y.mergeUpdates(updates) : undefined;
}

serve({
  create(name) {
    const doc = Object.assign(new Y.Doc(), { clientID: name.charCodeAt(0) });
    doc.getText();
    Y.applyUpdate(doc, Y.encodeStateAsUpdate(first));
    return doc;
  },
  update: (doc, name, index, length, style) =>
    ownUpdate(doc, () => {
      if (name === "type") doc.getText().insert(index, "x");
      else doc.getText().format(index, length, { style });
    }),
  deliver(doc, delta) {
    const further = ownUpdate(doc, () => delta && Y.applyUpdate(doc, delta, "peer"));
    return process.argv.includes("--keep-quiet") ? undefined : further;
  },
  // Each character with its style, however Yjs has split the runs.
  read: (doc) =>
    doc
      .getText()
      .toDelta()
      .flatMap((/** @type {any} */ run) => [...run.insert].map((char) => [char, run.attributes?.style ?? null])),
});
