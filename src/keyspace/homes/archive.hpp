#pragma once

#include <cstdint>
#include <string_view>

namespace joinery::keyspace {

/// Keeps cells that are about to be dropped. Unless it is finished, it keeps nothing.
class Archive {
 public:
  virtual ~Archive() = default;

  virtual void add(std::string_view deltas) = 0;
  /// No stamp in them is later than this.
  virtual void finish(std::uint64_t clock) = 0;
};

}  // namespace joinery::keyspace
