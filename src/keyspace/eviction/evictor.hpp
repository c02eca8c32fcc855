#pragma once

#include "keyspace/contents.hpp"

namespace joinery::keyspace {

/// Chooses the keys to evict. Like Redis, it takes the best of a few that are picked at random.
class Evictor {
 public:
  struct Victim {
    Db db;
    std::string key;
  };

  /// Says which keys have to stay for now.
  using Spares = absl::FunctionRef<bool(Db, std::string_view key)>;

  Evictor(const Contents& contents, Random& random) : contents_(contents), random_(random) {}

  /// How many keys the policy allows.
  [[nodiscard]] std::size_t candidates() const;

  /// Nothing if there is no candidate, or those that it has picked are spared.
  std::optional<Victim> choose(Spares spares);

 private:
  struct Sampled {
    std::uint64_t score = 0;  // The highest goes.
    Db db = 0;
    Record record;
  };

  [[nodiscard]] std::size_t candidates_in(const Database& database) const;
  void take_sample();
  void add_to_sample(Db db, Record record);
  void score_by_age();
  Db any_database();
  void sample_table(Db db);
  void sample_deadlines(Db db, const Due& after);
  Due any_deadline(const Database& database);

  const Contents& contents_;
  Random& random_;
  std::vector<Sampled> sample_;
};

}  // namespace joinery::keyspace
