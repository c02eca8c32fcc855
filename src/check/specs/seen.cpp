#include "check/specs/seen.hpp"

#include <algorithm>

namespace joinery::checker {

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
