#include "keyspace/types/hyperloglog.hpp"

namespace joinery::keyspace {

HyperLogLog::HyperLogLog(Key& key) : key_(key), text_(key.own().cell.base.value()) {
  if (key.sequence(Kind::bit).size() > 0 || !key.own().cell.slots.empty())
    text_ = patched_ = key.overlaid().under_sketches();
}

bool HyperLogLog::add_to(sketch::Registers& registers) const {
  key_.overlaid().for_each_sketch([&](std::string_view value) { sketch::unite(registers, value); });
  return !text_ || sketch::unite_with_text(registers, *text_);
}

bool HyperLogLog::keep_higher(std::vector<sketch::Raise>& raises) const {
  using sketch::Raise;
  std::ranges::sort(raises, std::greater());
  raises.erase(std::ranges::unique(raises, {}, &Raise::index).begin(), raises.end());
  std::ranges::reverse(raises);
  key_.overlaid().for_each_sketch([&](std::string_view value) {
    std::erase_if(raises, [&](Raise raise) {
      return raise.value <= sketch::register_in(value, raise.index);
    });
  });
  if (!text_ || raises.empty()) return true;

  if (raises.size() == 1) {
    const std::optional<std::uint8_t> value = sketch::register_in_text(*text_, raises[0].index);
    if (value >= raises[0].value) raises.clear();
    return value.has_value();
  }
  sketch::Registers registers{};
  const bool is_whole = sketch::unite_with_text(registers, *text_);
  std::erase_if(raises, [&](Raise raise) { return raise.value <= registers[raise.index]; });
  return is_whole;
}

void HyperLogLog::raise(std::span<const sketch::Raise> raises) {
  const Stamp now = key_.begin_write();
  const Place own_sketch{Kind::sketch, now.writer.name()};
  const Cell old = key_.cell(own_sketch);
  key_.put(own_sketch, sketch::value_of(raises), old.exists() ? old.base.stamp() : now);
}

}  // namespace joinery::keyspace
