#include "commands/bit_offsets.hpp"
#include "commands/table.hpp"

namespace joinery::commands {
namespace {

using keyspace::Int128;

enum class Overflow : std::uint8_t { wrap, saturate, fail };

// An integer that lies somewhere in a string, most significant bit first.
struct BitField {
  BitField(const Call& call, std::size_t at) : is_signed(call[at].starts_with('i')) {
    const std::int64_t bits = call[at].empty() ? 0 : to_integer(call[at].substr(1)).value_or(0);
    require((is_signed || call[at].starts_with('u')) && bits >= 1 && bits <= (is_signed ? 64 : 63),
            "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported "
            "but i64 is.");
    width = static_cast<unsigned>(bits);
    offset = bit_offset(call, at + 1, width);
  }

  [[nodiscard]] std::uint32_t last_bit() const { return offset + width - 1; }
  [[nodiscard]] Int128 values() const { return Int128{1} << width; }
  [[nodiscard]] Int128 least() const { return is_signed ? -values() / 2 : 0; }
  [[nodiscard]] Int128 most() const { return least() + values() - 1; }
  [[nodiscard]] Int128 wrapped(Int128 value) const {
    return ((value - least()) & (values() - 1)) + least();
  }

  [[nodiscard]] std::optional<Int128> fitted(Int128 value, Overflow overflow) const {
    if (overflow == Overflow::saturate) return std::clamp(value, least(), most());
    if (overflow == Overflow::fail && value != wrapped(value)) return std::nullopt;
    return wrapped(value);
  }

  [[nodiscard]] Int128 read(const Key& key) const {
    const keyspace::Text text = key.part(offset / 8, 9);
    Int128 bits = 0;
    for (unsigned at = 0; at < width; ++at)
      bits = (2 * bits) + (is_bit_set(text.view(), (offset % 8) + at) ? 1 : 0);
    return wrapped(bits);
  }

  void write(Key& key, Int128 value) const {
    std::vector<keyspace::BitPatch> bits;
    for (unsigned at = 0; at < width; ++at)
      bits.push_back({offset + at, ((value >> (width - 1 - at)) & 1) != 0});
    key.set_bits(bits);
  }

  bool is_signed;
  unsigned width = 0;
  std::uint32_t offset = 0;
};

struct FieldStep {
  enum class Verb : std::uint8_t { get, set, add };

  // Replies, and returns whether it has changed the field.
  bool run(Reply& reply, Key& key) const {
    const Int128 old = field.read(key);
    if (verb == Verb::get) {
      reply.integer(static_cast<std::int64_t>(old));
      return false;
    }
    // An unsigned field takes a negative value for a very large one.
    const Int128 given =
        field.is_signed ? Int128{number} : Int128{static_cast<std::uint64_t>(number)};
    const std::optional<Int128> value =
        field.fitted(verb == Verb::add ? old + number : given, overflow);
    value ? reply.integer(static_cast<std::int64_t>(verb == Verb::add ? *value : old))
          : reply.null();
    if (value) field.write(key, *value);
    return value.value_or(old) != old;
  }

  Verb verb;
  BitField field;
  Overflow overflow;
  std::int64_t number;
};

Overflow overflow_named(const Call& call, std::size_t at) {
  if (call.is(at, "wrap")) return Overflow::wrap;
  if (call.is(at, "sat")) return Overflow::saturate;
  require(call.is(at, "fail"), "ERR Invalid OVERFLOW type specified");
  return Overflow::fail;
}

std::vector<FieldStep> field_steps(const Call& call) {
  std::vector<FieldStep> steps;
  Overflow overflow = Overflow::wrap;
  for (std::size_t at = 2; at < call.size();) {
    if (call.is_option(at, "overflow")) {
      overflow = overflow_named(call, at + 1);
      at += 2;
    } else if (call.is(at, "get") && at + 2 < call.size()) {
      steps.push_back({FieldStep::Verb::get, BitField(call, at + 1), overflow, 0});
      at += 3;
    } else {
      require((call.is(at, "set") || call.is(at, "incrby")) && at + 3 < call.size(), kSyntaxError);
      steps.push_back({call.is(at, "set") ? FieldStep::Verb::set : FieldStep::Verb::add,
                       BitField(call, at + 1), overflow, call.integer(at + 3)});
      at += 4;
    }
  }
  return steps;
}

template <bool MayWrite>
void run_field_steps(Call& call) {
  const std::vector<FieldStep> steps = field_steps(call);
  std::optional<std::uint32_t> last_written;
  for (const FieldStep& step : steps) {
    if (step.verb != FieldStep::Verb::get)
      last_written = std::max(last_written.value_or(0), step.field.last_bit());
  }
  require(MayWrite || !last_written, "ERR BITFIELD_RO only supports the GET subcommand");
  Key key = call.key(1, Kind::string);
  if (last_written) call.require_level_two();

  bool has_changed = last_written && *last_written / 8 >= key.text_size();
  if (has_changed)
    key.set_bits(std::array{keyspace::BitPatch{*last_written}});  // Even if the step then fails.
  call.reply.array(steps.size());
  for (const FieldStep& step : steps) has_changed |= step.run(call.reply, key);
  if (has_changed) call.notify(kBitsSet, key);
}

unsigned use_in_bitfield(Words words) {
  for (std::size_t at = 2; at < words.size();) {
    const std::string verb = lower_case(words[at]);
    at += verb == "get" ? 3U : 2U;
    if ((verb != "get" && verb != "overflow") || at > words.size()) return kRW | kAccess | kUpdate;
  }
  return kRO | kAccess;
}

}  // namespace

Family bitfield_commands() {
  static constexpr Keys kFieldKey{
      {{{.use = kRW | kAccess | kUpdate, .first = 1, .last = 1, .use_in = use_in_bitfield}}}};
  static constexpr auto kCommands = std::to_array<Command>({
      {"bitfield", -2, run_field_steps<true>, kGrows, kFieldKey},
      {"bitfield_ro", -2, run_field_steps<false>, kReads | kFast, one_key(kRO | kAccess)},
  });
  return {kCommands, Category::bitmap};
}

}  // namespace joinery::commands
