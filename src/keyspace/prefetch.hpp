#pragma once

// A lookup misses the processor's cache several times. These start the loads of a few at once.

#include "keyspace/contents.hpp"

#include <span>

namespace joinery::keyspace {

inline constexpr std::size_t kPrefetched = 16;

/// These keys, and any of these elements, which are one for each key.
void prefetch_keys(const Database& database, std::span<const std::string_view> names,
                   std::span<const std::string_view> elements);

/// The next few keys in the index of deadlines.
void prefetch_due(const Database& database, absl::btree_multiset<Due>::const_iterator from);

/// Visits up to `count` more of a list's deltas, with their keys prefetched.
void for_each_prefetched(const Contents& contents, DeltaReader& reader, std::size_t count,
                         absl::FunctionRef<void(const Delta&)> visit);

}  // namespace joinery::keyspace
