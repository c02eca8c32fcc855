#include "keyspace/types/sketch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <ranges>
#include <vector>

namespace joinery::keyspace::sketch {
namespace {

constexpr unsigned kIndexBits = 14;
constexpr unsigned kRankBits = 64 - kIndexBits;

// Dense: six bits for each register, least significant first.
constexpr std::size_t kDenseBytes = kRegisters * 6 / 8;

// A cell's value is dense, or else has three bytes for each register that is not 0.
constexpr std::size_t kRaiseBytes = 3;
constexpr std::size_t kMostRaises = 1024;

// A string begins with "HYLL", its encoding, three unused bytes and a cached count.
constexpr std::string_view kMagic = "HYLL";
constexpr std::size_t kHeaderBytes = 16;
constexpr char kDenseText = 0;
constexpr char kSparseText = 1;
constexpr std::size_t kMostSparseBytes = 3000;

// The sparse encoding has runs. 00xxxxxx is up to 64 zeros, 01xxxxxx and another byte up to 16,384,
// and 1vvvvvxx up to four registers of a value up to 32.
constexpr unsigned kLongZeros = 0x40;
constexpr unsigned kValues = 0x80;
constexpr unsigned kMostSparseValue = 32;

unsigned byte_at(std::string_view bytes, std::size_t at) {
  return static_cast<std::uint8_t>(bytes[at]);
}

// MurmurHash64A, with Redis's seed.
std::uint64_t murmur_hash(std::string_view bytes) {
  constexpr std::uint64_t kFactor = 0xc6a4a7935bd1e995;
  const auto stirred = [](std::uint64_t bits) { return bits ^ (bits >> 47U); };
  std::uint64_t hash = 0xadc83b19 ^ (bytes.size() * kFactor);
  while (!bytes.empty()) {
    std::uint64_t word = 0;
    const std::size_t size = bytes.copy(reinterpret_cast<char*>(&word), sizeof(word));
    hash = (hash ^ (size == sizeof(word) ? stirred(word * kFactor) * kFactor : word)) * kFactor;
    bytes.remove_prefix(size);
  }
  return stirred(stirred(hash) * kFactor);
}

// Four registers share three bytes.
unsigned four_at(std::string_view dense, std::size_t index) {
  const std::size_t at = index / 4 * 3;
  return byte_at(dense, at) | (byte_at(dense, at + 1) << 8U) | (byte_at(dense, at + 2) << 16U);
}

std::uint8_t dense_register(std::string_view dense, std::size_t index) {
  return (four_at(dense, index) >> (index % 4 * 6)) & 63U;
}

void raise_dense(std::string& dense, Raise raise) {
  const unsigned shift = raise.index % 4U * 6;
  if (raise.value <= dense_register(dense, raise.index)) return;
  const unsigned four =
      (four_at(dense, raise.index) & ~(63U << shift)) | (unsigned{raise.value} << shift);
  std::memcpy(&dense[raise.index / std::size_t{4} * 3], &four, 3);
}

void unite_with_dense(Registers& registers, std::string_view dense) {
  for (std::size_t index = 0; index < kRegisters;) {
    for (unsigned four = four_at(dense, index), left = 4; left > 0; --left, ++index, four >>= 6U)
      registers[index] = std::max<std::uint8_t>(registers[index], four & 63U);
  }
}

std::string dense_of(const Registers& registers) {
  std::string dense(kDenseBytes, 0);
  for (std::uint16_t index = 0; index < kRegisters; ++index)
    raise_dense(dense, {index, registers[index]});
  return dense;
}

// Calls `visit` with each run's first register, length and value. Returns false unless they cover
// just the registers.
bool for_each_run(std::string_view sparse, const auto& visit) {
  std::size_t index = 0;
  for (std::size_t at = 0; at < sparse.size();) {
    const unsigned code = byte_at(sparse, at++);
    std::size_t length = (code & (code >= kValues ? 3U : 63U)) + 1;
    if (code >= kLongZeros && code < kValues) {
      if (at == sparse.size()) return false;
      length = ((length - 1) << 8U) + byte_at(sparse, at++) + 1;
    }
    if (index + length > kRegisters) return false;
    visit(index, length, static_cast<std::uint8_t>(code >= kValues ? ((code >> 2U) & 31U) + 1 : 0));
    index += length;
  }
  return index == kRegisters;
}

std::optional<std::string> sparse_of(const Registers& registers) {
  std::string sparse;
  for (std::size_t index = 0; index < kRegisters;) {
    const unsigned value = registers[index];
    if (value > kMostSparseValue || sparse.size() + kHeaderBytes > kMostSparseBytes)
      return std::nullopt;
    std::size_t more = 0;
    for (++index; index < kRegisters && registers[index] == value && (value == 0 || more < 3);
         ++index)
      ++more;
    if (value == 0 && more >= kLongZeros) sparse += static_cast<char>(kLongZeros | (more >> 8U));
    sparse += static_cast<char>(value == 0 ? more : kValues | ((value - 1) << 2U) | more);
  }
  return sparse;
}

auto raises_in(std::string_view value) {
  return std::views::iota(std::size_t{0}, value.size() / kRaiseBytes) |
         std::views::transform([value](std::size_t number) {
           const std::size_t at = number * kRaiseBytes;
           return Raise{
               static_cast<std::uint16_t>((byte_at(value, at) << 8U) | byte_at(value, at + 1)),
               static_cast<std::uint8_t>(value[at + 2])};
         });
}

// The two series of Otmar Ertl's estimator, which correct for the registers that are still 0 and
// for those that are full. Each is summed until it stops changing.
double sigma(double x) {
  if (x == 1) return INFINITY;
  double sum = x;
  for (double before = -1, weight = 1; sum != before; weight *= 2) {
    before = sum;
    x *= x;
    sum += x * weight;
  }
  return sum;
}

double tau(double x) {
  if (x == 0 || x == 1) return 0;
  double sum = 1 - x;
  for (double before = -1, weight = 0.5; sum != before; weight /= 2) {
    before = sum;
    x = std::sqrt(x);
    sum -= (1 - x) * (1 - x) * weight;
  }
  return sum / 3;
}

}  // namespace

Raise raise_for(std::string_view element) {
  const std::uint64_t hash = murmur_hash(element);
  const int zeros = std::countr_zero((hash >> kIndexBits) | (std::uint64_t{1} << kRankBits));
  return {static_cast<std::uint16_t>(hash % kRegisters), static_cast<std::uint8_t>(zeros + 1)};
}

std::uint64_t estimate(const Registers& registers) {
  std::array<double, 64> counts{};
  std::array<std::array<std::uint16_t, 64>, 4>
      tallies{};  // One would make each count wait for the last.
  for (std::size_t index = 0; index < kRegisters; ++index) ++tallies[index % 4][registers[index]];
  for (const auto& tally : tallies)
    std::ranges::transform(counts, tally, counts.begin(), std::plus());

  constexpr auto kAll = static_cast<double>(kRegisters);
  double sum = kAll * tau((kAll - counts[kRankBits + 1]) / kAll);
  for (unsigned value = kRankBits; value > 0; --value) sum = (sum + counts[value]) / 2;
  sum += kAll * sigma(counts[0] / kAll);
  const double count = kAll * kAll / (2 * std::numbers::ln2) / sum;
  return count < 0x1p63 ? static_cast<std::uint64_t>(std::llround(count)) : INT64_MAX;
}

bool is_hyperloglog(std::string_view text) {
  if (text.size() < kHeaderBytes || !text.starts_with(kMagic)) return false;
  const char encoding = text[kMagic.size()];
  return encoding == kSparseText ||
         (encoding == kDenseText && text.size() == kHeaderBytes + kDenseBytes);
}

bool unite_with_text(Registers& registers, std::string_view text) {
  if (text[kMagic.size()] == kDenseText) {
    unite_with_dense(registers, text.substr(kHeaderBytes));
    return true;
  }
  return for_each_run(
      text.substr(kHeaderBytes), [&](std::size_t first, std::size_t length, std::uint8_t value) {
        for (std::size_t index = first; value != 0 && index < first + length; ++index)
          registers[index] = std::max(registers[index], value);
      });
}

std::optional<std::uint8_t> register_in_text(std::string_view text, std::uint16_t index) {
  if (text[kMagic.size()] == kDenseText) return dense_register(text.substr(kHeaderBytes), index);
  std::uint8_t found = 0;
  const bool is_whole = for_each_run(text.substr(kHeaderBytes),
                                     [&](std::size_t first, std::size_t, std::uint8_t value) {
                                       if (first <= index) found = value;
                                     });
  return is_whole ? std::optional(found) : std::nullopt;
}

std::string text_of(const Registers& registers) {
  const std::optional<std::string> sparse = sparse_of(registers);
  std::string text(kMagic);
  text += sparse ? kSparseText : kDenseText;
  text.resize(kHeaderBytes);
  text.back() = '\x80';  // The cached count is stale.
  return text + (sparse ? *sparse : dense_of(registers));
}

bool is_value(std::string_view value) {
  if (value.size() == kDenseBytes) return true;
  const auto raises = raises_in(value);
  return value.size() % kRaiseBytes == 0 && raises.size() <= kMostRaises &&
         std::ranges::adjacent_find(raises, std::greater_equal(), &Raise::index) == raises.end() &&
         std::ranges::all_of(
             raises, [](Raise raise) { return raise.index < kRegisters && raise.value < 64; });
}

std::string value_of(std::span<const Raise> raises) {
  std::string value(raises.size() > kMostRaises ? kDenseBytes : 0, 0);
  for (const Raise raise : raises) {
    if (raises.size() > kMostRaises) {
      raise_dense(value, raise);
    } else {
      value += {static_cast<char>(raise.index >> 8U), static_cast<char>(raise.index),
                static_cast<char>(raise.value)};
    }
  }
  return value;
}

std::uint8_t register_in(std::string_view value, std::uint16_t index) {
  if (value.size() == kDenseBytes) return dense_register(value, index);
  const auto raises = raises_in(value);
  const auto found = std::ranges::lower_bound(raises, index, {}, &Raise::index);
  return found != raises.end() && (*found).index == index ? (*found).value : 0;
}

void unite(Registers& registers, std::string_view value) {
  if (value.size() == kDenseBytes) {
    unite_with_dense(registers, value);
    return;
  }
  for (const Raise raise : raises_in(value))
    registers[raise.index] = std::max(registers[raise.index], raise.value);
}

std::string united(std::string_view value, std::string_view other) {
  if (value.size() < other.size()) std::swap(value, other);
  if (other.size() == kDenseBytes) {
    Registers registers{};
    unite(registers, value);
    unite(registers, other);
    return dense_of(registers);
  }
  if (value.size() == kDenseBytes) {
    std::string dense(value);
    for (const Raise raise : raises_in(other)) raise_dense(dense, raise);
    return dense;
  }
  std::vector<Raise> all;
  std::ranges::merge(raises_in(value), raises_in(other), std::back_inserter(all));
  // Of two for one register the greater is later, and stays.
  const auto same_register = [](Raise a, Raise b) { return a.index == b.index; };
  all.erase(all.begin(),
            std::ranges::unique(all | std::views::reverse, same_register).begin().base());
  return value_of(all);
}

}  // namespace joinery::keyspace::sketch
