#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace joinery::keyspace {

/// Which keys go when memory is full: one of Redis's `maxmemory-policy` choices.
struct EvictionPolicy {
  enum class Order : std::uint8_t { none, lru, lfu, random, ttl };

  std::string_view name = "noeviction";
  Order order = Order::none;
  bool is_volatile = false;  ///< Only keys with a deadline may go.

  [[nodiscard]] bool evicts() const { return order != Order::none; }
  [[nodiscard]] bool tracks_use() const { return order == Order::lru || order == Order::lfu; }
};

inline constexpr std::array<EvictionPolicy, 8> kEvictionPolicies{{
    {},
    {"allkeys-lru", EvictionPolicy::Order::lru},
    {"allkeys-lfu", EvictionPolicy::Order::lfu},
    {"allkeys-random", EvictionPolicy::Order::random},
    {"volatile-lru", EvictionPolicy::Order::lru, true},
    {"volatile-lfu", EvictionPolicy::Order::lfu, true},
    {"volatile-random", EvictionPolicy::Order::random, true},
    {"volatile-ttl", EvictionPolicy::Order::ttl, true},
}};

}  // namespace joinery::keyspace
