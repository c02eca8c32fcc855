#include "keyspace/eviction/evictor.hpp"

namespace joinery::keyspace {
namespace {

using Order = EvictionPolicy::Order;

constexpr std::size_t kSample = 16;
// Where fewer keys than this have a deadline, the table is no place to look for them.
constexpr std::size_t kRareOneIn = 8;

}  // namespace

std::size_t Evictor::candidates_in(const Database& database) const {
  return contents_.usage.policy().is_volatile ? database.expiring : database.keys.live().size();
}

std::size_t Evictor::candidates() const {
  if (!contents_.usage.policy().evicts()) return 0;
  std::size_t count = 0;
  for (const auto& database : contents_.databases) count += candidates_in(*database);
  return count;
}

std::optional<Evictor::Victim> Evictor::choose(Spares spares) {
  if (candidates() == 0) return std::nullopt;
  const EvictionPolicy& policy = contents_.usage.policy();
  std::optional<std::tuple<std::uint64_t, Db, Record>> best;
  const auto consider = [&](Db db, Record record) {
    const std::optional<Milliseconds> deadline =
        policy.is_volatile ? record.state(contents_.context.writers).state().deadline.value() : 0;
    if (!deadline) return;
    const std::uint64_t score = policy.order == Order::ttl ? ~static_cast<std::uint64_t>(*deadline)
                                                           : contents_.usage.coldness(record);
    if ((!best || score > std::get<0>(*best)) && !spares(db, record.name()))
      best = {score, db, record};
  };

  if (policy.order == Order::ttl) {
    for (Db db = 0; db < kDatabases; ++db) {
      const Database& database = *contents_.databases[db];
      sample_deadlines(database, database.lapsed_through,
                       [&](Record record) { consider(db, record); });
    }
  } else {
    // Two databases, so that a cold one gives up more than a hot one.
    for (const Db db : {any_database(), any_database()}) {
      const Database& database = *contents_.databases[db];
      const auto visit = [&](Record record) { consider(db, record); };
      if (kRareOneIn * candidates_in(database) < database.keys.live().size()) {
        sample_deadlines(database, any_deadline(database), visit);
      } else {
        sample_table(database, visit);
      }
    }
  }
  if (!best) return std::nullopt;
  return Victim{std::get<Db>(*best), std::string(std::get<Record>(*best).name())};
}

// In proportion to its candidates.
Db Evictor::any_database() {
  std::size_t skip = random_() % candidates();
  Db db = 0;
  for (; skip >= candidates_in(*contents_.databases[db]); ++db)
    skip -= candidates_in(*contents_.databases[db]);
  return db;
}

// Neighbours in the order of hashes have nothing else in common.
void Evictor::sample_table(const Database& database, Visitor visit) {
  const Table& keys = database.keys.live();
  std::size_t left = kSample / 2 * keys.size() / candidates_in(database);
  const auto count = [&](Record record) {
    left -= std::min<std::size_t>(left, 1);
    visit(record);
  };
  keys.scan(random_(), left, count);
  if (left > 0) keys.scan(0, left, count);
}

void Evictor::sample_deadlines(const Database& database, const Due& after, Visitor visit) const {
  auto due = database.deadlines.upper_bound(after);
  for (std::size_t left = kSample / 2; left > 0 && due != database.deadlines.end(); --left, ++due) {
    const Record record = database.find(*due, contents_.context.writers);
    if (database.keys.live().find(due->hash, record.name())) visit(record);
  }
}

// Just before a time between the first deadline that has not lapsed and the last.
Due Evictor::any_deadline(const Database& database) {
  const Milliseconds first = database.deadlines.upper_bound(database.lapsed_through)->deadline;
  const Milliseconds time =
      std::uniform_int_distribution(first, database.deadlines.rbegin()->deadline)(random_);
  return std::max(database.lapsed_through, {time - 1, UINT64_MAX, UINT64_MAX});
}

}  // namespace joinery::keyspace
