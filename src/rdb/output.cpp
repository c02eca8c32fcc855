#include "rdb/output.hpp"

#include "rdb/packed_list.hpp"

#include <liblzf/lzf.h>

#include <charconv>
#include <utility>

namespace joinery::rdb {
namespace {

constexpr std::size_t kLongestUncompressed = 20;
constexpr std::size_t kLeastSaving = 4;

bool write_as_integer(Output& out, std::string_view text) {
  std::int32_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  if (text != std::to_string(number)) return false;
  const unsigned form = (std::in_range<std::int8_t>(number) ? 0U : 1U) +
                        (std::in_range<std::int16_t>(number) ? 0 : 1);
  out.little_endian(kInteger8 + form, 1);
  out.little_endian(static_cast<std::uint32_t>(number), std::size_t{1} << form);
  return true;
}

bool write_compressed(Output& out, std::string_view text) {
  std::string packed(text.size() - kLeastSaving, '\0');
  packed.resize(lzf_compress(text.data(), static_cast<unsigned>(text.size()), packed.data(),
                             static_cast<unsigned>(packed.size())));
  if (packed.empty()) return false;
  out.little_endian(kCompressed, 1);
  out.length(packed.size());
  out.length(text.size());
  out.bytes += packed;
  return true;
}

}  // namespace

void Output::little_endian(std::uint64_t number, std::size_t size) {
  for (std::size_t at = 0; at < size; ++at) bytes += static_cast<char>(number >> (8 * at));
}

void Output::big_endian(std::uint64_t number, std::size_t size) {
  while (size-- > 0) bytes += static_cast<char>(number >> (8 * size));
}

void Output::length(std::uint64_t number) {
  if (number < 64) {
    big_endian(number, 1);
  } else if (number < 16'384) {
    big_endian((kLength14 << 8U) | number, 2);
  } else {
    big_endian(number <= UINT32_MAX ? kLength32 : kLength64, 1);
    big_endian(number, number <= UINT32_MAX ? 4 : 8);
  }
}

void Output::string(std::string_view text) {
  if (text.size() > kLongestUncompressed ? write_compressed(*this, text)
                                         : write_as_integer(*this, text))
    return;
  length(text.size());
  bytes += text;
}

void Listpack::add(std::uint64_t number) {
  const std::size_t began = entries_.bytes.size();
  if (number >= 128) entries_.bytes += '\xF4';
  entries_.little_endian(number, number >= 128 ? 8 : 1);
  end_entry(began);
}

void Listpack::add(std::string_view text) {
  const std::size_t began = entries_.bytes.size();
  if (text.size() < 64) {
    entries_.big_endian(0x80 | text.size(), 1);
  } else if (text.size() < 4096) {
    entries_.big_endian(0xE000 | text.size(), 2);
  } else {
    entries_.little_endian(0xF0 | (text.size() << 8U), 5);
  }
  entries_.bytes += text;
  end_entry(began);
}

// Seven bits to a byte, most significant first. All but the first have their top bit set.
void Listpack::end_entry(std::size_t began) {
  const std::size_t size = entries_.bytes.size() - began;
  for (std::size_t left = trailer_size(size), top = 0; left-- > 0; top = 128)
    entries_.little_endian(top | ((size >> (7 * left)) % 128), 1);
  ++count_;
}

std::string Listpack::finish() const {
  Output whole;
  whole.little_endian(entries_.bytes.size() + 7, 4);
  whole.little_endian(std::min<std::size_t>(count_, UINT16_MAX), 2);
  return whole.bytes + entries_.bytes + '\xFF';
}

}  // namespace joinery::rdb
