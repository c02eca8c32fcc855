#pragma once

#include "admin/import/endpoint.hpp"

namespace joinery::admin {

/// Reads keys in pieces, many to a round trip, and only some megabytes at a time.
class Reader {
 public:
  using Visitor = absl::FunctionRef<void(std::span<const Piece>)>;

  Reader(Endpoint& source, bool has_field_deadlines)
      : source_(source), client_(source.client()), has_field_deadlines_(has_field_deadlines) {}

  /// Returns those that were still there.
  std::vector<SourceKey> read(std::vector<std::string> names, Visitor visit);

 private:
  std::vector<SourceKey> describe(std::vector<std::string> names);
  void read_group(std::span<SourceKey> keys, Visitor visit);
  void ask(const SourceKey& key, std::string_view cursor);
  Piece receive(SourceKey& key, std::string& cursor);
  void learn_sizes(std::span<const Piece> pieces);
  void look_for_field_deadlines(std::span<const Piece> pieces);

  Endpoint& source_;
  RedisClient& client_;
  bool has_field_deadlines_;
  std::uint64_t member_bytes_ = 65'536;  // A guess, from the last that were read.
};

}  // namespace joinery::admin
