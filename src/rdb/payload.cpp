#include "rdb/payload.hpp"

#include "keyspace/types/group.hpp"
#include "keyspace/types/list.hpp"
#include "rdb/input.hpp"
#include "rdb/output.hpp"

#include <bit>

namespace joinery::rdb {
namespace {

using keyspace::Group;
using keyspace::Kind;
using keyspace::Stream;

constexpr std::size_t kPayloadTail = 10;

std::uint64_t checksum_of(std::string_view bytes) {
  Checksum checksum;
  checksum.process_bytes(bytes.data(), bytes.size());
  return checksum.checksum();
}

std::string sealed(Output& out) {
  out.little_endian(Version::kWritten, 2);
  out.little_endian(checksum_of(out.bytes), 8);
  return std::move(out.bytes);
}

void write_id(Output& out, keyspace::StreamId id) {
  out.length(id.milliseconds);
  out.length(id.sequence);
}

void write_raw_id(Output& out, keyspace::StreamId id) {
  out.big_endian(id.milliseconds, 8);
  out.big_endian(id.sequence, 8);
}

// Its entries all spell out their fields' names.
void write_node(Output& out, std::span<const Stream::Entry> entries) {
  const keyspace::StreamId base = entries.front().id;
  Listpack node;
  for (const std::size_t number : {entries.size(), 0UL, 0UL, 0UL}) node.add(number);
  for (const auto& [id, fields] : entries) {
    for (const std::uint64_t number :
         {0UL, id.milliseconds - base.milliseconds, id.sequence - base.sequence, fields.size()})
      node.add(number);
    fields.for_each_word([&](std::string_view word) { node.add(word); });
    node.add((2 * fields.size()) + 4);
  }
  out.length(16);
  write_raw_id(out, base);
  out.string(node.finish());
}

void write_entries(Output& out, const Stream& stream) {
  constexpr std::size_t kNodeEntries = 100;
  constexpr std::size_t kNodeBytes = 4096;
  Output nodes;
  std::size_t count = 0;
  std::vector<Stream::Entry> entries;
  std::size_t bytes = 0;
  const auto end_node = [&] {
    write_node(nodes, std::exchange(entries, {}));
    bytes = 0;
    ++count;
  };
  stream.visit_from({}, keyspace::Direction::forward, [&](const Stream::Entry& entry) {
    entries.push_back(entry);
    bytes += entry.fields.heading.size() + entry.fields.values.size();
    if (entries.size() == kNodeEntries || bytes >= kNodeBytes) end_node();
    return true;
  });
  if (!entries.empty()) end_node();
  out.length(count);
  out.bytes += nodes.bytes;
}

void write_group(Output& out, const Group& group) {
  const Group::Progress progress = group.safe_start();
  out.string(group.name());
  write_id(out, progress.id);
  out.length(progress.entries_read.value_or(UINT64_MAX));
  out.length(group.pending_count());
  std::map<std::string, Output, std::less<>> owned;
  group.visit_pending({}, [&](keyspace::StreamId id, const Group::Pending& pending) {
    write_raw_id(out, id);
    out.little_endian(static_cast<std::uint64_t>(pending.delivered_at), 8);
    out.length(pending.deliveries);
    write_raw_id(owned[std::string(pending.consumer)], id);
    return true;
  });
  const auto consumers = group.consumers();
  out.length(consumers.size());
  for (const auto& [name, consumer] : consumers) {
    out.string(name);
    out.little_endian(static_cast<std::uint64_t>(consumer.seen_at), 8);
    out.length(consumer.pending);
    out.bytes += owned[name].bytes;
  }
}

void write_stream(Output& out, Stream stream) {
  write_entries(out, stream);
  out.length(stream.size());
  write_id(out, stream.last_id());
  write_id(out, stream.outermost(keyspace::Direction::forward).value_or(Stream::Entry()).id);
  write_id(out, stream.last_deleted_id());
  out.length(stream.entries_added());
  const std::vector<std::string> names = Group::names_in(stream);
  out.length(names.size());
  for (const std::string& name : names) write_group(out, Group(stream, name));
}

void write_elements(Output& out, Kind kind, const keyspace::Elements& elements) {
  out.length(elements.size());
  elements.for_each([&](keyspace::Element element) {
    out.string(element.name());
    if (kind == Kind::hash) out.string(element.text().view());
    if (kind == Kind::zset) out.little_endian(std::bit_cast<std::uint64_t>(element.score()), 8);
  });
}

Type type_for(Kind kind) {
  switch (kind) {
    case Kind::list:
      return Type::list;
    case Kind::set:
      return Type::set;
    case Kind::zset:
      return Type::zset;
    case Kind::hash:
      return Type::hash;
    case Kind::stream:
      return Type::stream_with_counts;
    default:
      return Type::string;
  }
}

}  // namespace

std::optional<Payload> Payload::open(std::string_view bytes) {
  if (bytes.size() < kPayloadTail) return std::nullopt;
  const std::size_t end = bytes.size() - kPayloadTail;
  const Version version{static_cast<unsigned>(little_endian(bytes.substr(end, 2)))};
  if (!version.is_known() ||
      little_endian(bytes.substr(end + 2)) != checksum_of(bytes.substr(0, end + 2)))
    return std::nullopt;
  return Payload{bytes.substr(0, end), version};
}

std::string payload_of(keyspace::Key& key) {
  const Kind kind = key.kind().value();
  Output out{{static_cast<char>(type_for(kind))}};
  if (kind == Kind::string) {
    out.string(key.text().view());
  } else if (kind == Kind::stream) {
    write_stream(out, Stream(key));
  } else if (kind == Kind::list) {
    const keyspace::List list(key);
    out.length(list.size());
    list.visit(0, list.size(), [&](std::string_view element) { out.string(element); });
  } else {
    write_elements(out, kind, key.elements(kind));
  }
  return sealed(out);
}

std::string payload_of_libraries(std::span<const std::string_view> libraries) {
  Output out;
  for (const std::string_view code : libraries) {
    out.bytes += static_cast<char>(Opcode::library);
    out.string(code);
  }
  return sealed(out);
}

}  // namespace joinery::rdb
