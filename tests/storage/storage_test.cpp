#include "storage/storage.hpp"

#include "storage/damage/log_file.hpp"
#include "storage/damage/mapped_file.hpp"
#include "storage/error.hpp"
#include "storage/zeroed_logs.hpp"

#include <gmock/gmock.h>
#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <fstream>
#include <set>
#include <thread>

namespace joinery::storage {
namespace {

namespace fs = std::filesystem;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;
using testing::HasSubstr;

// The real disk, with faults to switch on.
class FaultyDisk : public rocksdb::FileSystemWrapper {
 public:
  FaultyDisk() : FileSystemWrapper(FileSystem::Default()) {}

  std::atomic<bool> has_links = true;
  std::atomic<int> read_error = 0;
  std::atomic<bool> stalls_reads = false;

  [[nodiscard]] const char* Name() const override { return "FaultyDisk"; }

  IOStatus LinkFile(const std::string& from, const std::string& to, const IOOptions& options,
                    IODebugContext* debug) override {
    return has_links ? target()->LinkFile(from, to, options, debug)
                     : IOStatus::IOError("Operation not permitted");
  }

  IOStatus NewRandomAccessFile(const std::string& path, const rocksdb::FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* file,
                               IODebugContext* debug) override {
    IOStatus status = target()->NewRandomAccessFile(path, options, file, debug);
    if (status.ok()) *file = std::make_unique<File>(std::move(*file), *this);
    return status;
  }

 private:
  struct File : rocksdb::FSRandomAccessFileOwnerWrapper {
    File(std::unique_ptr<FSRandomAccessFile> real, FaultyDisk& owner)
        : FSRandomAccessFileOwnerWrapper(std::move(real)), disk(owner) {}

    IOStatus Read(std::uint64_t offset, std::size_t count, const IOOptions& options,
                  rocksdb::Slice* result, char* scratch, IODebugContext* debug) const override {
      while (disk.stalls_reads) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      if (disk.read_error != 0) {
        return IOStatus::IOError("While pread offset 0 len 1",
                                 std::generic_category().message(disk.read_error));
      }
      return target()->Read(offset, count, options, result, scratch, debug);
    }

    FaultyDisk& disk;
  };
};

Bytes shared(std::string entry) { return std::make_shared<const std::string>(std::move(entry)); }

std::string entry_at(Position position) {
  return "<entry " + std::to_string(position) + ">" + std::string(5000, 'x');
}

class StorageTest : public testing::Test {
 protected:
  StorageTest() { EXPECT_NE(::mkdtemp(folder.data()), nullptr); }
  ~StorageTest() override {
    storage.reset();
    fs::remove_all(folder);
  }

  void open() {
    storage.reset();
    storage.emplace(Storage::Options{folder, {"a", "hybrid"}, {}, env.get()}, [] {});
    loaded.clear();
    const auto keep = [this](std::string_view record) { loaded.emplace_back(record); };
    const Storage::Loader loader{keep, keep,
                                 [&](Position, std::string_view entry, bool) { keep(entry); }};
    for (std::size_t before = 0; storage->load_next(loader); before = loaded.size())
      ASSERT_LE(loaded.size(), before + 1);
  }

  // Leaves 100 entries in each table, and none in memory.
  void fill_tables(int count) {
    for (open(); count > 0; --count) {
      for (int left = 100; left > 0; --left) storage->append(shared(entry_at(storage->end())));
      storage->close();
      open();
    }
  }

