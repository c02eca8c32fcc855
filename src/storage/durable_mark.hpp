#pragma once

#include "keyspace/position.hpp"

#include <array>
#include <filesystem>
#include <fstream>

namespace joinery::storage {

/// How far the journal is known to have been durable, in a file of its own. RocksDB takes some
/// damage to its log for the end that a crash left, and this tells the two apart.
///
/// It is written after each sync and never synced itself, so it may be behind but is never ahead.
class DurableMark {
 public:
  explicit DurableMark(const std::filesystem::path& store) : path_(store / "durable") {}

  /// 0 if there is none.
  [[nodiscard]] keyspace::Position read() const {
    Words words{};
    std::ifstream(path_, std::ios::binary)
        .read(reinterpret_cast<char*>(words.data()), sizeof(words));
    return words[0] == ~words[1] ? words[0] : 0;
  }

  void write(keyspace::Position extent) {
    if (!file_.is_open() || !file_) file_ = std::ofstream(path_, std::ios::binary);
    const Words words{extent, ~extent};
    file_.seekp(0).write(reinterpret_cast<const char*>(words.data()), sizeof(words)).flush();
  }

 private:
  using Words = std::array<keyspace::Position, 2>;

  std::filesystem::path path_;
  std::ofstream file_;
};

}  // namespace joinery::storage
