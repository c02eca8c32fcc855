#include "commands/slot_routing.hpp"

#include "commands/address_text.hpp"
#include "commands/named_keys.hpp"
#include "commands/pubsub/channels.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

using keyspace::hash_slot_of;
using sharding::Access;

void for_each_slot(const Command& command, Words words,
                   absl::FunctionRef<void(std::size_t)> visit) {
  const KeySpec& first = command.keys.specs[0];
  if (first.use != kNotKey) {
    for_each_key_word(command.keys, words,
                      [&](std::size_t at, unsigned) { visit(hash_slot_of(words[at])); });
  } else if (command.name != "sunsubscribe") {
    for (const std::string_view channel : words.subspan(1, first.last == 1 ? 1 : words.size() - 1))
      visit(hash_slot_of(channel));
  }
}

Error redirection(Shards& shards, const Session& session, std::size_t slot, Milliseconds now) {
  shards.guide.note_host(host_in(session.address), now);
  const Destination to = Destination::of(shards, session, shards.local.owner_of(slot));
  return Error(fmt::format("MOVED {} {}:{}", slot, to.host, to.port));
}

bool is_sent_home(const Shards& shards, const Session& session) {
  return shards.guide.has_visitors() && !session.is_guest &&
         shards.guide.member_for(host_in(session.address), shards.local.map(),
                                 shards.local.name()) != shards.site;
}

// Checks the slots of one command, or of a transaction's.
class SlotCheck {
 public:
  SlotCheck(const Call& call, unsigned traits) : call_(call), traits_(traits) {}

  void add(const Command& command, Words words) {
    for_each_slot(command, words, [this](std::size_t slot) {
      if (slot_.value_or(slot) != slot) {
        require((traits_ & kReplays) != 0, "CROSSSLOT Keys in request don't hash to the same slot");
        if (!is_served()) return;
      }
      slot_ = slot;
    });
  }

  // Returns false if the command has to wait.
  [[nodiscard]] bool is_served() const {
    if (!slot_) return true;
    if (!shards_.outage.empty()) throw Error("CLUSTERDOWN " + shards_.outage);
    const Access access = shards_.local.access(*slot_);
    if (access == Access::none || (access == Access::full && (traits_ & kReplays) == 0 &&
                                   is_sent_home(shards_, call_.session)))
      throw redirection(shards_, call_.session, *slot_, call_.keyspace.now());
    return access == Access::full || (access == Access::leaving && !may_write(traits_));
  }

  [[nodiscard]] bool is_served_or_waits() const {
    if (is_served()) return true;
    require(call_.keyspace.now() - shards_.local.changed_at() < kSlotPatience,
            "TRYAGAIN the slot is being moved; if joinery reshard has stopped, run it again");
    call_.session.wait = Wait{{{QueueName::Cause::moving_slot, slot_.value_or(0)}}};
    return false;
  }

 private:
  const Call& call_;
  Shards& shards_ = *call_.host.shards();
  unsigned traits_;
  std::optional<std::size_t> slot_;
};

// A flush must not run during a move: keys that the move has already copied would come back.
void require_no_move_for_flush(const Shards& shards, const Command& command) {
  if (!command.has(kWrites | kWholeDatabase) || command.has(kAdmin) || !command.keys.empty())
    return;
  const std::optional<sharding::Move>& move = shards.local.map().move;
  require(!move || (move->from != shards.local.name() && move->to != shards.local.name()),
          "TRYAGAIN slots are being moved; flush once joinery reshard has finished");
}

bool route_transaction_by_slot(const Call& call) try {
  Session& session = call.session;
  const Transaction& transaction = session.transaction.value();
  SlotCheck check(call, transaction.traits);
  for_each_step(transaction, 0, [&](const Command& command, Words words, keyspace::Db) {
    require_no_move_for_flush(*call.host.shards(), command);
    check.add(command, words);
  });
  if (!check.is_served_or_waits()) return false;
  // Its new shard may have had writes to a watched key.
  for (auto& [key, watch] : session.watches) {
    if (call.host.shards()->local.access(hash_slot_of(key.second)) < Access::leaving)
      watch.changes_then = *watch.changes - 1;
  }
  return true;
} catch (const Error& error) {
  call.session.discard_transaction();
  call.reply.error(error.what());
  return false;
}

}  // namespace

