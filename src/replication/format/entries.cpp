#include "replication/format/entries.hpp"

namespace joinery::replication {
namespace {

template <class T>
T read_after_level(std::string_view bytes) {
  keyspace::ByteReader in(bytes);
  wire::take_level(in);
  return wire::take_whole<T>(in);
}

constexpr std::uint64_t kHomesTag = 1;

std::string with_homes(Level level, const auto& body, const auto& homes) {
  if (homes.empty()) return wire::bytes_of(level, body);
  invariant(level > Level::one, "homes need level 2");
  return wire::bytes_of(number_of(level), kHomesTag, wire::bytes_of(homes), wire::kEndOfFields,
                        body);
}

template <class T>
T homes_of(std::string_view record) {
  keyspace::ByteReader in(wire::field_of(record, kHomesTag));
  return in.done() ? T() : wire::take_whole<T>(in);
}

}  // namespace

Level level_of(std::string_view record) {
  keyspace::ByteReader in(record);
  return wire::take_level(in);
}

std::string entry_bytes(Level level, const Entry& entry) { return wire::bytes_of(level, entry); }
Entry read_entry(std::string_view bytes) { return read_after_level<Entry>(bytes); }

std::string entry_bytes(Level level, const Batch& batch, const HomeNote& homes) {
  return with_homes(level, Entry(batch), homes);
}
std::string entry_bytes(Level level, const SnapshotEnd& end, const HomeState& homes) {
  return with_homes(level, Entry(end), homes);
}

HomeNote home_note_of(std::string_view batch) { return homes_of<HomeNote>(batch); }
HomeState home_state_of(std::string_view record) { return homes_of<HomeState>(record); }

std::string header_bytes(Level level, const CheckpointHeader& header, const HomeState& homes) {
  return with_homes(level, header, homes);
}
CheckpointHeader read_header(std::string_view bytes) {
  return read_after_level<CheckpointHeader>(bytes);
}

}  // namespace joinery::replication
