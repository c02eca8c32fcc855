#pragma once

#include "replication/hub/posts.hpp"

#include <functional>

namespace joinery::replication::hub {

/// Batches that came before they could be applied, up to 32 MiB. If they were dropped, a new gap
/// would open while one is being repaired.
class EarlyBatches {
 public:
  struct Early {
    Sender sender;
    std::string entry;
  };

  /// To make room, it drops the writer's first ones, which the repair will bring.
  void add(const Sender& sender, const Batch& batch, std::string_view entry);

  /// Takes out one writer's first batch, if there is any that `is_due` picks.
  using Pick = std::function<bool(const ReplicaId& writer, std::uint64_t number, const Early&)>;
  std::optional<Early> take(const Pick& is_due);

  [[nodiscard]] bool empty() const { return batches_.empty(); }

  /// The last of each writer's.
  [[nodiscard]] VersionVector heads() const;

 private:
  using ByWriter = std::map<ReplicaId, std::map<std::uint64_t, Early>>;

  Early take_first(ByWriter::iterator writer);

  ByWriter batches_;  // No writer has none.
  std::size_t bytes_ = 0;
};

}  // namespace joinery::replication::hub
