// A stream's entries. The other stream_*.cpp files have reading, groups, claiming and XINFO.

#include "commands/stream_words.hpp"
#include "commands/table.hpp"
#include "commands/write_limit.hpp"

namespace joinery::commands {
namespace {

// The options that XADD and XTRIM share.
class Trimming {
 public:
  // Takes the option at this word and moves past it, if it is one.
  bool take(const Call& call, std::size_t& at) {
    if (call.is_option(at, "limit")) {
      require(call.integer(at + 1) >= 0, "ERR The LIMIT argument must be >= 0.");
      limit_ = static_cast<std::size_t>(call.integer(at + 1));
      at += 2;
      return true;
    }
    const bool is_by_length = call.is_option(at, "maxlen");
    if (!is_by_length && !call.is_option(at, "minid")) return false;
    require(!is_given(),
            "ERR syntax error, MAXLEN and MINID options at the same time are not compatible");
    ++at;
    is_rough_ = call.is_option(at, "~");
    if (is_rough_ || call.is_option(at, "=")) ++at;
    if (is_by_length) {
      require(call.integer(at) >= 0, "ERR The MAXLEN argument must be >= 0.");
      max_length_ = static_cast<std::size_t>(call.integer(at));
    } else {
      min_id_ = stream_id(call, at);
    }
    ++at;
    return true;
  }

  void check(const Call& call, bool is_required) const {
    require(limit_.value_or(0) == 0 || is_given(),
            "ERR syntax error, LIMIT cannot be used without specifying a trimming strategy");
    require(!is_required || is_given(),
            "ERR syntax error, XTRIM must be called with a trimming strategy");
    // Redis makes a rough trim exact for its replicas, and leaves the limit in.
    require(!limit_ || is_rough_ || call.keyspace.is_replaying(),
            "ERR syntax error, LIMIT cannot be used without the special ~ option");
  }

  // How many entries to remove, once any with the id `added` is in. Throws if that is too many to
  // write, so it must be called before the command writes anything.
  [[nodiscard]] std::size_t plan(const Call& call, const Stream& stream,
                                 std::optional<StreamId> added = std::nullopt) const {
    if (!is_given()) return 0;
    const std::size_t count = excess_of(stream, added);
    require_removals_writable(call, count);
    return count;
  }

 private:
  // Redis trims roughly by whole nodes, which mostly have this many entries.
  static constexpr std::size_t kRoughStep = 100;
  static constexpr std::size_t kRoughLimit = 100 * kRoughStep;

  [[nodiscard]] bool is_given() const { return max_length_ || min_id_; }

  [[nodiscard]] std::size_t excess_of(const Stream& stream, std::optional<StreamId> added) const {
    const std::size_t size = stream.size() + (added ? 1 : 0);
    std::size_t count =
        max_length_ ? size - std::min(size, *max_length_) : stream.count_before(min_id_.value());
    if (added && min_id_ && *added < *min_id_) ++count;
    if (!is_rough_) return count;
    if (const std::size_t limit = limit_.value_or(kRoughLimit); limit != 0)
      count = std::min(count, limit);
    return count == size ? count : count - (count % kRoughStep);
  }

  std::optional<std::size_t> max_length_;
  std::optional<StreamId> min_id_;
  std::optional<std::size_t> limit_;
  bool is_rough_ = false;
};

// An id for XADD: "*", "5-*" or a whole one.
class NewId {
 public:
  explicit NewId(std::string_view text) : is_numbered_(text.ends_with("-*")) {
    if (text == "*") return;
    if (is_numbered_) text.remove_suffix(2);
    given_ = to_stream_id(text);
    require(given_ && (!is_numbered_ || text.find('-') == std::string_view::npos),
            kInvalidStreamId);
  }

  [[nodiscard]] bool is_zero() const { return !is_numbered_ && given_ == StreamId(); }

  [[nodiscard]] StreamId in(const Stream& stream, Milliseconds now) const {
    std::optional<StreamId> id = given_;
    if (!given_) {
      id = stream.next_id(static_cast<std::uint64_t>(now), /*may_be_later=*/true);
    } else if (is_numbered_) {
      id = stream.next_id(given_->milliseconds, /*may_be_later=*/false);
    } else if (*given_ <= stream.last_id()) {
      id.reset();
    }
    if (id) return *id;
    require(stream.last_id() != StreamId::max(),
            "ERR The stream has exhausted the last possible ID, unable to add more items");
    throw Error("ERR The ID specified in XADD is equal or smaller than the target stream top item");
  }

