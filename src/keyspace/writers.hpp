#pragma once

#include "keyspace/bytes.hpp"

#include <joinery/replica_id.hpp>

#include <unordered_map>
#include <vector>

namespace joinery::keyspace {

/// Numbers the writers as they appear, so that a packed stamp names its writer in one byte.
class Writers {
 public:
  std::size_t number_of(const ReplicaId& writer) {
    if (last_ < names_.size() && names_[last_] == writer) return last_;
    const auto [found, is_new] = numbers_.try_emplace(writer, names_.size());
    if (is_new) names_.push_back(writer);
    return last_ = found->second;
  }

  [[nodiscard]] const ReplicaId& operator[](std::size_t number) const {
    if (number >= names_.size()) ByteReader::refuse("a stamp has an unknown writer");
    return names_[number];
  }

  [[nodiscard]] const std::vector<ReplicaId>& names() const { return names_; }

 private:
  std::vector<ReplicaId> names_;
  std::unordered_map<ReplicaId, std::size_t> numbers_;
  std::size_t last_ = 0;
};

}  // namespace joinery::keyspace