Destination Destination::of(Shards& shards, const Session& session, const std::string& shard) {
  const sharding::ShardMap& map = shards.local.map();
  const std::string member = shards.guide.member_for(host_in(session.address), map, shard);
  const auto& members = map.shards.at(shard).members;
  // A member that has joined its shard is not in the map until the next reshard.
  return at(member, members.contains(member) ? members.at(member) : session.local_address);
}

Destination Destination::at(std::string member, const std::string& address) {
  return {std::move(member), host_in(address),
          static_cast<std::uint16_t>(std::strtoul(&address[address.rfind(':') + 1], nullptr, 10))};
}

void note_client_host(const Call& call) {
  call.host.shards()->guide.note_host(host_in(call.session.address), call.keyspace.now());
}

bool route_by_slot(const Command& command, const Call& call) {
  Shards& shards = *call.host.shards();
  if (command.has(kRunsQueue) && call.session.transaction &&
      !call.session.transaction->is_spoiled) {
    shards.local.refresh();
    return route_transaction_by_slot(call);
  }
  if (command.keys.empty() && !command.has(kWholeDatabase)) return true;
  shards.local.refresh();
  require_no_move_for_flush(shards, command);
  const std::optional<Transaction>& queue = call.session.transaction;
  SlotCheck check(call, command.traits | (queue ? queue->traits & kReplays : 0));
  check.add(command, call.words);
  if (!queue) return check.is_served_or_waits();
  std::ignore = check.is_served();
  return true;
}

void require_own_slots(const Command& command, const Call& call) {
  Shards& shards = *call.host.shards();
  shards.local.refresh();
  require_no_move_for_flush(shards, command);
  for_each_slot(command, call.words, [&](std::size_t slot) {
    const Access access = shards.local.access(slot);
    require(access >= Access::leaving && shards.outage.empty(),
            "ERR Script attempted to access a non local key in a cluster node");
    require(access == Access::full || !command.has(kWrites),
            "ERR the script writes a key that it does not name, whose slot is being moved");
  });
}

bool may_serve_blocked(Host& host, Session& session) {
  Shards& shards = *host.shards();
  shards.local.refresh();
  const std::size_t slot = hash_slot_of(session.block.value().awaited.at(0).key);
  if (shards.local.access(slot) == Access::none)
    throw redirection(shards, session, slot, shards.local.keys().now());
  return shards.local.access(slot) == Access::full;
}

void end_moved_subscriptions(Host& host) {
  constexpr TopicType kType = TopicType::shard_channel;
  for (Session* session : host.sessions()) {
    for (const std::string& channel : Subscriptions::Names(session->subscriptions.of(kType))) {
      if (host.shards()->local.access(hash_slot_of(channel)) != Access::none) continue;
      host.channels().unsubscribe(*session, kType, channel);
      std::string bytes;
      Reply message(bytes, session->protocol, SIZE_MAX);
      message.push(3);
      message.bulk("sunsubscribe");
      message.bulk(channel);
      message.integer(session->subscriptions.of(kType).size());
      session->mailbox->deliver(bytes);
    }
  }
}

Shards& shards_of(const Call& call) {
  require(call.host.shards() != nullptr, "ERR This instance has cluster support disabled");
  call.host.shards()->local.refresh();
  return *call.host.shards();
}

void require_unsharded(const Call& call, std::string_view what) {
  if (call.host.shards() != nullptr)
    throw Error(fmt::format("ERR {} is not allowed in cluster mode", what));
}

}  // namespace joinery::commands
