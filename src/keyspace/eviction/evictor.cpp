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
  for (Db db = 0; db < kClientDatabases; ++db) count += candidates_in(*contents_.databases[db]);
  return count;
}

std::optional<Evictor::Victim> Evictor::choose(Spares spares) {
  if (candidates() == 0) return std::nullopt;
  take_sample();
  if (contents_.usage.lateness().has_late_keys() && contents_.usage.policy().order != Order::ttl)
    score_by_age();
  while (!sample_.empty()) {
    const auto best = std::ranges::max_element(sample_, {}, &Sampled::score);
    if (!spares(best->db, best->record.name()))
      return Victim{best->db, std::string(best->record.name())};
    sample_.erase(best);
  }
  return std::nullopt;
}

void Evictor::take_sample() {
  sample_.clear();
  if (contents_.usage.policy().order == Order::ttl) {
    for (Db db = 0; db < kClientDatabases; ++db)
      sample_deadlines(db, contents_.databases[db]->lapsed_through);
    return;
  }
  // Two databases, so that a cold one gives up more than a hot one.
  for (const Db db : {any_database(), any_database()}) {
    const Database& database = *contents_.databases[db];
    if (kRareOneIn * candidates_in(database) < database.keys.live().size()) {
      sample_deadlines(db, any_deadline(database));
    } else {
      sample_table(db);
    }
  }
}

void Evictor::add_to_sample(Db db, Record record) {
  const EvictionPolicy& policy = contents_.usage.policy();
  const std::optional<Milliseconds> deadline =
      policy.is_volatile ? record.state(contents_.context.writers).state().deadline.value() : 0;
  if (!deadline) return;
  sample_.push_back({policy.order == Order::ttl ? ~static_cast<std::uint64_t>(*deadline)
                                                : contents_.usage.coldness(record),
                     db, record});
}

// The hottest quarter stays: those are often the oldest, and hot at the other members too.
void Evictor::score_by_age() {
  if (contents_.usage.policy().tracks_use()) {
    std::ranges::stable_sort(sample_, std::greater(), &Sampled::score);
    sample_.resize(sample_.size() - (sample_.size() / 4));
  }
  for (Sampled& key : sample_) {
    std::uint64_t time = key.record.state(contents_.context.writers).state().cell.latest_time();
    if (const Collection* collections = key.record.collections())
      time = std::max(time, collections->all_stamps(contents_.context.writers).latest.time);
    key.score = ~time;
  }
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
void Evictor::sample_table(Db db) {
  const Database& database = *contents_.databases[db];
  const Table& keys = database.keys.live();
  std::size_t left = kSample / 2 * keys.size() / candidates_in(database);
  const auto count = [&](Record record) {
    left -= std::min<std::size_t>(left, 1);
    add_to_sample(db, record);
  };
  keys.scan(random_(), left, count);
  if (left > 0) keys.scan(0, left, count);
}

void Evictor::sample_deadlines(Db db, const Due& after) {
  const Database& database = *contents_.databases[db];
  auto due = database.deadlines.upper_bound(after);
  for (std::size_t left = kSample / 2; left > 0 && due != database.deadlines.end(); --left, ++due) {
    const Record record = database.find(*due, contents_.context.writers);
    if (database.keys.live().find(due->hash, record.name())) add_to_sample(db, record);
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
