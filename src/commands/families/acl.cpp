#include "commands/acl/users.hpp"
#include "commands/admission.hpp"
#include "commands/table.hpp"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <openssl/rand.h>

namespace joinery::commands {
namespace {

void set_user(Call& call) {
  try {
    call.host.users().change(call[2], call.words.subspan(3));
  } catch (const BadRule& error) {
    throw Error(fmt::format("ERR {}", error.what()));
  }
  end_revoked_sessions(call.host, &call.session);
  call.reply.ok();
}

void delete_users(Call& call) {
  const Words names = call.words.subspan(2);
  require(std::ranges::count(names, "default") == 0, "ERR The 'default' user cannot be removed");
  call.reply.integer(std::ranges::count_if(
      names, [&](std::string_view name) { return call.host.users().remove(name); }));
  end_revoked_sessions(call.host, &call.session);
}

void reply_with_selector(Reply& reply, const Selector& selector) {
  for (const auto& [name, rules] : {std::pair("commands", selector.commands()),
                                    {"keys", selector.keys()},
                                    {"channels", selector.channels()}}) {
    reply.bulk(name);
    reply.bulk(rules);
  }
}

void get_user(Call& call) {
  Reply& reply = call.reply;
  const std::shared_ptr<const User> user = call.host.users().find(call[2]);
  if (!user) {
    reply.null();
    return;
  }
  reply.map(6);
  reply.bulk("flags");
  reply.set(user->flags().size());
  for (const std::string_view flag : user->flags()) reply.bulk(flag);
  reply.bulk("passwords");
  reply.list(user->password_hashes());
  reply_with_selector(reply, user->selectors().front());
  reply.bulk("selectors");
  reply.array(user->selectors().size() - 1);
  for (const Selector& selector : std::span(user->selectors()).subspan(1)) {
    reply.map(3);
    reply_with_selector(reply, selector);
  }
}

void name_users(Call& call) {
  call.reply.array(call.host.users().all().size());
  for (const auto& [name, user] : call.host.users().all()) call.reply.bulk(name);
}

void list_categories(Call& call) {
  if (call.size() > 3) throw wrong_subcommand_words(call);
  if (call.size() == 2) {
    call.reply.list(kCategoryNames);
    return;
  }
  const std::optional<Category> category = category_named(call[2]);
  if (!category) throw Error(fmt::format("ERR Unknown category '{}'", call[2].substr(0, 128)));
  std::vector<std::string_view> names;
  for (const Command* command : all_commands()) {
    if (is_in_category(*command, *category)) names.push_back(command->name);
  }
  call.reply.list(names);
}

void generate_password(Call& call) {
  if (call.size() > 3) throw wrong_subcommand_words(call);
  const std::int64_t bits = call.size() == 3 ? call.integer(2) : 256;
  require(bits > 0 && bits <= 4096,
          "ERR ACL GENPASS argument must be the number of bits for the output password, a positive "
          "number up to 4096");
  std::string bytes(static_cast<std::size_t>(bits + 7) / 8, '\0');
  require(RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()),
                     static_cast<int>(bytes.size())) == 1,
          "ERR OpenSSL has no random bytes");
  call.reply.bulk(absl::BytesToHexString(bytes).substr(0, static_cast<std::size_t>(bits + 3) / 4));
}

void try_command(Call& call) {
  const std::shared_ptr<const User> user = call.host.users().find(call[2]);
  if (!user) throw Error(fmt::format("ERR User '{}' not found", call[2].substr(0, 128)));
  const Words words = call.words.subspan(3);
  const Command* command = find_command(words);
  if (command == nullptr)
    throw Error(fmt::format("ERR Command '{}' not found", words[0].substr(0, 128)));
  if (!command->takes(words.size())) throw wrong_arity(command->name);
  const std::optional<Denial> denial = user->check(*command, words);
  if (!denial) {
    call.reply.ok();
    return;
  }
  const std::string_view object = object_of(*denial, *command, words);
  call.reply.bulk(denial->reason == Denial::Reason::command
                      ? fmt::format("This user has no permissions to run the '{}' command", object)
                      : fmt::format("This user has no permissions to access the '{}' {}", object,
                                    denial->reason == Denial::Reason::key ? "key" : "channel"));
}

void list_denials(Call& call) {
  if (call.size() > 3) throw wrong_subcommand_words(call);
  DenialLog& log = call.host.users().denials;
  if (call.is(2, "reset")) {
    log.clear();
    call.reply.ok();
    return;
  }
  const std::int64_t count = std::clamp<std::int64_t>(call.size() == 3 ? call.integer(2) : 10, 0,
                                                      std::ssize(log.entries()));
  Reply& reply = call.reply;
  reply.array(static_cast<std::size_t>(count));
  for (const DenialLog::Entry& entry :
       std::ranges::subrange(log.entries().begin(), log.entries().begin() + count)) {
    reply.map(7);
    reply.bulk("count");
    reply.integer(entry.count);
    for (const std::string_view text : std::initializer_list<std::string_view>{
             "reason", entry.reason, "context", entry.context, "object", entry.object, "username",
             entry.user, "age-seconds"}) {
      reply.bulk(text);
    }
    reply.score(static_cast<double>(call.keyspace.now() - entry.at) / 1000);
    reply.bulk("client-info");
    reply.bulk(entry.client);
  }
}

void load_acl_file(Call& call) {
  call.host.load_users();
  end_revoked_sessions(call.host, &call.session);
  call.reply.ok();
}

void save_acl_file(Call& call) {
  call.host.save_users();
  call.reply.ok();
}

}  // namespace

Family acl_commands() {
  constexpr unsigned kManages = kNoScript | kAdmin;
  static constexpr auto kCommands = std::to_array<Command>({
      {"acl", -2, list_subcommands},
      {"acl|cat", -2, list_categories, kNoScript},
      {"acl|deluser", -3, delete_users, kManages},
      {"acl|dryrun", -4, try_command, kManages},
      {"acl|genpass", -2, generate_password, kNoScript},
      {"acl|getuser", 3, get_user, kManages},
      {"acl|help", 2, list_subcommands},
      {"acl|list", 2, [](Call& call) { call.reply.list(call.host.users().lines()); }, kManages},
      {"acl|load", 2, load_acl_file, kManages},
      {"acl|log", -2, list_denials, kManages},
      {"acl|save", 2, save_acl_file, kManages},
      {"acl|setuser", -3, set_user, kManages},
      {"acl|users", 2, name_users, kManages},
      {"acl|whoami", 2, [](Call& call) { call.reply.bulk(call.session.user->name()); }, kNoScript},
  });
  return {kCommands};
}

}  // namespace joinery::commands
