#include "check/specs/seen.hpp"

#include <algorithm>

namespace joinery::checker {

Seen::Seen(const Setting& setting, std::span<const Write> writes, WriteSet members)
    : setting_(&setting), writes_(writes) {
  for (std::size_t index = 0; index < writes.size(); ++index) {
    if (writes[index].is_update()) updates_ |= only_write(index);
  }
  members_ = members & updates_;
}

std::vector<Value> Seen::arguments(std::size_t position) const {
  std::vector<Value> values;
  for (const Item update : *this) {
    const Value& value = update.arguments[position];
    const auto place = std::ranges::lower_bound(values, value);
    if (place == values.end() || *place != value) values.insert(place, value);
  }
  return values;
}

}  // namespace joinery::checker
