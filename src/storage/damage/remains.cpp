#include "storage/damage/remains.hpp"

#include "keyspace/bytes.hpp"
#include "storage/damage/log_file.hpp"
#include "storage/damage/table_file.hpp"
#include "storage/durable_mark.hpp"

#include <rocksdb/write_batch.h>

#include <boost/endian/conversion.hpp>

#include <algorithm>

namespace joinery::storage {
namespace {

// A log's record is a batch of writes, which begins with the sequence number of the first.
class LoggedWrites : public rocksdb::WriteBatch::Handler {
 public:
  LoggedWrites(std::vector<StoredWrite>& writes, std::deque<std::string>& values)
      : writes_(writes), values_(values) {}

  void add(std::string record) {
    if (record.size() < sizeof(sequence_)) return;
    sequence_ = boost::endian::load_little_u64(reinterpret_cast<unsigned char*>(record.data()));
    rocksdb::WriteBatch(std::move(record)).Iterate(this).PermitUncheckedError();
  }

  rocksdb::Status PutCF(std::uint32_t /*family*/, const rocksdb::Slice& key,
                        const rocksdb::Slice& value) override {
    writes_.push_back({key.ToString(), sequence_++, false, values_.emplace_back(value.ToString())});
    return {};
  }
  rocksdb::Status DeleteCF(std::uint32_t /*family*/, const rocksdb::Slice& key) override {
    writes_.push_back({key.ToString(), sequence_++, true});
    return {};
  }
  // What these drop is older than the newest checkpoint.
  rocksdb::Status DeleteRangeCF(std::uint32_t /*family*/, const rocksdb::Slice& /*begin*/,
                                const rocksdb::Slice& /*end*/) override {
    ++sequence_;
    return {};
  }

 private:
  std::vector<StoredWrite>& writes_;
  std::deque<std::string>& values_;
  std::uint64_t sequence_ = 0;
};

using Records = std::map<std::uint64_t, std::string_view>;

std::optional<Checkpoint> closing_in(std::uint64_t number, const Records& records) try {
  const auto found = records.find(kClosingIndex);
  if (found == records.end()) return std::nullopt;
  return read_closing_record(number, found->second);
} catch (const DecodeError&) {
  return std::nullopt;
}

}  // namespace

Remains::Remains(const std::filesystem::path& store) : durable(DurableMark::read(store)) {
  std::vector<StoredWrite> writes;
  for (const std::filesystem::path& table : numbered_files(store, ".sst")) {
    std::ranges::move(whole_writes_in_table(tables_.emplace_back(table).bytes()),
                      std::back_inserter(writes));
  }
  LoggedWrites logged(writes, logged_values_);
  for (const std::filesystem::path& path : numbered_files(store, ".log")) {
    LogFile log(MappedFile(path).bytes(), LogFile::Padding::zeros);
    for (LogFile::Record& record : log.records) logged.add(std::move(record.bytes));
  }

  std::map<std::uint64_t, Records> checkpoints;
  std::ranges::stable_sort(writes, {}, &StoredWrite::sequence);
  for (const auto& [key, sequence, is_deletion, value] : writes) {
    if (key.size() == kChunkKeySize) {
      checkpoints[number_in(key)][number_in(key.substr(kEntryKeySize))] = value;
    } else if (key.size() == kEntryKeySize && is_deletion) {
      entries.erase(number_in(key));
    } else if (key.size() == kEntryKeySize) {
      entries[number_in(key)] = value;
    }
  }

  // A crash can leave a checkpoint half copied. The one before it, and its journal, are then there.
  while (!checkpoints.empty()) {
    auto newest = checkpoints.extract(std::prev(checkpoints.end()));
    checkpoint = closing_in(newest.key(), newest.mapped());
    const std::optional<Checkpoint> before =
        checkpoints.empty() ? Checkpoint()
                            : closing_in(checkpoints.rbegin()->first, checkpoints.rbegin()->second);
    if (!checkpoint && before && entries.contains(before->replay_from)) continue;
    chunks = std::move(newest.mapped());
    chunks.erase(kClosingIndex);
    return;
  }
  checkpoint.emplace();
}

}  // namespace joinery::storage
