#include "commands/glob.hpp"
#include "commands/pubsub/channels.hpp"
#include "commands/slot_routing.hpp"
#include "commands/table.hpp"

namespace joinery::commands {
namespace {

void confirm(const Call& call, TopicType type, std::optional<std::string_view> name) {
  const Subscriptions& own = call.session.subscriptions;
  call.reply.push(3);
  call.reply.bulk(lower_case(call[0]));
  name ? call.reply.bulk(*name) : call.reply.null();
  call.reply.integer(type == TopicType::shard_channel
                         ? own.of(type).size()
                         : own.of(TopicType::channel).size() + own.of(TopicType::pattern).size());
}

template <TopicType Type>
void subscribe(Call& call) {
  require(call.may_wait || Type != TopicType::shard_channel,
          "ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
  for (const std::string_view name : call.words.subspan(1))
    require(name.size() <= Channels::kMaxName,
            "ERR a channel or a pattern to subscribe to has at most 65536 bytes");
  for (const std::string_view name : call.words.subspan(1)) {
    call.host.channels().subscribe(call.session, Type, name);
    confirm(call, Type, name);
  }
}

template <TopicType Type>
void unsubscribe(Call& call) {
  std::vector<std::string> names(call.words.begin() + 1, call.words.end());
  const Subscriptions::Names& all = call.session.subscriptions.of(Type);
  if (names.empty()) names.assign(all.begin(), all.end());
  if (names.empty()) confirm(call, Type, std::nullopt);
  for (const std::string& name : names) {
    call.host.channels().unsubscribe(call.session, Type, name);
    confirm(call, Type, name);
  }
}

template <TopicType Type>
void publish(Call& call) {
  if (Shards* shards = call.host.shards(); shards != nullptr && Type == TopicType::channel)
    shards->publish(call[1], call[2]);
  call.reply.integer(call.host.channels().publish(Type, call[1], call[2]));
}

template <TopicType Type>
void list_channels(Call& call) {
  if (call.size() > 3) throw wrong_subcommand_words(call);
  std::set<std::string_view> names = call.host.channels().names(Type);
  if (call.size() == 3)
    std::erase_if(names, [&](std::string_view name) { return !matches(call[2], name); });
  call.reply.list(names);
}

template <TopicType Type>
void count_subscribers(Call& call) {
  call.reply.array(2 * (call.size() - 2));
  for (const std::string_view name : call.words.subspan(2)) {
    call.reply.bulk(name);
    call.reply.integer(call.host.channels().subscribers(Type, name));
  }
}

void count_patterns(Call& call) {
  call.reply.integer(call.host.channels().names(TopicType::pattern).size());
}

}  // namespace

Family pubsub_commands() {
  using enum TopicType;
  constexpr unsigned kSubscribes = kPubSub | kNoScript | kWhileSubscribed;
  constexpr unsigned kPublishes = kPubSub | kUsesChannels | kHasEffect | kFast;
  static constexpr auto kCommands = std::to_array<Command>({
      {"psubscribe", -2, subscribe<pattern>, kSubscribes | kUsesChannels},
      {"publish", 3, publish<channel>, kPublishes},
      {"pubsub", -2, list_subcommands},
      {"pubsub|channels", -2, list_channels<channel>, kPubSub},
      {"pubsub|help", 2, list_subcommands},
      {"pubsub|numpat", 2, count_patterns, kPubSub},
      {"pubsub|numsub", -2, count_subscribers<channel>, kPubSub},
      {"pubsub|shardchannels", -2, list_channels<shard_channel>, kPubSub},
      {"pubsub|shardnumsub", -2, count_subscribers<shard_channel>, kPubSub},
      {"punsubscribe", -1, unsubscribe<pattern>, kSubscribes},
      {"spublish", 3, publish<shard_channel>, kPublishes, one_key(kNotKey)},
      {"ssubscribe", -2, subscribe<shard_channel>, kSubscribes | kUsesChannels, all_keys(kNotKey)},
      {"subscribe", -2, subscribe<channel>, kSubscribes | kUsesChannels},
      {"sunsubscribe", -1, unsubscribe<shard_channel>, kSubscribes, all_keys(kNotKey)},
      {"unsubscribe", -1, unsubscribe<channel>, kSubscribes},
  });
  return {kCommands};
}

}  // namespace joinery::commands
