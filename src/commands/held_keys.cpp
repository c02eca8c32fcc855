#include "commands/held_keys.hpp"

#include "commands/named_keys.hpp"

namespace joinery::commands {
namespace {

using keyspace::Db;

class HeldKeySearch {
 public:
  explicit HeldKeySearch(const Call& call) : host_(call.host), keyspace_(call.keyspace) {}

  void ask_for_command(const Command& command, Words words, Db db) {
    needs_pages_ = is_paging_ &&
                   (command.has(kWrites) || command.has(kRunsOthers) || command.has(kShowsDormant));
    if (has_held_keys_ || needs_pages_) ask_for_keys(command, words, db);
    if (!found && command.is_prepared != nullptr &&
        !command.is_prepared({keyspace_, db, words, is_watching_}))
      found = Obstacle{{QueueName::Cause::unprepared, db, std::string(command.name)}};
  }

  void ask_for_transaction(const Session& session, const Transaction& transaction) {
    if (!has_held_keys_ && !is_paging_ && !transaction.needs_preparing) return;
    for (const auto& [key, watch] : session.watches) ask_for_key(key.first, key.second);
    if (transaction.is_spoiled) return;
    is_watching_ = !session.watches.empty();
    for_each_step(transaction, session.db, [this](const Command& command, Words words, Db db) {
      ask_for_command(command, words, db);
    });
  }

  // The command may well write none of the keys that were brought back for it.
  void unpin_keys() const {
    for (const auto& [db, key] : pinned_) keyspace_.pager().unpin(db, key);
  }

  std::optional<Obstacle> found;

 private:
  void ask_for_keys(const Command& command, Words words, Db db) {
    if (command.has(kEveryDatabase)) {
      for (Db each = 0; each < keyspace::kClientDatabases; ++each) ask_for_database(each);
    } else if (command.has(kWholeDatabase)) {
      ask_for_database(db);
    }
    for_each_named_key(command, words, db,
                       [this](Db its_db, std::string_view key) { ask_for_key(its_db, key); });
  }

  void ask_for_key(Db db, std::string_view key) {
    if (!found && has_held_keys_ && host_.must_wait(db, key))
      found = Obstacle{{QueueName::Cause::held_key, db, std::string(key)}};
    if (!needs_pages_) return;
    // Every key is sent for, so that all are read together.
    if (!keyspace_.pager().prepare(db, key) && !found)
      found = Obstacle{{QueueName::Cause::paged_key, db, std::string(key)}};
    if (keyspace_.pager().is_pinned(db, key)) pinned_.emplace_back(db, key);
  }

  void ask_for_database(Db db) {
    if (!found && host_.must_wait(db, std::nullopt))
      found = Obstacle{{QueueName::Cause::held_database, db}};
  }

  Host& host_;
  keyspace::Keyspace& keyspace_;
  bool has_held_keys_ = host_.has_held_keys();
  bool is_paging_ = keyspace_.pager().is_in_use();
  bool needs_pages_ = false;  // The command that is being looked at does.
  bool is_watching_ = false;
  std::vector<std::pair<Db, std::string_view>> pinned_;
};

}  // namespace

std::optional<Obstacle> find_obstacle(const Command& command, const Call& call) {
  const Session& session = call.session;
  HeldKeySearch search(call);
  if (command.has(kRunsQueue) && session.transaction) {
    search.ask_for_transaction(session, *session.transaction);
  } else {
    search.ask_for_command(command, call.words, session.db);
  }
  if (!search.found) search.unpin_keys();
  return std::move(search.found);
}

}  // namespace joinery::commands
