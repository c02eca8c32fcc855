#include "check/wall_clock.hpp"

#include "check/message.hpp"

#include <fmt/format.h>

namespace joinery::checker {

Event clock_event(const Setting& setting, std::uint16_t replica, std::int64_t offset) {
  return {.kind = Event::Kind::clock,
          .replica = replica,
          .operand = setting.number_drawn(
              {.name = std::string(kClock), .arguments = {Value::integer(offset)}})};
}

Milliseconds offset_of(const Setting& setting, const Event& event) {
  return Milliseconds(static_cast<std::int64_t>(
      setting.update(event.operand).arguments[0].as_number().value_or(0)));
}

std::string offset_in_words(Milliseconds offset) {
  using Unit = std::pair<std::uint64_t, std::string_view>;
  const auto size = static_cast<std::uint64_t>(std::chrono::abs(offset).count());
  const char sign = offset.count() < 0 ? '-' : '+';
  for (const auto& [length, name] : {Unit{86'400'000, "day"}, Unit{3'600'000, "hour"},
                                     Unit{60'000, "minute"}, Unit{1000, "second"}}) {
    if (size >= length && size % length == 0) return sign + counted(size / length, name);
  }
  return fmt::format("{}{} ms", sign, size);
}

}  // namespace joinery::checker
