#include "storage/damage/manifest.hpp"

#include "keyspace/bytes.hpp"

#include <fstream>

namespace joinery::storage {
namespace {

// A record is tagged fields. Only these come before the one that is wanted.
constexpr std::uint64_t kComparatorTag = 1;
constexpr std::uint64_t kLogNumberTag = 2;
constexpr std::uint64_t kPreviousLogTag = 9;
constexpr std::uint64_t kNextFileTag = 3;

std::uint64_t next_file_in(std::string_view record) try {
  for (keyspace::ByteReader in(record);;) {
    const std::uint64_t tag = in.varint();
    if (tag == kNextFileTag) return in.varint();
    if (tag == kComparatorTag) {
      in.sized();
    } else if (tag == kLogNumberTag || tag == kPreviousLogTag) {
      in.varint();
    } else {
      return 0;
    }
  }
} catch (const DecodeError&) {
  return 0;
}

}  // namespace

std::optional<std::filesystem::path> current_manifest(const std::filesystem::path& store) {
  std::ifstream file(store / "CURRENT");
  std::string name;
  std::error_code error;
  const bool is_one_line = std::getline(file, name) && !file.eof() && file.peek() == EOF;
  if (is_one_line && name.starts_with("MANIFEST-") && is_regular_file(store / name, error))
    return store / name;
  return std::nullopt;
}

std::uint64_t next_file_number(const LogFile& manifest) {
  std::uint64_t number = 0;
  for (const LogFile::Record& record : manifest.records)
    number = std::max(number, next_file_in(record.bytes));
  return number;
}

}  // namespace joinery::storage
