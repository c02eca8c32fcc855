// What the keyspace does for shards.

#include "keyspace/keyspace.hpp"

namespace joinery::keyspace {
namespace {

constexpr Milliseconds kSlotIndexPatience = 60'000;

}  // namespace

bool Keyspace::prepare_slots() {
  std::unique_ptr<SlotIndex>& index = contents_.databases[0]->slot_index;
  if (!index) index = std::make_unique<SlotIndex>();
  index->wanted_at = now();
  return index->is_complete();
}

SlotIndex& Keyspace::complete_slot_index() {
  while (!prepare_slots()) work_on_slot_index();
  return *contents_.databases[0]->slot_index;
}

std::optional<SlotIndex::Position> Keyspace::visit_slots(const HashSlots& slots,
                                                         SlotIndex::Position from,
                                                         SlotIndex::Visitor visit) {
  release_all();
  return complete_slot_index().visit(contents_.databases[0]->keys.live(), slots, from, visit);
}

bool Keyspace::work_on_slot_index() {
  Database& database = *contents_.databases[0];
  std::unique_ptr<SlotIndex>& index = database.slot_index;
  if (index && index->is_complete() && now() - index->wanted_at > kSlotIndexPatience) index.reset();
  if (!index) return false;
  const bool was_complete = index->is_complete();
  const bool has_worked = index->work(database.keys.live(), 4 * contents_.slice);
  if (!was_complete) index->wanted_at = now();
  if (index->is_complete() != was_complete) ++contents_.releases;
  return has_worked;
}

}  // namespace joinery::keyspace
