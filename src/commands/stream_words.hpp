#pragma once

// Streams' ids and entries, as commands take them and reply with them.

#include "commands/call.hpp"
#include "keyspace/types/group.hpp"

namespace joinery::commands {

using keyspace::Direction;
using keyspace::Group;
using keyspace::Stream;
using keyspace::StreamId;

inline constexpr const char* kInvalidStreamId =
    "ERR Invalid stream ID specified as stream command argument";

/// "5-3", or "5" with that sequence number.
std::optional<StreamId> to_stream_id(std::string_view text, std::uint64_t sequence = 0);
StreamId stream_id(const Call& call, std::size_t at);

/// The same, or "-" or "+".
StreamId stream_id_or_end(const Call& call, std::size_t at);

/// The first and the last id of a range. Either may also begin with "(", to be left out.
StreamId range_start(const Call& call, std::size_t at);
StreamId range_end(const Call& call, std::size_t at);

/// Such as "5-3".
std::string id_text(StreamId id);

void reply_id(Reply& reply, StreamId id);
void reply_fields(Reply& reply, const keyspace::stream_cells::Fields& fields);
void reply_entry(Reply& reply, const Stream::Entry& entry);

/// An array of up to `count` entries, from one id to the other.
void reply_entries(Reply& reply, const Stream& stream, StreamId from, StreamId to,
                   Direction direction, std::size_t count);

/// Throws `NOGROUP`, with these words at its end, unless the key and the group exist.
void require_group(const Key& key, const Group& group, std::string_view ending = "");
/// The same, as `XGROUP` and `XINFO` word it.
void require_group_of_key(const Key& key, const Group& group);

/// Makes the consumer if there is none, and notes that it has been seen. If it is only `polling`,
/// that is written at most once a second.
void note_consumer(const Call& call, const Key& key, Group& group, std::string_view consumer,
                   bool is_polling);

}  // namespace joinery::commands
