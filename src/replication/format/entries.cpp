#include "replication/format/entries.hpp"

namespace joinery::replication {
namespace {

constexpr std::uint64_t kVersion = 1;

template <class T>
T read_versioned(std::string_view bytes) {
  keyspace::ByteReader in(bytes);
  if (in.varint() != kVersion) keyspace::ByteReader::refuse("a record has an unknown version");
  return wire::take_whole<T>(in);
}

}  // namespace

std::string entry_bytes(const Entry& entry) { return wire::bytes_of(kVersion, entry); }
Entry read_entry(std::string_view bytes) { return read_versioned<Entry>(bytes); }

std::string header_bytes(const CheckpointHeader& header) {
  return wire::bytes_of(kVersion, header);
}
CheckpointHeader read_header(std::string_view bytes) {
  return read_versioned<CheckpointHeader>(bytes);
}

}  // namespace joinery::replication
