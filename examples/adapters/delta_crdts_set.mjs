// The add-wins set of delta-crdts 0.10.3. It passes by state, and fails by deltas:
//
//     joinery check --like or-set --delivery causal --exec 'node examples/adapters/delta_crdts_set.mjs'

import { createRequire } from "node:module";
import { serve } from "./joinery_adapter.mjs";

const CRDT = createRequire(import.meta.url)("delta-crdts");

serve({
  create: (name) => CRDT("aworset")(name),
  update: (set, name, element) => set[name](element),
  // apply() returns the whole state, which the checker would take for a further delta.
  merge: (set, other) => void set.apply(other.state()),
  deliver: (set, delta) => void set.apply(delta),
  read: (set) => set.value(),
});
