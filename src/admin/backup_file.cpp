#include "admin/backup_file.hpp"

#include "keyspace/delta.hpp"
#include "sharding/local_shard.hpp"
#include "storage/error.hpp"

#include <fmt/core.h>

#include <fstream>

namespace joinery::admin {
namespace {

constexpr std::size_t kNumberSize = sizeof(std::uint64_t);

class RecordReader {
 public:
  explicit RecordReader(const std::filesystem::path& path)
      : file_(path, std::ios::binary), left_(file_size(path)) {
    const std::string first =
        take(std::min<std::uint64_t>(left_, server::first_line_of_backup(level_).size()));
    for (; level_ <= keyspace::kTopLevel; level_ = keyspace::Level(number_of(level_) + 1)) {
      if (first == server::first_line_of_backup(level_)) return;
    }
    if (first.ends_with('\r'))
      throw DecodeError("its line ends have been changed; copy it again, as a binary file");
    throw DecodeError(first.starts_with("joinery backup ")
                          ? "it is of a newer format; use a later Joinery"
                          : "it is not a Joinery backup");
  }

  std::string next() {
    std::string record = take(number());
    checksum_ = server::chained_checksum(checksum_, record);
    if (number() != checksum_) throw DecodeError("it is corrupt: a checksum is wrong");
    return record;
  }

  [[nodiscard]] keyspace::Level level() const { return level_; }
  [[nodiscard]] bool done() const { return left_ == 0; }
  [[nodiscard]] std::uint64_t checksum() const { return checksum_; }

 private:
  std::string take(std::uint64_t size) {
    if (size > left_) throw DecodeError("it is corrupt or cut short");
    left_ -= size;
    std::string bytes(size, '\0');
    if (!file_.read(bytes.data(), static_cast<std::streamsize>(size)))
      throw DecodeError("it cannot be read");
    return bytes;
  }

  std::uint64_t number() {
    std::uint64_t number = 0;
    std::memcpy(&number, take(kNumberSize).data(), kNumberSize);
    return number;
  }

  std::ifstream file_;
  std::uint64_t left_;
  keyspace::Level level_ = keyspace::Level::one;
  std::uint64_t checksum_ = 0;
};

}  // namespace

BackupWriter::BackupWriter(const std::filesystem::path& path, std::string_view clock)
    : file_(path), encoder_(clock, [this](std::string_view bytes) { file_.write(bytes); }) {}

BackupSummary BackupWriter::commit() try {
  BackupSummary summary = read_backup(file_.sync(), [](std::string_view) {});
  file_.commit();
  return summary;
} catch (const storage::StorageError& error) {
  throw storage::StorageError(
      fmt::format("the new backup did not read back whole, and is dropped: {}", error.what()));
}

BackupSummary read_backup(const std::filesystem::path& path,
                          const std::function<void(std::string_view)>& take) try {
  if (!is_regular_file(path))
    throw std::invalid_argument(path.string() + ": there is no such file");
  RecordReader records(path);
  BackupSummary summary{.clock_mode = records.next(), .level = records.level()};
  if (summary.clock_mode != "hybrid" && summary.clock_mode != "logical")
    throw DecodeError("its clock mode is unknown");
  for (;;) {
    const std::string record = records.next();
    const replication::Entry entry = replication::read_entry(record);
    if (replication::level_of(record) != summary.level)
      throw DecodeError("it is corrupt: its first line gives the wrong version");
    if (const auto* end = std::get_if<replication::SnapshotEnd>(&entry);
        end != nullptr && records.done()) {
      summary.clock = end->clock;
      summary.homes = replication::home_state_of(record);
      summary.checksum = records.checksum();
      return summary;
    }
    const auto* chunk = std::get_if<replication::Chunk>(&entry);
    if (chunk == nullptr) throw DecodeError("it is corrupt: a record is out of place");
    for (keyspace::DeltaReader deltas(chunk->deltas.bytes); !deltas.done();) {
      if (const auto shard = sharding::LocalShard::name_in(deltas.next())) summary.shard = *shard;
    }
    take(record);
  }
} catch (const DecodeError& error) {
  throw storage::StorageError(fmt::format("{}: {}", path.string(), error.what()));
}

}  // namespace joinery::admin
