#include "commands/flush_words.hpp"
#include "commands/imports.hpp"
#include "commands/table.hpp"
#include "commands/tracking.hpp"
#include "commands/write_limit.hpp"

#include <ranges>

namespace joinery::commands {
namespace {

using keyspace::Db;

// Of the expired keys on disk, a flush that has not been prepared deletes at most this many.
constexpr std::size_t kMostPagesFlushedAtOnce = 100'000;

template <bool All>
auto flushed_databases(Db selected) {
  return All ? std::views::iota(Db{0}, keyspace::kClientDatabases)
             : std::views::iota(selected, static_cast<Db>(selected + 1));
}

// Preparing deletes the expired keys that are on disk, so it is only for a flush that will run.
bool prepare_database(const Preparation& flush, Db db) {
  return !flush.keyspace.routes().is_local(db) ||
         (flush.may_be_aborted && flush.keyspace.pager().expired_in(db) > 0) ||
         flush.keyspace.prepare_flush(db);
}

template <bool All>
bool prepare_flush(const Preparation& flush) {
  if (!is_valid_flush(flush.words)) return true;
  bool is_prepared = true;
  for (const Db db : flushed_databases<All>(flush.db)) is_prepared &= prepare_database(flush, db);
  return is_prepared;
}

// Finds what a flush deletes, so that it can be refused before it has deleted anything.
class Flush {
 public:
  explicit Flush(const Call& call) : call_(call), keys_(call.keyspace) {}

  void add_whole(Db db) {
    require(keys_.pager().expired_in(db) <= kMostPagesFlushedAtOnce,
            "ERR too many expired keys are kept for an absent member to flush them in a script or "
            "after WATCH; send the flush on its own");
    whole_.push_back(db);
  }

  void add_part(Db db, const keyspace::KeyTest& is_wanted) {
    parts_.emplace_back(db, keys_.keys_with_content(db, is_wanted));
  }

  void carry_out() {
    std::size_t bytes = 0;
    for (const Db db : whole_) bytes += keys_.flush_bytes(db);
    for (const auto& part : parts_) {
      for (const std::string& name : part.second) bytes += name.size() + kElementOverhead;
    }
    require_writable(call_, bytes);
    call_.host.tracking().invalidate_all();
    for (const Db db : whole_) keys_.flush(db);
    for (const auto& [db, names] : parts_) {
      for (const std::string& name : names) keys_.key(db, name).erase();
    }
    if (bytes > 0) forget_imports(call_);
    call_.reply.ok();
  }

 private:
  const Call& call_;
  keyspace::Keyspace& keys_;
  std::vector<Db> whole_;
  std::vector<std::pair<Db, std::vector<std::string>>> parts_;
};

// Routing has already had each other home flush its own prefixes, so those are left alone.
template <bool All>
void flush_databases(Call& call) {
  require(is_valid_flush(call.words), kSyntaxError);
  const std::set<keyspace::Prefix> flushed = std::exchange(call.session.routing.flushed, {});
  const keyspace::Routes& routes = call.keyspace.routes();
  const auto is_left = [&](Db db, std::string_view key) {
    const keyspace::Routes::Entry* home = routes.of(db, key);
    return home == nullptr || (home->second.is_local() && !flushed.contains(home->first));
  };
  Flush flush(call);
  for (const Db db : flushed_databases<All>(call.session.db)) {
    if (routes.is_local(db) && std::ranges::count(flushed, db, &keyspace::Prefix::db) == 0) {
      flush.add_whole(db);
    } else if (is_left(db, "") || std::ranges::any_of(routes.all(), [&](const auto& home) {
                 return home.first.db == db && is_left(db, home.first.text);
               })) {
      flush.add_part(db, is_left);
    }
  }
  flush.carry_out();
}

bool prepare_home_flush(const Preparation& flush) {
  return !flush.words.back().empty() || flush.keyspace.routes().of(flush.db, "") == nullptr ||
         prepare_database(flush, flush.db);
}

void flush_home(Call& call) {
  const keyspace::Routes& routes = call.keyspace.routes();
  const Db db = call.session.db;
  const keyspace::Routes::Entry* home = routes.of(db, call[2]);
  require(home != nullptr && home->first.text == call[2],
          "ERR that prefix has no home; CRDT.HOME LIST has those that do");
  Flush flush(call);
  if (call[2].empty() && routes.is_local(db)) {
    flush.add_whole(db);
  } else {
    flush.add_part(db, [&](Db, std::string_view key) { return routes.of(db, key) == home; });
  }
  flush.carry_out();
}

}  // namespace

Family flush_commands() {
  constexpr unsigned kFlushes = kWrites | kWholeDatabase | kDangerous;
  static constexpr auto kCommands = std::to_array<Command>({
      {"crdt.home|flush",
       3,
       flush_home,
       kFlushes | kNamesPrefix | kNoTransaction,
       {},
       prepare_home_flush},
      {"flushall", -1, flush_databases<true>, kFlushes | kEveryDatabase, {}, prepare_flush<true>},
      {"flushdb", -1, flush_databases<false>, kFlushes, {}, prepare_flush<false>},
  });
  return {kCommands, Category::keyspace};
}

}  // namespace joinery::commands
