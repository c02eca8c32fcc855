#include "commands/routing.hpp"

#include "commands/flush_words.hpp"
#include "commands/named_keys.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

using keyspace::Db;
using keyspace::Route;
using keyspace::Routes;
using Home = Routes::Entry;

constexpr const char* kTwoHomes = "CROSSHOME the keys are under two prefixes that each have a home";

bool is_flush(const Command& command) { return command.name.starts_with("flush"); }

bool is_flushed_by(const Command& command, Db db, const Home& home) {
  return home.second.to != Route::To::anywhere &&
         (command.has(kEveryDatabase) || home.first.db == db);
}

void note_use(Routing& routing, const Home& home) {
  if (std::ranges::count(routing.used, home.first) == 0) routing.used.push_back(home.first);
}

// Finds the one home of some commands' keys.
class HomeSearch {
 public:
  HomeSearch(const Routes& routes, bool reads_local_copies)
      : routes_(routes), reads_local_copies_(reads_local_copies) {}

  void add(const Command& command, Words words, Db db) {
    if (is_flush(command)) {
      for (const Home& home : routes_.all()) {
        if (is_flushed_by(command, db, home)) add(&home);
      }
      return;
    }
    if (command.has(kShowsDormant) || command.has(kEveryDatabase)) return;  // They show this copy.
    bool names_keys = false;
    for_each_named_key(command, words, db, [&](Db its_db, std::string_view key) {
      names_keys = true;
      add(routes_.of(its_db, key));
    });
    if (!names_keys && (command.has(kWholeDatabase) || command.has(kEvaluates)))
      add(routes_.of(db, command.has(kNamesPrefix) ? words.back() : ""));
  }

  void add(const Home* home) {
    if (home == nullptr || (reads_local_copies_ && home->second.is_whole)) return;
    require(found == nullptr || found == home, kTwoHomes);
    found = home;
  }

  const Home* found = nullptr;

 private:
  const Routes& routes_;
  bool reads_local_copies_;
};

// Whether the command may run where the earlier ones that have no reply yet do.
bool follows_tunnel(Routing& routing, std::string_view member) {
  routing.waits_for_tunnel = !routing.tunnel.empty() && routing.tunnel != member;
  return !routing.waits_for_tunnel;
}

// Returns whether the home is served, and no earlier command is in the way.
bool is_served(const Home* home, Session& session) {
  const Route::To to = home == nullptr ? Route::To::anywhere : home->second.to;
  if (!follows_tunnel(session.routing, to == Route::To::elsewhere ? home->second.home : ""))
    return false;
  if (to == Route::To::nowhere) throw Error("TRYAGAIN " + home->second.problem);
  if (to == Route::To::later)
    session.wait = Wait{{{QueueName::Cause::moving_home, home->first.db, home->first.text}}};
  return to != Route::To::later;
}

// Returns whether it is this one.
bool choose_member(const Home* home, Routing& routing) {
  if (home == nullptr) return true;
  if (home->second.is_local()) {
    note_use(routing, *home);
  } else {
    routing.forward = {home->second.home};
  }
  return home->second.is_local();
}

// It is no one instant: the other homes go first, one at a time.
bool route_flush(const Command& command, const Call& call) {
  Routing& routing = call.session.routing;
  if (!is_valid_flush(call.words)) return follows_tunnel(routing, "");
  if (!routing.flush_error.empty()) throw Error(std::exchange(routing.flush_error, ""));
  std::vector<const Home*> homes;
  for (const Home& home : call.keyspace.routes().all()) {
    if (is_flushed_by(command, call.session.db, home) && !routing.flushed.contains(home.first))
      homes.push_back(&home);
  }
  if (!follows_tunnel(routing, "") ||
      !std::ranges::all_of(homes, [&](const Home* home) { return is_served(home, call.session); }))
    return false;
  for (const Home* home : homes) {
    if (choose_member(home, routing)) continue;
    routing.forward->flushed = home->first;
    return false;
  }
  return true;
}

bool route_watch(const Command& command, const Call& call) {
  Routing& routing = call.session.routing;
  const Routes& routes = call.keyspace.routes();
  HomeSearch search(routes, /*reads_local_copies=*/false);
  search.add(command, call.words, call.session.db);
  if (routing.watched)
    search.add(routes.of(routing.watched->prefix.db, routing.watched->prefix.text));
  const Home* home = search.found;
  if (!is_served(home, call.session)) return false;
  const bool is_here = choose_member(home, routing);
  if (home == nullptr || routing.watched) return is_here;
  routing.watched = {home->first, home->second.term, is_here ? "" : home->second.home};
  if (!is_here) routing.forward->unwatches_first = true;
  return is_here;
}

// Whether any watched key has changed hands, and so may have been written to unseen.
bool has_lost_watches(const Session& session, const Routes& routes) {
  const std::optional<WatchedHome>& watched = session.routing.watched;
  const Home* home = watched ? routes.of(watched->prefix.db, watched->prefix.text) : nullptr;
  return (watched &&
          (watched->is_broken || home == nullptr || home->second.term != watched->term)) ||
         std::ranges::any_of(session.watches, [&](const auto& watch) {
           const Home* its_home = routes.of(watch.first.first, watch.first.second);
           return its_home != nullptr && its_home != home;
         });
}

