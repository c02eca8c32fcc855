#include "commands/table.hpp"

namespace joinery::commands {
namespace {

constexpr Milliseconds kPushPatience = 10'000;

Milliseconds timeout_from(const Call& call, std::size_t at) {
  const Milliseconds timeout = call.integer(at, "ERR timeout is not an integer or out of range");
  require(timeout >= 0, "ERR timeout is negative");
  return timeout;
}

void reply_when_ready(const Call& call, Milliseconds patience, Wait::Attempt attempt) {
  if (std::optional<Obstacle> obstacle = attempt(call.reply, !call.may_wait))
    call.session.wait = Wait{std::move(*obstacle), patience, std::move(attempt)};
}

// Replies OK once the condition holds, or else with the error.
void confirm(const Call& call, Cluster::Condition condition, Milliseconds patience,
             const char* otherwise) {
  reply_when_ready(call, patience,
                   [=, condition = std::move(condition)](Reply& reply, bool is_last) {
                     std::optional<Obstacle> obstacle = condition();
                     require(!obstacle || !is_last, otherwise);
                     if (!obstacle) reply.ok();
                     return obstacle;
                   });
}

void wait_for_members(Call& call) {
  const auto wanted = static_cast<std::size_t>(std::max<std::int64_t>(call.integer(1), 0));
  const Milliseconds patience = timeout_from(call, 2);
  const std::uint64_t batch = call.session.last_batch;
  Cluster& cluster = call.host.cluster();
  reply_when_ready(call, patience,
                   [&cluster, batch, condition = cluster.replication_of(batch, wanted)](
                       Reply& reply, bool is_last) {
                     std::optional<Obstacle> obstacle = is_last ? std::nullopt : condition();
                     if (!obstacle) reply.integer(cluster.holders_of(batch));
                     return obstacle;
                   });
}

void await_token(Call& call) {
  confirm(call, call.host.cluster().arrival_of(call[1]), timeout_from(call, 2),
          "TIMEOUT the token's writes have not all arrived here; see CRDT.PEERS");
}

void await_convergence(Call& call) {
  const Milliseconds patience = timeout_from(call, 1);
  confirm(call, call.host.cluster().convergence(), patience,
          "TIMEOUT some member still lacks writes; see CRDT.PEERS");
}

void push_to_peer(Call& call) {
  confirm(call, call.host.cluster().push(std::string(call[1]), kPushPatience), kPushPatience,
          "TIMEOUT the peer has not applied the push within 10 seconds; see CRDT.PEERS");
}

template <bool Paused>
void pause_sending(Call& call) {
  if (call.size() > 2) throw wrong_arity(lower_case(call[0]));
  call.host.cluster().pause(call.size() == 2 ? std::optional<std::string>(call[1]) : std::nullopt,
                            Paused);
  call.reply.ok();
}

void list_peers(Call& call) { reply_with_facts(call.reply, call.host.cluster().peers()); }

void copy_out(Call& call) {
  if (call.size() > 2) throw wrong_arity("crdt.backup");
  Cluster& cluster = call.host.cluster();
  if (call.size() == 1) {
    call.reply.integer(cluster.begin_backup());
    return;
  }
  const std::uint64_t number = call.at_least(0, 1, kNotAnInteger);
  reply_when_ready(call, 0, [&cluster, number](Reply& reply, bool) -> std::optional<Obstacle> {
    const std::optional<std::string> part = cluster.backup_part(number);
    if (!part) return Obstacle{{QueueName::Cause::backup, number}};
    part->empty() ? reply.null() : reply.bulk(*part);
    return std::nullopt;
  });
}

void add_member(Call& call) {
  if (call.size() > 3) throw wrong_arity("crdt.add");
  call.host.cluster().add(std::string(call[1]), std::string(call.size() == 3 ? call[2] : ""));
  call.reply.ok();
}

void upgrade_cluster(Call& call) {
  call.host.cluster().upgrade();
  call.reply.integer(number_of(call.keyspace.level()));
}

void retire_member(Call& call) {
  call.host.cluster().retire(std::string(call[1]));
  call.reply.ok();
}

}  // namespace

Family cluster_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"crdt.add", -2, add_member, kSyncs | kNoTransaction | kAdmin},
      {.name = "crdt.await",
       .arity = 3,
       .run = await_token,
       .traits = kNoTransaction,
       .category = Category::connection},
      {"crdt.backup", -1, copy_out, kReads | kNoTransaction | kAdmin},
      {"crdt.pause", -1, pause_sending<true>, kNoScript | kAdmin},
      {"crdt.peers", 1, list_peers, kDangerous},
      {"crdt.push", 2, push_to_peer, kNoTransaction | kAdmin},
      {"crdt.resume", -1, pause_sending<false>, kNoScript | kAdmin},
      {"crdt.retire", 2, retire_member, kSyncs | kNoTransaction | kAdmin},
      {.name = "crdt.settle",
       .arity = 2,
       .run = await_convergence,
       .traits = kNoTransaction,
       .category = Category::connection},
      {.name = "crdt.token",
       .arity = 1,
       .run = [](Call& call) { call.reply.bulk(call.host.cluster().token()); },
       .traits = kReads | kFast,
       .category = Category::connection},
      {"crdt.upgrade", 1, upgrade_cluster, kSyncs | kNoTransaction | kAdmin},
      {.name = "wait",
       .arity = 3,
       .run = wait_for_members,
       .traits = kNoScript | kAfterLoading,
       .category = Category::connection},
  });
  return {kCommands};
}

}  // namespace joinery::commands
