#include "simulator/typed_keys.hpp"

#include "keyspace/digest.hpp"
#include "keyspace/types/hyperloglog.hpp"
#include "keyspace/types/list.hpp"
#include "keyspace/types/stream.hpp"
#include "simulator/violation.hpp"

#include <fmt/ranges.h>

namespace joinery::simulator {
namespace {

using keyspace::Key;
using keyspace::Kind;
using keyspace::List;
using keyspace::Random;
using keyspace::Side;
using keyspace::Stream;
using Verb = Write::Verb;

// To the model, a list's positions are only names that sort.

struct Listed {
  std::vector<std::string> positions;
  std::vector<std::string> elements;
};

Listed listed(Key& key) {
  Listed all;
  List(key).visit_from(Side::left, [&](std::string_view position, std::string_view element) {
    all.positions.emplace_back(position);
    all.elements.emplace_back(element);
    return true;
  });
  return all;
}

std::vector<Write> write_list(Key& key, Random& random) {
  auto [positions, expected] = listed(key);
  Write write{.verb = Verb::put, .number = static_cast<std::int64_t>(random() % 1000)};
  const std::string element = std::to_string(write.number);
  const std::size_t index = random() % (expected.size() + 1);
  const auto at = expected.begin() + static_cast<std::ptrdiff_t>(index);
  if (index == expected.size() || random() % 3 == 0) {
    List(key).insert(index, element);
    expected.insert(at, element);
    write.element = listed(key).positions.at(index);
  } else {
    write.element = positions[index];
    write.born = keyspace::list_cells::stamp_of(write.element);
    if (random() % 2 == 0) {
      List(key).set(index, element);
      *at = element;
    } else {
      List(key).remove(write.element);
      expected.erase(at);
      write.verb = Verb::remove;
    }
  }
  if (listed(key).elements != expected)
    throw Violation("a list reads {}, not {}", listed(key).elements, expected);
  return {write};
}

std::string list_by_key(Key& key) { return fmt::to_string(listed(key).elements); }

std::string list_by_model(const Reading& reading) {
  std::vector<std::string> elements;
  for (const auto& element : reading) elements.push_back(std::to_string(element.second));
  return fmt::to_string(elements);
}

std::vector<Write> write_bit(Key& key, Random& random) {
  Write write{.verb = Verb::put, .number = static_cast<std::int64_t>(random() % 2)};
  if (random() % 6 == 0) {
    key.set(std::to_string(write.number));
    return {write};
  }
  const keyspace::BitPatch patch{static_cast<std::uint32_t>(random() % 4 * 5), write.number == 1};
  key.set_bits({&patch, 1});
  write.element = std::to_string(patch.offset);
  return {write};
}

std::string bits_by_key(Key& key) { return std::string(key.text().view()); }

std::string bits_by_model(const Reading& reading) {
  std::string bytes;
  for (const auto& [name, number] : reading) {
    if (name.empty()) {
      bytes = std::to_string(number);
      continue;
    }
    const std::size_t bit = std::stoul(name);
    bytes.resize(std::max(bytes.size(), (bit / 8) + 1));
    const int mask = 0x80 >> (bit % 8);
    bytes[bit / 8] =
        static_cast<char>(number == 1 ? bytes[bit / 8] | mask : bytes[bit / 8] & ~mask);
  }
  return bytes;
}

// To the model, a splice writes the whole value, for which a checksum stands.

std::int64_t number_for(std::string_view text) {
  return static_cast<std::int64_t>(keyspace::checksum(text) >> 1U);
}

std::vector<Write> write_splice(Key& key, Random& random) {
  std::string expected(key.text().view());
  const std::size_t offset = random() % 8 == 0 ? 300 : 30 + (random() % 20);
  const std::string bytes = std::to_string(random() % 1000);
  key.splice(offset, bytes);
  expected.resize(std::max(expected.size(), offset + bytes.size()));
  if (key.text().view() != expected.replace(offset, bytes.size(), bytes))
    throw Violation("a splice does not show");
  return {{.verb = Verb::put, .element = "text", .number = number_for(expected)}};
}

std::string text_by_key(Key& key) {
  return key.exists() ? std::to_string(number_for(key.text().view())) : "";
}
std::string number_by_model(const Reading& reading) {
  return reading.empty() ? "" : std::to_string(reading.begin()->second);
}

constexpr unsigned kRegistersUsed = 12;

std::vector<Write> write_register(Key& key, Random& random) {
  const keyspace::sketch::Raise raise{static_cast<std::uint16_t>(random() % kRegistersUsed), 1};
  keyspace::HyperLogLog(key).raise({&raise, 1});
  return {{.verb = Verb::add,
           .element = "registers",
           .number = std::int64_t{1} << raise.index,
           .is_union = true}};
}

std::string registers_by_key(Key& key) {
  keyspace::sketch::Registers registers{};
  if (!key.exists() || !keyspace::HyperLogLog(key).add_to(registers)) return "";
  std::int64_t bits = 0;
  for (unsigned index = 0; index < kRegistersUsed; ++index)
    bits |= std::int64_t{registers.at(index)} << index;
  return std::to_string(bits);
}

// The cells that a removal leaves make the stream exist, even with no entry.
constexpr std::string_view kStreamExists = "exists";

std::string entry_label(keyspace::StreamId id) {
  return fmt::format("{:020}-{:020}", id.milliseconds, id.sequence);
}

std::vector<Write> write_entry(Key& key, Random& random) {
  Stream stream(key);
  const auto first = stream.outermost(random() % 2 == 0 ? keyspace::Direction::forward
                                                        : keyspace::Direction::backward);
  if (first && random() % 3 == 0) {
    stream.remove(first->id);
    return {{.verb = Verb::put, .element = std::string(kStreamExists)},
            {.verb = Verb::remove, .element = entry_label(first->id)}};
  }
  const auto number = static_cast<std::int64_t>(random() % 1000);
  const keyspace::StreamId id = stream.next_id(random() % 3, /*may_be_later=*/true).value();
  const std::string value = std::to_string(number);
  stream.add(id, std::array<std::string_view, 2>{"n", value});
  return {{.verb = Verb::put, .element = entry_label(id), .number = number}};
}

std::string stream_by_key(Key& key) {
  std::string shown = key.exists() ? "entries" : "";
  Stream(key).visit_from({}, keyspace::Direction::forward, [&](const Stream::Entry& entry) {
    shown += fmt::format(" {} {}", entry_label(entry.id), entry.fields.values.substr(1));
    return true;
  });
  return shown;
}

std::string stream_by_model(const Reading& reading) {
  std::string shown = reading.empty() ? "" : "entries";
  for (const auto& [label, number] : reading) {
    if (label != kStreamExists) shown += fmt::format(" {} {}", label, number);
  }
  return shown;
}

}  // namespace

std::span<const TypedKey> typed_keys() {
  static constexpr auto kAll = std::to_array<TypedKey>({
      {"list", Kind::list, true, write_list, list_by_key, list_by_model},
      {"bitmap", Kind::string, true, write_bit, bits_by_key, bits_by_model},
      {"long string", Kind::string, true, write_splice, text_by_key, number_by_model},
      {"HyperLogLog", Kind::string, true, write_register, registers_by_key, number_by_model},
      {"stream", Kind::stream, false, write_entry, stream_by_key, stream_by_model},
  });
  return kAll;
}

}  // namespace joinery::simulator
