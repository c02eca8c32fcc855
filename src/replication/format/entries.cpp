#include "replication/format/entries.hpp"

namespace joinery::replication {
namespace {

template <class T>
T read_after_level(std::string_view bytes) {
  keyspace::ByteReader in(bytes);
  wire::take_level(in);
  return wire::take_whole<T>(in);
}

}  // namespace

Level level_of(std::string_view record) {
  keyspace::ByteReader in(record);
  return wire::take_level(in);
}

std::string entry_bytes(Level level, const Entry& entry) { return wire::bytes_of(level, entry); }
Entry read_entry(std::string_view bytes) { return read_after_level<Entry>(bytes); }

std::string header_bytes(Level level, const CheckpointHeader& header) {
  return wire::bytes_of(level, header);
}
CheckpointHeader read_header(std::string_view bytes) {
  return read_after_level<CheckpointHeader>(bytes);
}

}  // namespace joinery::replication
