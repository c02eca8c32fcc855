// The register of delta-crdts 0.10.3, with Lamport times. It breaks a tie by comparing the values
// with >, which cannot tell objects apart:
//
//     joinery check --like lww-register --ops '[["set", {"n": 1}], ["set", {"n": 2}]]' \
//       --exec 'node examples/adapters/delta_crdts_register.mjs'

import { createRequire } from "node:module";
import { serve } from "./joinery_adapter.mjs";

const CRDT = createRequire(import.meta.url)("delta-crdts");

serve({
  create: (name) => CRDT("lwwreg")(name),
  update: (register, _name, value) => register.write(register.state()[0] + 1, value),
  merge: (register, other) => void register.apply(other.state()),
  read: (register) => register.value(),
  state: (register) => register.state(),
});
