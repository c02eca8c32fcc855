#pragma once

#include "keyspace/kind.hpp"
#include "keyspace/types/stream_cells.hpp"
#include "rdb/input.hpp"

#include <map>
#include <vector>

namespace joinery::rdb {

using keyspace::Milliseconds;
using keyspace::StreamId;

struct StreamSummary {
  StreamId last;
  StreamId last_deleted;
  std::uint64_t entries_added = 0;
};

struct ConsumerGroup {
  struct Pending {
    std::string_view consumer;  ///< A key of `consumers`.
    Milliseconds delivered_at = 0;
    std::uint64_t deliveries = 0;
  };

  std::string name;
  keyspace::stream_cells::Progress progress;
  std::map<std::string, Milliseconds, std::less<>> consumers;  ///< When each was last seen.
  std::map<StreamId, Pending> pending;
};

/// Is shown a value part by part. This one ignores them all.
class ValueVisitor {
 public:
  virtual ~ValueVisitor() = default;

  /// A string, or an element of a list or a set.
  virtual void element(std::string&& /*bytes*/) {}
  virtual void field(std::string&& /*name*/, std::string&& /*value*/) {}
  virtual void scored(std::string&& /*name*/, double /*score*/) {}

  // A stream has entries, in order; then a summary; and then groups.
  virtual void entry(StreamId /*id*/, std::span<const std::string_view> /*words*/) {}
  virtual void summary(const StreamSummary& /*summary*/) {}
  virtual void group(const ConsumerGroup& /*group*/) {}
};

/// Nothing for a type that Joinery lacks.
std::optional<keyspace::Kind> kind_of(Type type);

/// Reads the value that follows a key's name. Returns why Joinery cannot hold it, or nothing.
std::string read_value(Input& input, Version version, Type type, ValueVisitor& visitor);

/// The part of `read_value` that reads streams.
void read_stream_value(Input& input, Type type, ValueVisitor& visitor);

/// Passes over what a module has saved.
void skip_module_data(Input& input);

}  // namespace joinery::rdb
