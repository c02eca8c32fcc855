#pragma once

#include "keyspace/delta.hpp"

#include <absl/functional/function_ref.h>

namespace joinery::keyspace {

/// The keys whose ratings reads have raised here, for the other members. Past its size it takes no
/// more, so under heavy load it is a sample. Each is a database's byte and the name as a string.
class ReadList {
 public:
  static constexpr std::size_t kMaxBytes = 24'576;

  void add(Db db, std::string_view key) {
    if (bytes_.size() + key.size() + 1 + kMaxVarint > kMaxBytes) return;
    bytes_ += static_cast<char>(db);
    append_sized(bytes_, key);
  }

  std::string take() { return std::exchange(bytes_, {}); }

  /// Reads what `take` gave. Throws `DecodeError`.
  static void for_each(std::string_view bytes,
                       absl::FunctionRef<void(Db, std::string_view)> visit) {
    if (bytes.size() > kMaxBytes) ByteReader::refuse("a list of reads is too long");
    for (ByteReader in(bytes); !in.done();) {
      const Db db = in.byte();
      if (db >= kClientDatabases) ByteReader::refuse("a read is of an unknown database");
      visit(db, in.sized());
    }
  }

 private:
  std::string bytes_;
};

}  // namespace joinery::keyspace