void require_fit_for_home(const Transaction& transaction) {
  for (const Transaction::Step& step : transaction.steps) {
    const Command& command = *step.command;
    if (command.has(kBeforeAuth) || command.has(kAdmin) || command.name.starts_with("client|") ||
        command.name.starts_with("acl|") || command.name.starts_with("script|") ||
        command.name.ends_with("subscribe") || command.name.starts_with("read")) {
      throw Error(fmt::format("ERR a transaction on a home's keys cannot have '{}'", command.name));
    }
  }
}

bool route_transaction(const Call& call) {
  Session& session = call.session;
  Routing& routing = session.routing;
  const Routes& routes = call.keyspace.routes();
  if (has_lost_watches(session, routes)) {
    session.discard_transaction();
    call.reply.null_array();
    return false;
  }
  HomeSearch search(routes, routing.reads_local_copies && !routing.watched &&
                                !may_write(session.transaction->traits));
  for_each_step(*session.transaction, session.db, [&](const Command& command, Words words, Db db) {
    search.add(command, words, db);
  });
  if (routing.watched)
    search.add(routes.of(routing.watched->prefix.db, routing.watched->prefix.text));
  if (search.found != nullptr) require_fit_for_home(*session.transaction);
  if (!is_served(search.found, session)) return false;
  require(search.found == nullptr || search.found->second.is_local() || session.watches.empty(),
          "CROSSHOME it watches keys with no home at this member, and runs at another; watch a key "
          "of that home first");
  if (choose_member(search.found, routing)) return true;
  routing.forward->unwatches_first = !routing.watched;
  routing.forward->transaction = std::exchange(session.transaction, std::nullopt);
  session.unwatch();
  return false;
}

bool is_other_home(const Routes& routes, std::string_view member) {
  return std::ranges::any_of(routes.all(), [&](const Home& home) {
    return home.second.has_home && home.second.home == member && !home.second.is_local();
  });
}

bool route_command(const Command& command, const Call& call) {
  Session& session = call.session;
  Routing& routing = session.routing;
  if (command.name == "multi") return true;  // It touches nothing, so it need not wait its turn.
  if (command.name == "watch" && !session.transaction) return route_watch(command, call);
  if (command.has(kRunsQueue) && session.transaction && !session.transaction->is_spoiled)
    return route_transaction(call);
  if (is_flush(command)) return route_flush(command, call);
  if (command.name == "wait" && is_other_home(call.keyspace.routes(), routing.last_write_at)) {
    if (follows_tunnel(routing, routing.last_write_at)) routing.forward = {routing.last_write_at};
    return false;
  }
  HomeSearch search(call.keyspace.routes(),
                    routing.reads_local_copies && !may_write(command.traits));
  search.add(command, call.words, session.db);
  return is_served(search.found, session) && choose_member(search.found, routing);
}

void require_local(const Home* home, Routing& routing) {
  if (home == nullptr) return;
  require(routing.used.empty() || routing.used.front() == home->first, kTwoHomes);
  if (!home->second.is_local()) {
    throw Error(fmt::format("CROSSHOME it uses a key that it does not name, whose home is {}",
                            home->second.home));
  }
  note_use(routing, *home);
}

}  // namespace

bool route(const Command& command, const Call& call) try {
  return route_command(command, call);
} catch (const Error& error) {
  if (command.has(kRunsQueue)) {
    call.session.discard_transaction();
  }
  call.session.routing.flushed.clear();
  call.reply.error(error.what());
  return false;
}

void require_local(const Command& command, const Call& call) {
  Routing& routing = call.session.client().routing;
  HomeSearch search(call.keyspace.routes(), routing.reads_local_copies && routing.used.empty() &&
                                                !may_write(command.traits));
  search.add(command, call.words, call.session.db);
  require_local(search.found, routing);
}

void require_local(const Call& call, std::string_view key) {
  Routing& routing = call.session.client().routing;
  HomeSearch search(call.keyspace.routes(), routing.reads_local_copies && !may_write(call.traits));
  search.add(call.keyspace.routes().of(call.session.db, key));
  require_local(search.found, routing);
}

void note_blocked_keys(const Command& command, const Call& call) {
  Session& session = call.session;
  if (session.routing.reads_local_copies && !may_write(command.traits)) return;
  for_each_named_key(command, call.words, session.db,
                     [&](Db, std::string_view key) { session.block->keys.emplace_back(key); });
}

bool may_answer_blocked(Session& session, const Routes& routes) {
  session.routing.used.clear();
  return std::ranges::all_of(session.block->keys, [&](const std::string& key) {
    const Home* home = routes.of(session.db, key);
    if (home != nullptr && home->second.is_local()) note_use(session.routing, *home);
    return home == nullptr || home->second.is_local();
  });
}

}  // namespace joinery::commands
