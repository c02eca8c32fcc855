#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace rocksdb {
class DB;
class Env;
class Iterator;
class WriteBatch;
}  // namespace rocksdb

namespace joinery::storage {

/// A RocksDB that lasts as long as this object does, and has no log. Several threads may call at
/// once.
///
/// A write never waits or fails. While the disk is slow or full, writes gather in memory, where
/// they can be read, and `is_backed_up` asks for no more. A read that fails throws `StorageError`.
class Scratch {
 public:
  /// Makes the folder, or throws `StorageError`. `wake` is called, on any thread, when
  /// `is_backed_up`, `failure` or `damage` may have changed.
  Scratch(std::filesystem::path folder, rocksdb::Env* env, std::function<void()> wake);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  void write(rocksdb::WriteBatch& batch);
  [[nodiscard]] std::optional<std::string> read(std::string_view key) const;

  /// A pass over the keys that there are now. It must not outlive the store.
  class Pass {
   public:
    /// Of the keys that begin with this byte, or of all.
    Pass(const Scratch& scratch, std::optional<std::uint8_t> first_byte);
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();

    /// Moves to the first key, and then to each next. Returns false at the end.
    bool next();
    [[nodiscard]] std::string_view key() const;
    [[nodiscard]] std::string_view value() const;

   private:
    struct Bounds;

    std::unique_ptr<Bounds> bounds_;
    std::unique_ptr<rocksdb::Iterator> records_;
    bool has_begun_ = false;
  };

  [[nodiscard]] bool is_backed_up() const;
  /// Why its last try to write a file failed, if it did.
  [[nodiscard]] std::optional<std::string> failure() const;
  /// It has found that it cannot read one of its files.
  [[nodiscard]] std::optional<std::string> damage() const;

 private:
  class Health;

  std::filesystem::path folder_;
  std::shared_ptr<Health> health_;
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace joinery::storage