  void poll_until(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    for (storage->poll(); !condition(); storage->poll()) {
      ASSERT_LT(std::chrono::steady_clock::now(), deadline);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }

  void commit_checkpoint(Position position) {
    CheckpointWriter& writer = *storage->checkpoints();
    writer.begin();
    writer.add("chunk");
    writer.commit(position, position, "header");
    poll_until([&] { return writer.is_idle(); });
    EXPECT_EQ(writer.take_outcome().failure, std::nullopt);
  }

  // In place, since RocksDB has the file open. Returns its name.
  [[nodiscard]] std::string damage_entry(Position position) const {
    for (const fs::path& path : fs::directory_iterator(folder + "/store")) {
      std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
      const std::size_t at =
          std::string(std::istreambuf_iterator<char>(file), {}).find(entry_at(position));
      if (at == std::string::npos || path.extension() != ".sst") continue;
      file.seekp(static_cast<std::streamoff>(at)).put('?');
      return path.filename();
    }
    throw std::logic_error("no table holds that entry");
  }

  std::string folder = testing::TempDir() + "joinery-XXXXXX";
  std::shared_ptr<FaultyDisk> disk = std::make_shared<FaultyDisk>();
  std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(disk);
  std::optional<Storage> storage;
  std::vector<std::string> loaded;
};

TEST_F(StorageTest, ReadersAtManyPlacesEachFetchTheWholeJournal) {
  fill_tables(3);
  storage->append(shared(entry_at(300)));
  std::vector<Position> readers;
  for (Position position = 0; position < 300; position += 6) readers.push_back(position);
  poll_until([&] {
    for (Position& position : readers) {
      const Bytes entry = storage->fetch(position);
      if (entry) {
        EXPECT_EQ(*entry, entry_at(position++));
      }
    }
    std::erase(readers, storage->end());
    return readers.empty();
  });
}

TEST_F(StorageTest, FetchAndAppendGoOnWhileAReadIsStalled) {
  fill_tables(1);
  disk->stalls_reads = true;
  EXPECT_EQ(storage->fetch(50), nullptr);
  storage->append(shared("later"));
  poll_until([&] { return storage->fetch(50) || storage->durable() == 101; });
  EXPECT_EQ(storage->fetch(50), nullptr);
  disk->stalls_reads = false;
  poll_until([&] { return storage->fetch(50) != nullptr; });
}

TEST_F(StorageTest, AFetchThatTheDiskFailsIsAFailureThatCanPass) {
  fill_tables(1);
  disk->read_error = ENOMEM;
  poll_until([&] { return !storage->fetch(50) && storage->failure(); });
  EXPECT_THAT(*storage->failure(), HasSubstr("Cannot allocate memory"));
  EXPECT_FALSE(storage->is_corrupt());
  disk->read_error = 0;
  storage->reopen();
  poll_until([&] { return storage->fetch(50) != nullptr; });
}

TEST_F(StorageTest, ABadSectorThatAFetchMeetsIsCorruption) {
  fill_tables(1);
  disk->read_error = EIO;
  poll_until([&] { return !storage->fetch(50) && storage->failure(); });
  EXPECT_TRUE(storage->is_corrupt());
}

TEST_F(StorageTest, ABadSectorThatACompactionMeetsIsCorruption) {
  fill_tables(2);
  commit_checkpoint(150);
  disk->read_error = EIO;
  storage->checkpoints()->drop_entries_before(150);
  poll_until([&] { return storage->failure().has_value(); });
  EXPECT_TRUE(storage->is_corrupt());
}

// 100 is in a table's first block, where an iterator of RocksDB 7.8 drops the error.
TEST_F(StorageTest, DamageThatAFetchMeetsIsCorruptionAndLosesNoAppend) {
  fill_tables(2);
  const std::string file = damage_entry(100);
  Position next = 0;
  poll_until([&] {
    if (storage->fetch(next)) ++next;
    storage->append(shared("meanwhile"));
    return storage->failure().has_value();
  });
  EXPECT_EQ(next, 100);
  EXPECT_TRUE(storage->is_corrupt());
  EXPECT_THAT(*storage->failure(), HasSubstr(file));
  storage->append(shared("last"));
  EXPECT_EQ(storage->durable(), storage->end());
  EXPECT_THROW(storage->reopen(), Corruption);
}

TEST_F(StorageTest, DamageThatACompactionMeetsIsCorruptionEvenInDroppedEntries) {
  fill_tables(2);
  commit_checkpoint(150);
  const std::string file = damage_entry(100);
  storage->checkpoints()->drop_entries_before(150);
  poll_until([&] { return storage->failure().has_value(); });
  EXPECT_TRUE(storage->is_corrupt());
  EXPECT_THAT(*storage->failure(), HasSubstr(file));
  storage->close();
  EXPECT_THAT([&] { open(); }, testing::ThrowsMessage<Corruption>(HasSubstr(file)));
}

TEST_F(StorageTest, DamageThatIsMetWhenTheDiskWorksAgainIsCorruption) {
  fill_tables(1);
  disk->read_error = ENOMEM;
  poll_until([&] { return !storage->fetch(50) && storage->failure(); });
  disk->read_error = 0;
  fs::remove(folder + "/store/CURRENT");
  EXPECT_THROW(storage->reopen(), Corruption);
  EXPECT_TRUE(storage->is_corrupt());
  EXPECT_THAT(*storage->failure(), HasSubstr("store/CURRENT is missing"));
}

TEST_F(StorageTest, MostSyncsDoNotGrowTheLogAndItsZerosAreNoDamage) {
  open();
  std::set<std::uintmax_t> sizes;
  while (storage->end() < 100) {
    storage->append(shared(entry_at(storage->end())));
    poll_until([&] { return storage->durable() == storage->end(); });
    sizes.insert(fs::file_size(numbered_files(folder + "/store", ".log").back()));
  }
  EXPECT_LE(sizes.size(), 3);
  open();
  EXPECT_EQ(loaded.size(), 100);
}

TEST_F(StorageTest, ZerosAreNeverWrittenOverEitherKindOfAppend) {
  const auto zeroing = with_zeroed_logs(*env);
  const std::string path = folder + "/1.log";
  std::unique_ptr<rocksdb::FSWritableFile> file;
  ASSERT_TRUE(zeroing->GetFileSystem()->NewWritableFile(path, {}, &file, nullptr).ok());
  ASSERT_TRUE(file->Append("checked, ", {}, rocksdb::DataVerificationInfo(), nullptr).ok());
  ASSERT_TRUE(file->Append("plain", {}, nullptr).ok());
  EXPECT_EQ(MappedFile(path).bytes().substr(0, 15), std::string("checked, plain") + '\0');
}

class PaddedLogTest : public StorageTest {
 protected:
  // The start of a log whose only entry is this one.
  std::string log_of(std::string entry) {
    open();
    storage->append(shared(std::move(entry)));
    poll_until([&] { return storage->durable() == 1; });
    const MappedFile file(numbered_files(folder + "/store", ".log").back());
    return std::string(file.bytes().substr(0, 65'536));
  }

  static LogFile parsed(std::string_view bytes) { return {bytes, LogFile::Padding::zeros}; }
};

TEST_F(PaddedLogTest, ARecordThatEndsInZerosIsWhole) {
  const LogFile log = parsed(log_of(std::string(2000, '\0')));
  EXPECT_FALSE(log.broken_at);
  ASSERT_FALSE(log.records.empty());
  EXPECT_GT(log.records.back().bytes.size(), 2000);
}

TEST_F(PaddedLogTest, ARecordThatRunsIntoTheZerosIsCutShort) {
  std::string bytes = log_of(std::string(40'000, 'x'));
  const std::size_t start = parsed(bytes).records.back().offset;
  for (const std::size_t kept : {36'864U, 32'768U, 4096U}) {
    bytes.resize(kept);
    bytes.resize(65'536);
    const LogFile log = parsed(bytes);
    EXPECT_EQ(log.broken_at, start) << kept;
    EXPECT_TRUE(log.is_only_cut && log.is_torn) << kept;
  }
}

TEST_F(PaddedLogTest, NoFlippedBitPassesForATearEvenAmongZeros) {
  const std::string bytes = log_of("entry" + std::string(1100, '\0')).substr(0, 4096);
  const LogFile::Record last = parsed(bytes).records.back();
  constexpr std::size_t kHeader = 7;
  for (std::size_t bit = 0; bit < 8 * (kHeader + last.bytes.size()); ++bit) {
    std::string flipped = bytes;
    char& byte = flipped[last.offset + (bit / 8)];
    byte = static_cast<char>(static_cast<unsigned char>(byte) ^ (1U << (bit % 8)));
    const LogFile log = parsed(flipped);
    ASSERT_EQ(log.broken_at, last.offset) << bit;
    ASSERT_FALSE(log.is_only_cut || log.is_torn) << bit;
  }
}

TEST_F(StorageTest, AnAcknowledgedEntryThatReadsAsZerosIsMissed) {
  open();
  storage->append(shared("acknowledged"));
  poll_until([&] { return storage->durable() == 1; });
  storage.reset();
  const fs::path log = numbered_files(folder + "/store", ".log").back();
  const std::uintmax_t size = fs::file_size(log);
  fs::resize_file(log, 0);
  fs::resize_file(log, size);
  EXPECT_THAT([&] { open(); }, testing::ThrowsMessage<Corruption>(HasSubstr(log.filename())));
}

TEST_F(StorageTest, ACheckpointIsCopiedWhereThereAreNoHardLinks) {
  disk->has_links = false;
  open();
  commit_checkpoint(0);
  EXPECT_FALSE(fs::exists(folder + "/store/checkpoint.new"));
  open();
  EXPECT_THAT(loaded, testing::ElementsAre("header", "chunk"));
}

}  // namespace
}  // namespace joinery::storage
