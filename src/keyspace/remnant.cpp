#include "keyspace/remnant.hpp"

namespace joinery::keyspace {

void Remnant::extend(const Collection* source, std::size_t count, Context& context) {
  for (; source != nullptr && !is_complete_; source = source->next.get()) {
    if (source->kind() < kind_) continue;
    if (source->kind() != kind_) cursor_ = {};
    kind_ = source->kind();
    const auto copy = [&](std::string_view name, const Cell& cell) {
      merge({kind_, name}, cell, context);
    };
    if (source->scan_cells(cursor_, count, context.writers, copy)) return;
  }
  is_complete_ = true;
}

void Remnant::merge(Place place, Cell cell, Context& context) {
  cell.drop_through(floor_);
  if (!cell.is_blank()) add_kind(collections_, place.kind).merge(place.element, cell, context);
}

}  // namespace joinery::keyspace
