#include "storage/damage/table_file.hpp"

#include "keyspace/bytes.hpp"
#include "keyspace/digest.hpp"
#include "storage/keys.hpp"

#include <boost/endian/conversion.hpp>

#include <optional>

namespace joinery::storage {
namespace {

// In the table format that `Store` asks for, a block is:
// - writes: how much of the last key each shares, two lengths, the rest of its key, and its value;
// - for each 16 writes, the offset of the first, which shares nothing; and the count of those;
// - a zero, for no compression, and the low half of XXH3-64 of all before that zero.
// A key ends in 8 bytes that hold the sequence number and, in the lowest, the kind of write.
constexpr std::size_t kRestartInterval = 16;
constexpr std::size_t kKeySuffix = 8;
constexpr std::uint8_t kDeletion = 0;
constexpr std::uint8_t kValue = 1;

bool is_key_size(std::uint64_t size) {
  return size == kEntryKeySize + kKeySuffix || size == kChunkKeySize + kKeySuffix;
}

const unsigned char* raw(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

// Adds the writes of the block that `bytes` begin with, and returns its size; or 0 if it is none.
std::size_t take_block(std::string_view bytes, std::vector<StoredWrite>& writes) try {
  keyspace::ByteReader in(bytes);
  std::vector<StoredWrite> found;
  std::string key;
  std::size_t count = 0;
  // The first offset is 0, and no write begins with two zeros.
  for (; count == 0 || boost::endian::load_little_u32(raw(keyspace::ByteReader(in).take(4))) != 0;
       ++count) {
    const std::uint64_t shared = in.varint();
    const std::uint64_t own = in.varint();
    const std::uint64_t value_size = in.varint();
    if (shared > key.size() || !is_key_size(shared + own)) return 0;
    key.resize(shared);
    key += in.take(own);
    const std::string_view value = in.take(value_size);
    const std::size_t size = key.size() - kKeySuffix;
    const std::uint64_t suffix =
        boost::endian::load_little_u64(raw(std::string_view(key).substr(size)));
    const auto kind = static_cast<std::uint8_t>(suffix);
    if (kind == kDeletion || kind == kValue)
      found.push_back({key.substr(0, size), suffix >> 8U, kind == kDeletion, value});
  }
  in.take(4 * (((count + kRestartInterval - 1) / kRestartInterval) + 1));
  const std::string_view covered(bytes.begin(), in.position());
  const std::string_view trailer = in.take(5);
  if (boost::endian::load_little_u32(raw(trailer.substr(1))) !=
      static_cast<std::uint32_t>(keyspace::checksum(covered))) {
    return 0;
  }
  writes.insert(writes.end(), found.begin(), found.end());
  return covered.size() + trailer.size();
} catch (const DecodeError&) {
  return 0;
}

}  // namespace

std::vector<StoredWrite> whole_writes_in_table(std::string_view bytes) {
  std::vector<StoredWrite> writes;
  while (bytes.size() > 1) {
    const bool may_begin = bytes[0] == 0 && is_key_size(static_cast<std::uint8_t>(bytes[1]));
    bytes.remove_prefix(std::max<std::size_t>(may_begin ? take_block(bytes, writes) : 0, 1));
  }
  return writes;
}

}  // namespace joinery::storage