 private:
  bool is_numbered_;  // The sequence number is left to the server.
  std::optional<StreamId> given_;
};

void trim_oldest(const Call& call, Stream& stream, std::size_t count) {
  stream.remove_first(count);
  if (count > 0) call.notify({EventClass::stream, "xtrim"}, stream.key());
}

void add_entry(Call& call) {
  Trimming trimming;
  bool may_create = true;
  std::size_t at = 2;
  while (at < call.size() && call[at] != "*") {
    if (call.is(at, "nomkstream")) {
      may_create = false;
      ++at;
    } else if (!trimming.take(call, at)) {
      break;
    }
  }
  const NewId new_id(at < call.size() ? call[at] : "*");
  trimming.check(call, /*is_required=*/false);
  if (call.size() < at + 3) throw wrong_arity("xadd");
  call.require_pairs(at + 1);
  require(!new_id.is_zero(), "ERR The ID specified in XADD must be greater than 0-0");

  Key key = call.key(1, Kind::stream);
  if (!may_create && !key.exists()) {
    call.reply.null();
    return;
  }
  Stream stream(key);
  const StreamId id = new_id.in(stream, call.keyspace.now());
  const std::size_t excess = trimming.plan(call, stream, id);
  stream.add(id, call.words.subspan(at + 1));
  reply_id(call.reply, id);
  call.notify({EventClass::stream, "xadd"}, key);
  trim_oldest(call, stream, excess);
}

void trim_stream(Call& call) {
  Trimming trimming;
  for (std::size_t at = 2; at < call.size();) require(trimming.take(call, at), kSyntaxError);
  trimming.check(call, /*is_required=*/true);
  Key key = call.key(1, Kind::stream);
  Stream stream(key);
  const std::size_t excess = trimming.plan(call, stream);
  trim_oldest(call, stream, excess);
  call.reply.integer(excess);
}

void remove_entries(Call& call) {
  Key key = call.key(1, Kind::stream);
  std::vector<StreamId> ids;
  for (std::size_t at = 2; at < call.size() && key.exists(); ++at)
    ids.push_back(stream_id(call, at));
  Stream stream(key);
  std::size_t removed = 0;
  for (const StreamId id : ids) removed += stream.remove(id) ? 1U : 0U;
  if (removed > 0) call.notify({EventClass::stream, "xdel"}, key);
  call.reply.integer(removed);
}

void count_entries(Call& call) {
  Key key = call.key(1, Kind::stream);
  call.reply.integer(Stream(key).size());
}

template <Direction Way>
void list_entries(Call& call) {
  constexpr bool kIsForward = Way == Direction::forward;
  const StreamId start = range_start(call, kIsForward ? 2 : 3);
  const StreamId end = range_end(call, kIsForward ? 3 : 2);
  std::int64_t count = INT64_MAX;
  for (std::size_t at = 4; at < call.size(); at += 2) {
    require(call.is_option(at, "count"), kSyntaxError);
    count = call.integer(at + 1);
  }
  Key key = call.key(1, Kind::stream);
  if (key.exists() && count <= 0) {
    call.reply.null_array();
    return;
  }
  reply_entries(call.reply, Stream(key), kIsForward ? start : end, kIsForward ? end : start, Way,
                static_cast<std::size_t>(count));
}

void set_last_id(Call& call) {
  const StreamId id = stream_id(call, 2);
  std::optional<std::uint64_t> added;
  std::optional<StreamId> last_deleted;
  for (std::size_t at = 3; at < call.size(); at += 2) {
    if (call.is_option(at, "entriesadded")) {
      require(call.integer(at + 1) >= 0, "ERR entries_added must be positive");
      added = call.integer(at + 1);
    } else {
      require(call.is_option(at, "maxdeletedid"), kSyntaxError);
      last_deleted = stream_id(call, at + 1);
      require(id >= last_deleted,
              "ERR The ID specified in XSETID is smaller than the provided max_deleted_entry_id");
    }
  }
  Key key = call.key(1, Kind::stream);
  require(key.exists(), "ERR no such key");
  Stream stream(key);
  require(id >= stream.outermost(Direction::backward).value_or(Stream::Entry()).id,
          "ERR The ID specified in XSETID is smaller than the target stream top item");
  require(added.value_or(UINT64_MAX) >= stream.size(),
          "ERR The entries_added specified in XSETID is smaller than the target stream length");
  stream.set_last_id(id, added, last_deleted == StreamId() ? std::nullopt : last_deleted);
  call.notify({EventClass::stream, "xsetid"}, key);
  call.reply.ok();
}

}  // namespace

Family stream_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"xadd", -5, add_entry, kGrows | kLevelTwo | kFast, one_key(kRW | kUpdate)},
      {"xdel", -3, remove_entries, kWrites | kFast, one_key(kRW | kDelete)},
      {"xlen", 2, count_entries, kReads | kFast, one_key(kRO)},
      {"xrange", -4, list_entries<Direction::forward>, kReads, one_key(kRO | kAccess)},
      {"xrevrange", -4, list_entries<Direction::backward>, kReads, one_key(kRO | kAccess)},
      {"xsetid", -3, set_last_id, kGrows | kFast, one_key(kRW | kUpdate)},
      {"xtrim", -4, trim_stream, kWrites, one_key(kRW | kDelete)},
  });
  return {kCommands, Category::stream};
}

}  // namespace joinery::commands
