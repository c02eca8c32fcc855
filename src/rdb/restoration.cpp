#include "rdb/restoration.hpp"

#include "keyspace/types/group.hpp"
#include "keyspace/types/list.hpp"
#include "rdb/value.hpp"

namespace joinery::rdb {
namespace {

using keyspace::Kind;

struct Measurer : ValueVisitor {
  void add(std::size_t bytes) {
    size.bytes += bytes;
    ++size.cells;
  }

  void element(std::string&& bytes) override { add(bytes.size()); }
  void field(std::string&& name, std::string&& value) override { add(name.size() + value.size()); }
  void scored(std::string&& name, double score) override { add(name.size() + sizeof(score)); }
  void summary(const StreamSummary& summary) override { add(sizeof(summary)); }

  void entry(StreamId id, std::span<const std::string_view> words) override {
    add(sizeof(id));
    for (const std::string_view word : words) size.bytes += word.size() + 1;
  }

  void group(const ConsumerGroup& group) override {
    add(group.name.size());
    for (const auto& consumer : group.consumers) add(group.name.size() + consumer.first.size());
    for (const auto& [id, pending] : group.pending)
      add(group.name.size() + sizeof(id) + pending.consumer.size());
  }

  keyspace::CopySize size;
};

class KeyWriter : public ValueVisitor {
 public:
  KeyWriter(keyspace::Key& key, Kind kind, std::optional<Milliseconds> deadline)
      : key_(key), kind_(kind), deadline_(deadline) {}

  void element(std::string&& bytes) override {
    const std::string_view view = bytes;
    if (kind_ == Kind::string) {
      key_.set(view, deadline_);
    } else if (kind_ == Kind::set) {
      key_.put({kind_, view}, "");
    } else {
      keyspace::List(key_).push(keyspace::Side::right, {&view, 1});
    }
  }

  void field(std::string&& name, std::string&& value) override { key_.put({kind_, name}, value); }

  // Adding 0 turns -0 into 0.
  void scored(std::string&& name, double score) override {
    key_.put({kind_, name}, keyspace::ScoreBytes(score + 0.0).view());
  }

  void entry(StreamId id, std::span<const std::string_view> words) override {
    stream_.add(id, words);
  }

  void summary(const StreamSummary& summary) override {
    stream_.set_last_id(summary.last, summary.entries_added, summary.last_deleted);
  }

  void group(const ConsumerGroup& saved) override {
    keyspace::Group group(stream_, saved.name);
    group.create(saved.progress);
    for (const auto& [name, seen_at] : saved.consumers) group.set_seen_at(name, seen_at);
    for (const auto& [id, pending] : saved.pending)
      group.set_pending(id, {pending.consumer, pending.delivered_at, pending.deliveries});
  }

 private:
  keyspace::Key& key_;
  Kind kind_;
  std::optional<Milliseconds> deadline_;  // For a string.
  keyspace::Stream stream_{key_};
};

}  // namespace

Restoration::Restoration(Payload payload, std::size_t max_string) : payload_(payload) {
  Input input(payload.body);
  input.max_string = std::min<std::uint64_t>(input.max_string, max_string);
  const auto type = static_cast<Type>(input.byte());
  Measurer measurer;
  flaw_ = read_value(input, payload.version, type, measurer);
  if (!flaw_.empty()) return;
  input.require(measurer.size.cells > 0, "a collection is empty");
  kind_ = kind_of(type).value();
  size_ = measurer.size;
}

void Restoration::write_to(keyspace::Key& key, std::optional<Milliseconds> deadline) const {
  if (kind_ != Kind::string) key.erase();
  Input input(payload_.body);
  KeyWriter writer(key, kind_, deadline);
  read_value(input, payload_.version, static_cast<Type>(input.byte()), writer);
  if (deadline && kind_ != Kind::string) key.set_deadline(deadline);
}

}  // namespace joinery::rdb
