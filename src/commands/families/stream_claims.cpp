// XCLAIM and XAUTOCLAIM.

#include "commands/stream_words.hpp"
#include "commands/table.hpp"

#include <fmt/format.h>

namespace joinery::commands {
namespace {

// Gives pending entries to the command's consumer.
struct Claim {
  explicit Claim(const Call& of) : call(of), key(of.key(1, Kind::stream)) {
    require_group(key, group);
  }

  [[nodiscard]] bool is_idle_enough(const Group::Pending& pending) const {
    return least_idle <= 0 || call.keyspace.now() - pending.delivered_at >= least_idle;
  }

  void take(StreamId id, std::uint64_t old_deliveries) {
    note_consumer(call, key, group, call[3], /*is_polling=*/false);
    group.set_pending(
        id, {call[3], delivered_at, deliveries.value_or(old_deliveries + (has_only_ids ? 0 : 1))});
    taken.push_back(id);
  }

  void reply_taken() const {
    call.reply.array(taken.size());
    for (const StreamId id : taken)
      has_only_ids ? reply_id(call.reply, id) : reply_entry(call.reply, stream.find(id).value());
  }

  const Call& call;
  Key key;
  Stream stream{key};
  Group group{stream, call[2]};

  Milliseconds least_idle = 0;
  Milliseconds delivered_at = call.keyspace.now();
  std::optional<std::uint64_t> deliveries;
  bool has_only_ids = false;
  bool is_forced = false;
  StreamId last_delivered;
  std::vector<StreamId> taken;
};

void read_claim_options(const Call& call, std::size_t at, Claim& claim) {
  const Milliseconds now = call.keyspace.now();
  const auto set_time = [&](Milliseconds time) {
    claim.delivered_at = time < 0 ? now : std::min(time, now);
  };
  for (; at < call.size(); ++at) {
    if (call.is(at, "force")) {
      claim.is_forced = true;
    } else if (call.is(at, "justid")) {
      claim.has_only_ids = true;
    } else if (call.is_option(at, "idle")) {
      set_time(now - std::max<Milliseconds>(
                         call.integer(++at, "ERR Invalid IDLE option argument for XCLAIM"), 0));
    } else if (call.is_option(at, "time")) {
      set_time(call.integer(++at, "ERR Invalid TIME option argument for XCLAIM"));
    } else if (call.is_option(at, "retrycount")) {
      const std::int64_t count =
          call.integer(++at, "ERR Invalid RETRYCOUNT option argument for XCLAIM");
      claim.deliveries = count < 0 ? std::nullopt : std::optional<std::uint64_t>(count);
    } else if (call.is_option(at, "lastid")) {
      claim.last_delivered = stream_id(call, ++at);
    } else {
      throw Error(fmt::format("ERR Unrecognized XCLAIM option '{}'", call[at].substr(0, 128)));
    }
  }
}

void claim_by_id(Call& call) {
  Claim claim(call);
  claim.least_idle = call.integer(4, "ERR Invalid min-idle-time argument for XCLAIM");
  std::vector<StreamId> ids;
  for (std::size_t at = 5; at < call.size() && to_stream_id(call[at]); ++at)
    ids.push_back(stream_id(call, at));
  read_claim_options(call, 5 + ids.size(), claim);

  Group& group = claim.group;
  if (const Group::Progress progress = group.progress(); claim.last_delivered > progress.id)
    group.start_at({claim.last_delivered, progress.entries_read});
  for (const StreamId id : ids) {
    const std::optional<Group::Pending> pending = group.pending(id);
    if (!claim.stream.find(id)) {
      group.acknowledge(id);
    } else if (pending ? claim.is_idle_enough(*pending) : claim.is_forced) {
      claim.take(id, pending.value_or(Group::Pending()).deliveries);
    }
  }
  claim.reply_taken();
}

void claim_idle(Call& call) {
  constexpr std::int64_t kLookedAtForEach = 10;
  const Milliseconds least_idle =
      call.integer(4, "ERR Invalid min-idle-time argument for XAUTOCLAIM");
  const StreamId start = range_start(call, 5);
  std::int64_t count = 100;
  bool has_only_ids = false;
  for (std::size_t at = 6; at < call.size(); ++at) {
    if (call.is_option(at, "count")) {
      count = call.between(1, INT64_MAX / 16, ++at, "ERR COUNT must be > 0");
    } else {
      require(call.is(at, "justid"), kSyntaxError);
      has_only_ids = true;
    }
  }
  Claim claim(call);
  claim.least_idle = least_idle;
  claim.has_only_ids = has_only_ids;

  std::vector<std::pair<StreamId, std::uint64_t>> idle;
  std::vector<StreamId> gone;
  StreamId next;
  std::int64_t looks = count * kLookedAtForEach;
  claim.group.visit_pending(start, [&](StreamId id, const Group::Pending& pending) {
    if (looks-- == 0 || std::cmp_equal(idle.size() + gone.size(), count)) {
      next = id;
      return false;
    }
    if (!claim.stream.find(id)) {
      gone.push_back(id);
    } else if (claim.is_idle_enough(pending)) {
      idle.emplace_back(id, pending.deliveries);
    }
    return true;
  });
  for (const auto& [id, deliveries] : idle) claim.take(id, deliveries);
  for (const StreamId id : gone) claim.group.acknowledge(id);

  call.reply.array(3);
  reply_id(call.reply, next);
  claim.reply_taken();
  call.reply.array(gone.size());
  for (const StreamId id : gone) reply_id(call.reply, id);
}

}  // namespace

Family stream_claim_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"xautoclaim", -6, claim_idle, kWrites | kFast, one_key(kRW | kDelete)},
      {"xclaim", -6, claim_by_id, kWrites | kFast, one_key(kRW | kUpdate)},
  });
  return {kCommands, Category::stream};
}

}  // namespace joinery::commands
