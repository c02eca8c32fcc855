#pragma once

#include "admin/import/source_key.hpp"
#include "admin/redis_client.hpp"
#include "admin/wall_clock.hpp"

namespace joinery::admin {

/// One server of an import. Nothing here writes to it.
class Endpoint {
 public:
  enum class Side : std::uint8_t { source, target };

  struct Database {
    std::uint64_t keys = 0;
    bool has_field_deadlines = false;
  };

  /// Throws for a Sentinel, and for a server that is loading.
  Endpoint(const Target& target, Side side);

  RedisClient& client() { return client_; }

  /// A field of `INFO`, as it was at first. Empty if there is none.
  [[nodiscard]] std::string fact(const std::string& name) const;
  [[nodiscard]] std::uint64_t number(const std::string& name) const;

  [[nodiscard]] bool is_in_cluster() const { return fact("cluster_enabled") == "1"; }

  /// Throws if it is a replica that is not now following its primary.
  void check_is_current();

  /// The databases that have keys.
  [[nodiscard]] std::map<int, Database> databases() const;

  /// How many it had at first, in all its databases.
  [[nodiscard]] std::uint64_t keys() const {
    std::uint64_t count = 0;
    for (const auto& entry : databases()) count += entry.second.keys;
    return count;
  }

  /// Returns false if it has no such database.
  bool select(int db);

  /// Visits every key that is there throughout, and may visit one twice.
  void scan(absl::FunctionRef<void(std::vector<std::string> names)> visit);

  void ask_deadline(std::string_view key) {
    client_.send({has_exact_deadlines_ ? "PEXPIRETIME" : "PTTL", key});
  }
  std::int64_t receive_deadline();

  /// Before Redis 7, a deadline can only be worked out from the time that is left.
  [[nodiscard]] bool has_exact_deadlines() const { return has_exact_deadlines_; }

  /// Whether what is written here reaches the other.
  bool feeds(const Endpoint& other);

 private:
  void refuse_sentinel() const;

  RedisClient client_;
  std::map<std::string, std::string> facts_;
  bool has_exact_deadlines_ = false;
};

}  // namespace joinery::admin
