#pragma once

// Operations on patches that need no state.

#include "crdt/document/replicas.hpp"

#include <joinery/detail/document.hpp>

namespace joinery::detail {

/// Calls `visit(run)` for the ids of the section's writes, characters and placements.
template <class Visit>
void for_each_held(const Section& section, Visit visit) {
  for (const Write& write : section.writes) visit(run_of(write.id));
  for (const Fragment& fragment : section.fragments) visit(run_of(fragment.id, fragment.length));
  for (const Placement& placement : section.placements) visit(run_of(placement.id));
}

/// Calls `visit(id)` with a reference to every id that the patch has or refers to, but for 0.
template <class Visit>
void for_each_id(Patch& patch, Visit visit) {
  const auto each = [&](auto&... ids) { ((ids == 0 ? void() : visit(ids)), ...); };
  for (Run& run : patch.retired) each(run.first, run.last);
  for (Section& section : patch.sections) {
    if (section.edge.kind == Step::Kind::item) each(section.edge.number);
    for (Write& write : section.writes) each(write.id);
    for (Fragment& fragment : section.fragments) each(fragment.id, fragment.anchor.id);
    for (Placement& placement : section.placements)
      each(placement.id, placement.anchor.id, placement.parent, placement.moved);
    for (Run& run : section.deleted) each(run.first, run.last);
  }
}

/// Gives a patch that has a state's ids its own table of replicas, puts each of its lists in order
/// of id, and joins the runs and fragments that touch.
void normalise(Patch& patch, const Replicas& replicas);

/// Throws `DecodeError` unless it could be a patch of that type.
void check_schema(const Patch& patch, const Schema& schema);

Fingerprints fingerprints_of(const Patch& patch, const Summary& peer);

/// The `Document` message of joinery.proto. Reading checks all that merging relies on.
void write_patch(const Patch& patch, Writer& message);
void read_patch(std::string_view message, Patch& patch);

}  // namespace joinery::detail
