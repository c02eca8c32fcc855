#pragma once

// A power cut can leave any pages of the last write to a file zeroed, with the file at its full
// length. That write was never acknowledged, but RocksDB refuses it as it would any wrong checksum.

#include <filesystem>
#include <map>
#include <memory>

namespace rocksdb {
class Env;
}

namespace joinery::storage {

/// For a file's name, the offset of its torn record.
using TornTails = std::map<std::filesystem::path, std::size_t>;

/// The store's log and manifest, where only the last record is broken. Damage to an acknowledged
/// record can look the same, so the caller must hold what is left against the `DurableMark`.
TornTails find_torn_tails(const std::filesystem::path& store);

/// A view of `env` in which those files end before their torn records. It changes no file.
std::unique_ptr<rocksdb::Env> without_torn_tails(rocksdb::Env& env, TornTails tails);

}  // namespace joinery::storage
