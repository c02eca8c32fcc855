#pragma once

#include "keyspace/types/copy.hpp"
#include "rdb/payload.hpp"

namespace joinery::rdb {

/// The value in a payload, which has been read through once.
class Restoration {
 public:
  /// Throws `Damage`, also for an empty collection and for a longer string than `max_string`.
  Restoration(Payload payload, std::size_t max_string);

  /// Why Joinery cannot hold it. Nothing else may be used unless this is empty.
  [[nodiscard]] const std::string& flaw() const { return flaw_; }

  [[nodiscard]] keyspace::Kind kind() const { return kind_; }
  [[nodiscard]] keyspace::CopySize size() const { return size_; }

  /// Replaces all that the key holds, and its deadline.
  void write_to(keyspace::Key& key, std::optional<keyspace::Milliseconds> deadline) const;

 private:
  Payload payload_;
  std::string flaw_;
  keyspace::Kind kind_ = keyspace::Kind::string;
  keyspace::CopySize size_;
};

}  // namespace joinery::rdb
