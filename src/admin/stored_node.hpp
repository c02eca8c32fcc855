#pragma once

#include "admin/scratch_pages.hpp"
#include "replication/ledger/ledger.hpp"
#include "storage/storage.hpp"

namespace joinery::admin {

/// The data folder of a node that is not running, locked and opened to read.
class StoredNode final : private replication::Journal {
 public:
  /// Throws `std::invalid_argument` if it is no data folder, and `StorageError` if it cannot be
  /// used.
  explicit StoredNode(const std::filesystem::path& folder);

  /// Is shown a batch just before it is merged. `is_next` says that the keyspace is as it was when
  /// the batch was made, and has nothing later from the checkpoint. A copy of a home's cells is
  /// shown as an empty batch.
  using BatchVisitor = std::function<void(const replication::Batch&, bool is_next)>;

  /// Reads all of it. Throws `StorageError` for any damage.
  void load(const BatchVisitor& see = {});

  [[nodiscard]] const storage::Folder& folder() const { return storage_.folder(); }
  [[nodiscard]] const storage::Storage& storage() const { return storage_; }
  keyspace::Keyspace& keyspace() { return keyspace_; }
  [[nodiscard]] const replication::Ledger& ledger() const { return ledger_; }

 private:
  replication::Position append(Bytes /*entry*/) override {
    throw std::logic_error("the folder is only read");
  }
  void raise_level(keyspace::Level /*level*/) override {}
  [[nodiscard]] storage::Bytes read(replication::Position position) const override {
    return storage_.read(position);
  }
  [[nodiscard]] replication::Position end() const override { return storage_.end(); }

  storage::Storage storage_;
  keyspace::Keyspace keyspace_{""};
  ScratchPages pages_{keyspace_};
  replication::Ledger ledger_;
};

}  // namespace joinery::admin
