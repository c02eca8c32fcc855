#include "admin/import/dump_keys.hpp"

#include "admin/import/endpoint.hpp"
#include "admin/import/stream_reader.hpp"
#include "commands/numbers.hpp"
#include "commands/stream_words.hpp"

#include <deque>

namespace joinery::admin {
namespace {

using commands::id_text;

constexpr std::size_t kDumpGroupBytes = std::size_t{256} << 10U;

// Gives the same commands as `read_stream` would from a server that had loaded the dump.
class StreamCommands : public rdb::ValueVisitor {
 public:
  StreamCommands(const std::string& key, StreamDetail detail, StreamVisitor visit)
      : key_(key), has_all_(detail == StreamDetail::all), visit_(visit) {}

  void entry(rdb::StreamId id, std::span<const std::string_view> words) override {
    StreamCommand command{"XADD", key_, id_text(id)};
    command.insert(command.end(), words.begin(), words.end());
    add(std::move(command));
    ids_.push_back(id);
  }

  void summary(const rdb::StreamSummary& summary) override {
    StreamCommand command{"XSETID", key_, id_text(summary.last)};
    if (has_all_)
      command.insert(command.end(), {"ENTRIESADDED", std::to_string(summary.entries_added),
                                     "MAXDELETEDID", id_text(summary.last_deleted)});
    add(std::move(command));
  }

  void group(const rdb::ConsumerGroup& group) override {
    StreamCommand create{"XGROUP", "CREATE", key_, group.name, id_text(group.progress.id)};
    if (has_all_ && group.progress.entries_read)
      create.insert(create.end(), {"ENTRIESREAD", std::to_string(*group.progress.entries_read)});
    add(std::move(create));
    for (const auto& consumer : group.consumers)
      add({"XGROUP", "CREATECONSUMER", key_, group.name, consumer.first});
    for (const auto& [id, pending] : group.pending) {
      if (!std::ranges::binary_search(ids_, id)) continue;
      const std::int64_t idle =
          std::max<std::int64_t>(milliseconds_now() - pending.delivered_at, 0);
      add({"XCLAIM", key_, group.name, std::string(pending.consumer), "0", id_text(id), "IDLE",
           std::to_string(has_all_ ? idle : 0), "RETRYCOUNT", std::to_string(pending.deliveries),
           "FORCE", "JUSTID"});
    }
  }

  void finish() {
    visit_(std::exchange(commands_, {}));
    bytes_ = 0;
  }

 private:
  void add(StreamCommand command) {
    for (const std::string& word : command) bytes_ += sizeof(std::string) + word.size();
    commands_.push_back(std::move(command));
    if (bytes_ >= kDumpGroupBytes) finish();
  }

  const std::string& key_;
  bool has_all_;
  StreamVisitor visit_;
  std::vector<StreamCommand> commands_ = commands_to_begin_stream(key_);
  std::size_t bytes_ = 0;
  std::vector<rdb::StreamId> ids_;
};

// Gathers the pieces of one database's keys, to hand them over in groups.
class DumpKeyReader : private rdb::ValueVisitor {
 public:
  DumpKeyReader(rdb::DumpReader& dump, KeySink& sink) : dump_(dump), sink_(sink) {}

  void read(const rdb::DumpReader::Key& saved) {
    if (std::cmp_not_equal(saved.db, db_)) {
      hand_over();
      db_ = static_cast<int>(saved.db);
      has_place_ = sink_.select(db_);
    }
    const std::optional<keyspace::Kind> kind = rdb::kind_of(saved.type);
    if (!kind || !has_place_) {
      const std::string flaw = skip(saved);
      sink_.count(db_, {.name = saved.name, .flaw = has_place_ ? flaw : kNoSuchDatabase});
    } else if (kind == keyspace::Kind::stream) {
      read_stream_key(saved);
    } else {
      read_in_pieces(saved, *type_named(name_of(*kind)));
    }
  }

  std::string skip(const rdb::DumpReader::Key& saved) {
    rdb::ValueVisitor nobody;
    return dump_.read_value(saved, nobody);
  }

  void hand_over() {
    if (!pieces_.empty()) sink_.take(std::exchange(pieces_, {}));
    bytes_ = 0;
    for (; !keys_.empty() && keys_.front().size; keys_.pop_front()) sink_.count(db_, keys_.front());
  }

 private:
  void read_stream_key(const rdb::DumpReader::Key& saved) {
    SourceKey key{saved.name, &kStream};
    bool is_read = false;
    const auto read = [&](StreamDetail detail, StreamVisitor visit) {
      StreamCommands commands(key.name, detail, visit);
      dump_.read_value(saved, commands);
      commands.finish();
      return is_read = true;
    };
    sink_.take_stream({key, saved.deadline.value_or(kNoDeadline), read});
    if (!is_read) skip(saved);
    sink_.count(db_, key);
  }

  void read_in_pieces(const rdb::DumpReader::Key& saved, const KeyType& type) {
    SourceKey& key = keys_.emplace_back(SourceKey{saved.name, &type});
    open_ = {.key = &key, .deadline = saved.deadline.value_or(kNoDeadline), .is_first = true};
    bytes_ += sizeof(key) + key.name.size();
    if (std::string flaw = dump_.read_value(saved, *this); !flaw.empty())
      key.flaw = std::move(flaw);
    key.size = &type == &kString ? open_.words[0].size() : open_.first_index + open_members();
    open_.is_last = true;
    pieces_.push_back(std::move(open_));
    if (bytes_ >= kDumpGroupBytes) hand_over();
  }

  [[nodiscard]] std::size_t open_members() const {
    return open_.words.size() / open_.key->type->width;
  }

  void element(std::string&& bytes) override {
    if (!open_.words.empty() && bytes_ >= kDumpGroupBytes) {
      Piece next{open_.key, {}, open_.deadline, false, false, open_.first_index + open_members()};
      pieces_.push_back(std::exchange(open_, std::move(next)));
      hand_over();
    }
    add_word(std::move(bytes));
  }

  void field(std::string&& name, std::string&& value) override {
    element(std::move(name));
    add_word(std::move(value));
  }

  void scored(std::string&& name, double score) override {
    field(std::move(name), commands::score_text(score));
  }

  void add_word(std::string&& word) {
    bytes_ += sizeof(std::string) + word.size();
    open_.words.push_back(std::move(word));
  }

  rdb::DumpReader& dump_;
  KeySink& sink_;
  int db_ = -1;
  bool has_place_ = false;
  std::deque<SourceKey> keys_;  // Those that have a size are read to their end.
  std::vector<Piece> pieces_;
  Piece open_{};
  std::size_t bytes_ = 0;
};

}  // namespace

void read_dump_keys(rdb::DumpReader& dump, DumpKeyTest is_wanted, KeySink& sink) {
  DumpKeyReader reader(dump, sink);
  while (const std::optional<rdb::DumpReader::Key> key = dump.next_key()) {
    if (is_wanted(*key)) {
      reader.read(*key);
    } else {
      reader.skip(*key);
    }
  }
  reader.hand_over();
}

}  // namespace joinery::admin
