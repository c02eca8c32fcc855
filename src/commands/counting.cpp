#include "commands/counting.hpp"

#include "commands/numbers.hpp"

#include <cmath>

namespace joinery::commands {
namespace {

// What the place holds, as `read` reads it: 0 if it holds nothing.
template <class Number>
Number number_at(const Key& key, Place place, std::optional<Number> (*read)(std::string_view),
                 const char* otherwise) {
  std::optional<Number> number = 0;
  if (place.is_own()) {
    if (key.exists()) number = read(key.text().view());
  } else if (const keyspace::Cell cell = key.cell(place); cell.exists()) {
    number = read(cell.text().view());
  }
  if (!number) throw Error(otherwise);
  return *number;
}

}  // namespace

void increment(Call& call, Key& key, Place place, std::int64_t step) {
  std::int64_t value = number_at(
      key, place, to_integer, place.is_own() ? kNotAnInteger : "ERR hash value is not an integer");
  require(!__builtin_add_overflow(value, step, &value),
          "ERR increment or decrement would overflow");
  key.add(place, {.whole = step});
  call.notify(
      place.is_own() ? Event{EventClass::string, "incrby"} : Event{EventClass::hash, "hincrby"},
      key);
  call.reply.integer(value);
}

void increment_float(Call& call, Key& key, Place place, std::string_view step) {
  const long double old = number_at(key, place, to_float,
                                    place.is_own() ? kNotAFloat : "ERR hash value is not a float");
  const std::optional<long double> added = to_float(step);
  if (!added) throw Error(kNotAFloat);
  require(std::isfinite(old + *added), "ERR increment would produce NaN or Infinity");
  const std::string value = float_text(old + *added);
  call.reply.bulk(value);
  key.count_to(place, value);
  call.notify(place.is_own() ? Event{EventClass::string, "incrbyfloat"}
                             : Event{EventClass::hash, "hincrbyfloat"},
              key);
}

}  // namespace joinery::commands
