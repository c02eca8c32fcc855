#pragma once

#include "rdb/value.hpp"

namespace joinery::rdb {

/// Reads a whole dump, key by key. All of it throws `Damage`.
class DumpReader {
 public:
  struct Key {
    std::uint64_t db = 0;
    std::string name;
    std::optional<Milliseconds> deadline;
    Type type = Type::string;
  };

  /// Reads its first bytes.
  explicit DumpReader(Input& input);

  /// Its value has to be read before the next. Gives nothing at the end, once the checksum holds.
  std::optional<Key> next_key();

  /// As `rdb::read_value`.
  std::string read_value(const Key& key, ValueVisitor& visitor) {
    return rdb::read_value(input_, version_, key.type, visitor);
  }

  // What has been passed so far.

  /// The code of the libraries of functions.
  [[nodiscard]] const std::vector<std::string>& libraries() const { return libraries_; }
  /// In a dump for a replica, the database that is selected for the commands after it.
  [[nodiscard]] std::uint64_t selected_db() const { return selected_db_; }

 private:
  void read_note();
  void skip_key_metadata();
  void skip_lengths(int count);
  void check_sum();

  Input& input_;
  Version version_;
  std::uint64_t db_ = 0;
  std::uint64_t selected_db_ = 0;
  std::vector<std::string> libraries_;
};

}  // namespace joinery::rdb
