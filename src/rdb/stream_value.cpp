#include "rdb/packed_list.hpp"
#include "rdb/value.hpp"

namespace joinery::rdb {
namespace {

constexpr const char* kInvalidStream = "the stream before this is invalid";

class StreamValueReader {
 public:
  StreamValueReader(Input& input, Type type, ValueVisitor& visitor)
      : input_(input), type_(type), visitor_(visitor) {}

  void read() {
    for (std::uint64_t left = input_.length(); left > 0; --left) read_node();
    read_summary();
    std::optional<std::string> last_name;
    for (std::uint64_t left = input_.length(); left > 0; --left) {
      const ConsumerGroup group = read_group();
      input_.require(last_name < group.name, kInvalidStream);
      last_name = group.name;
      visitor_.group(group);
    }
    if (type_ >= Type::stream_with_producers) skip_producers();
  }

 private:
  static StreamId id_in(std::string_view bytes) {
    return {big_endian(bytes.substr(0, 8)), big_endian(bytes.substr(8))};
  }

  StreamId read_id() { return {input_.length(), input_.length()}; }
  StreamId read_raw_id() { return id_in(input_.bytes(16)); }

  Milliseconds read_time() {
    return std::max<Milliseconds>(static_cast<Milliseconds>(input_.little_endian(8)), 0);
  }

  // The count is limited, since a field takes far more memory than bytes of a compressed node.
  std::int64_t read_field_count(PackedList& list) const {
    const std::int64_t count = list.next_integer();
    input_.require(count <= 100'000, "a stream's entry has more than 100000 fields");
    return count;
  }

  // It begins with two counts, and the field names that its entries mostly share.
  void read_node() {
    const std::string base = input_.string();
    input_.require(base.size() == 16, kInvalidStream);
    PackedList list(input_, PackedList::Form::listpack);
    list.next_integer();
    list.next_integer();
    std::vector<std::string> shared_names;
    for (std::int64_t left = read_field_count(list); left > 0; --left)
      shared_names.push_back(list.next());
    list.next_integer();
    while (!list.done()) read_entry(list, id_in(base), shared_names);
  }

  void read_entry(PackedList& list, StreamId id, const std::vector<std::string>& shared_names) {
    const std::int64_t flags = list.next_integer();
    id.milliseconds += static_cast<std::uint64_t>(list.next_integer());
    id.sequence += static_cast<std::uint64_t>(list.next_integer());
    const bool shares_names = (flags & kEntryHasSameFields) != 0;
    std::vector<std::string> stored;
    for (std::int64_t left = shares_names ? std::ssize(shared_names) : read_field_count(list);
         left > 0; --left) {
      if (!shares_names) stored.push_back(list.next());
      stored.push_back(list.next());
    }
    list.next_integer();
    if ((flags & kEntryIsDeleted) != 0) return;

    input_.require(id > last_ && !stored.empty(), kInvalidStream);
    last_ = id;
    ++size_;
    std::vector<std::string_view> words;
    for (std::size_t at = 0; at < stored.size(); ++at) {
      if (shares_names) words.emplace_back(shared_names[at]);
      words.emplace_back(stored[at]);
    }
    visitor_.entry(id, words);
  }

  void read_summary() {
    input_.require(input_.length() == size_, kInvalidStream);
    StreamSummary summary{.last = std::max(read_id(), last_), .entries_added = size_};
    if (type_ >= Type::stream_with_counts) {
      read_id();  // The first.
      summary.last_deleted = std::min(read_id(), summary.last);
      summary.entries_added = std::max(input_.length(), size_);
    }
    visitor_.summary(summary);
  }

  ConsumerGroup read_group() {
    ConsumerGroup group{.name = input_.string(), .progress = {read_id()}};
    if (type_ >= Type::stream_with_counts) {
      if (const std::uint64_t read = input_.length(); read <= INT64_MAX)
        group.progress.entries_read = read;
    }
    for (std::uint64_t left = input_.length(); left > 0; --left) {
      const StreamId id = read_raw_id();
      group.pending[id] = {.delivered_at = read_time(), .deliveries = input_.length()};
    }
    for (std::uint64_t left = input_.length(); left > 0; --left) {
      std::string name = input_.string();
      const auto consumer = group.consumers.emplace(std::move(name), read_time()).first;
      if (type_ >= Type::stream_with_active_times) read_time();
      read_owned(group, consumer->first);
    }
    if (type_ >= Type::stream_with_released_entries) read_owned(group, "");
    return group;
  }

  void read_owned(ConsumerGroup& group, std::string_view consumer) {
    for (std::uint64_t left = input_.length(); left > 0; --left) {
      const auto pending = group.pending.find(read_raw_id());
      input_.require(pending != group.pending.end(), kInvalidStream);
      pending->second.consumer = consumer;
    }
  }

  // What Redis 8.6 keeps to drop a producer's repeated entries.
  void skip_producers() {
    input_.length();
    input_.length();
    for (std::uint64_t producers = input_.length(); producers > 0; --producers) {
      input_.string();
      for (std::uint64_t left = input_.length(); left > 0; --left) {
        input_.string();
        read_id();
      }
    }
    input_.length();
    input_.length();
  }

  Input& input_;
  Type type_;
  ValueVisitor& visitor_;
  StreamId last_;
  std::uint64_t size_ = 0;
};

}  // namespace

void read_stream_value(Input& input, Type type, ValueVisitor& visitor) {
  StreamValueReader(input, type, visitor).read();
}

}  // namespace joinery::rdb
