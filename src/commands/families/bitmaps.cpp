#include "commands/bit_offsets.hpp"
#include "commands/table.hpp"
#include "commands/write_limit.hpp"

#include <bit>

namespace joinery::commands {
namespace {

bool bit_of(const Key& key, std::uint32_t offset) {
  return is_bit_set(key.part(offset / 8, 1).view(), offset % 8);
}

void get_bit(Call& call) {
  const std::uint32_t offset = bit_offset(call, 2);
  call.reply.integer(bit_of(call.key(1, Kind::string), offset));
}

void set_bit(Call& call) {
  const keyspace::BitPatch patch{
      bit_offset(call, 2), call.between(0, 1, 3, "ERR bit is not an integer or out of range") == 1};
  Key key = call.key(1, Kind::string);
  const bool old = bit_of(key, patch.offset);
  const bool changes = old != patch.is_set || patch.byte() >= key.text_size();
  key.set_bits({&patch, 1});
  if (changes) call.notify(kBitsSet, key);
  call.reply.integer(old);
}

bool counts_bits(const Call& call, std::size_t at) {
  require(at >= call.size() || call.is(at, "bit") || call.is(at, "byte"), kSyntaxError);
  return call.is(at, "bit");
}

// Some of a string's bits. The bytes are valid until the key is read again.
struct BitRange {
  BitRange(const Key& key, std::int64_t from, std::int64_t to, bool is_in_bits) {
    const auto size = static_cast<std::int64_t>(key.text_size()) * (is_in_bits ? 8 : 1);
    from = std::max<std::int64_t>(from < 0 ? from + size : from, 0);
    to = std::min(std::max<std::int64_t>(to < 0 ? to + size : to, 0), size - 1);
    if (from > to) return;
    const std::size_t unit = is_in_bits ? 1 : 8;
    skipped = static_cast<std::size_t>(from) * unit / 8 * 8;
    begin = (static_cast<std::size_t>(from) * unit) - skipped;
    end = (static_cast<std::size_t>(to + 1) * unit) - skipped;
    bytes = key.part(skipped / 8, (end + 7) / 8).view();
  }

  // Those before the first whole word, and after the last, are looked at one by one.
  [[nodiscard]] bool has_word_at(std::size_t offset) const {
    return offset % 64 == 0 && offset + 64 <= end;
  }

  [[nodiscard]] std::uint64_t word_at(std::size_t offset) const {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[offset / 8], sizeof(word));
    return word;
  }

  std::string_view bytes;
  std::size_t skipped = 0;  // The bits before `bytes`.
  std::size_t begin = 0;
  std::size_t end = 0;
};

void count_bits(Call& call) {
  const Key key = call.key(1, Kind::string);
  std::size_t count = 0;
  if (key.exists()) {
    require(call.size() == 2 || call.size() == 4 || call.size() == 5, kSyntaxError);
    const std::int64_t from = call.size() > 2 ? call.integer(2) : 0;
    const std::int64_t to = call.size() > 2 ? call.integer(3) : -1;
    const bool is_backwards = to < from && from < 0;
    const BitRange range =
        is_backwards ? BitRange(key, 1, 0, false) : BitRange(key, from, to, counts_bits(call, 4));
    for (std::size_t offset = range.begin; offset < range.end;) {
      const bool is_word = range.has_word_at(offset);
      count += is_word ? static_cast<std::size_t>(std::popcount(range.word_at(offset)))
                       : std::size_t{is_bit_set(range.bytes, offset)};
      offset += is_word ? 64 : 1;
    }
  }
  call.reply.integer(count);
}

void find_bit(Call& call) {
  const std::int64_t bit = call.integer(2);
  require(bit == 0 || bit == 1, "ERR The bit argument must be 1 or 0.");
  const Key key = call.key(1, Kind::string);
  if (!key.exists()) {
    call.reply.integer(-bit);
    return;
  }
  require(call.size() <= 6, kSyntaxError);
  const std::int64_t from = call.size() > 3 ? call.integer(3) : 0;
  const bool is_in_bits = counts_bits(call, 5);
  const bool has_end = call.size() > 4;
  const BitRange range(key, from, has_end ? call.integer(4) : -1, is_in_bits);

  std::size_t offset = range.begin;
  while (offset < range.end && is_bit_set(range.bytes, offset) != (bit == 1)) {
    const bool is_uniform =
        range.has_word_at(offset) && range.word_at(offset) == (bit == 1 ? 0 : UINT64_MAX);
    offset += is_uniform ? 64 : 1;
  }
  // With no end given, the string counts as followed by clear bits.
  const bool is_found = offset < range.end || (bit == 0 && !has_end && range.end > 0);
  call.reply.integer(is_found ? static_cast<std::int64_t>(range.skipped + offset) : -1);
}

void combine_bytes(std::string& result, std::string_view other, const auto& operation) {
  result.resize(std::max(result.size(), other.size()));
  const auto rest = std::ranges::transform(result, other, result.begin(), operation).out;
  std::transform(rest, result.end(), rest, [&](char byte) { return operation(byte, 0); });
}

void combine_bitmaps(Call& call) {
  const std::string operation = lower_case(call[1]);
  require(operation == "and" || operation == "or" || operation == "xor" || operation == "not",
          kSyntaxError);
  require(operation != "not" || call.size() == 4,
          "ERR BITOP NOT must be called with a single source key.");
  std::string result(call.key(3, Kind::string).text().view());
  if (operation == "not")
    std::ranges::transform(result, result.begin(),
                           [](char byte) { return static_cast<char>(~byte); });
  for (std::size_t at = 4; at < call.size(); ++at) {
    const Key source = call.key(at, Kind::string);
    const keyspace::Text text = source.text();
    if (operation == "and") combine_bytes(result, text.view(), std::bit_and());
    if (operation == "or") combine_bytes(result, text.view(), std::bit_or());
    if (operation == "xor") combine_bytes(result, text.view(), std::bit_xor());
  }
  require_writable(call, result.size());
  Key target = call.key(2);
  const bool existed = target.exists();
  result.empty() ? target.erase() : target.set(result);
  call.notify_stored({EventClass::string, "set"}, target, existed);
  call.reply.integer(result.size());
}

}  // namespace

Family bitmap_commands() {
  static constexpr Keys kTargetAndSources{{{{kOW | kUpdate, 2, 2}, {kRO | kAccess, 3, -1}}}};
  static constexpr auto kCommands = std::to_array<Command>({
      {"bitcount", -2, count_bits, kReads, one_key(kRO | kAccess)},
      {"bitop", -4, combine_bitmaps, kGrows, kTargetAndSources},
      {"bitpos", -3, find_bit, kReads, one_key(kRO | kAccess)},
      {"getbit", 3, get_bit, kReads | kFast, one_key(kRO | kAccess)},
      {"setbit", 4, set_bit, kGrows | kLevelTwo, one_key(kRW | kAccess | kUpdate)},
  });
  return {kCommands, Category::bitmap};
}

}  // namespace joinery::commands
