// Work that is done in slices gives what doing it at once gives, and is never seen half done.

#include "keyspace/digest.hpp"
#include "keyspace/snapshot.hpp"
#include "keyspace/types/list.hpp"

#include <gtest/gtest.h>

namespace joinery::keyspace {
namespace {

constexpr Nanoseconds kOneMillisecond = 1'000'000;

void fill_set(Keyspace& keyspace, std::string_view name, int from, int to) {
  for (Key key = keyspace.key(0, name); from < to; ++from)
    key.put({Kind::set, std::to_string(from)}, "");
}

int finish_work(Keyspace& keyspace) {
  int slices = 1;
  while (keyspace.work()) ++slices;
  return slices;
}

void begin_sliced_merge(Keyspace& keyspace, const std::string& deltas) {
  const auto owner = std::make_shared<const std::string>(deltas);
  Survey survey = keyspace.survey(owner, *owner);
  while (survey.step()) continue;
  keyspace.begin_merge(std::move(survey));
}

std::size_t set_size(Keyspace& keyspace, std::string_view name) {
  return keyspace.key(0, name).elements(Kind::set).size();
}

TEST(Slices, OlderDeletionsLeaveANewerSetAlone) {
  Keyspace a("a");
  Keyspace b("b");
  for (int count = 0; count < 100; ++count) a.key(0, "k").erase();
  b.set_time(kOneMillisecond);
  fill_set(b, "k", 0, 1000);
  const char* const address = b.key(0, "k").elements(Kind::set).find("7")->name().data();
  b.merge(a.batch().take());
  EXPECT_FALSE(b.has_held_keys());
  EXPECT_EQ(static_cast<const void*>(b.key(0, "k").elements(Kind::set).find("7")->name().data()),
            address);
}

TEST(Slices, ADeletionThatCutsThroughALargeSetHoldsOnlyThatKey) {
  Keyspace a("a");
  Keyspace b("b");
  fill_set(b, "k", 0, 2000);
  a.set_time(kOneMillisecond);
  a.key(0, "k").erase();
  b.set_time(2 * kOneMillisecond);
  fill_set(b, "k", 2000, 3000);
  b.merge(a.batch().take());
  EXPECT_TRUE(b.is_held(0, "k"));
  EXPECT_FALSE(b.is_held(0, "other") || b.is_held(1, "k"));
  const std::uint64_t releases = b.release_count();
  EXPECT_GT(finish_work(b), 5);
  EXPECT_FALSE(b.has_held_keys());
  EXPECT_NE(b.release_count(), releases);
  EXPECT_EQ(set_size(b, "k"), 1000);
}

TEST(Slices, AValueThatIsStampedPastItsDeadlineLeavesAConcurrentSetAlone) {
  Keyspace a("a");
  Keyspace b("b");
  for (Keyspace* keyspace : {&a, &b}) keyspace->clock().observe({.time = 5000 * kOneMillisecond});
  a.key(0, "k").set("v", 100);
  fill_set(b, "k", 0, 200);
  b.merge(a.batch().take());
  b.set_time(200 * kOneMillisecond);
  for (int left = 100; left > 0; --left) b.work();
  ASSERT_FALSE(b.has_held_keys());
  EXPECT_EQ(set_size(b, "k"), 200);
}

TEST(Slices, ALargeBatchHoldsItsKeysUntilItIsWhole) {
  Keyspace a("a");
  Keyspace b("b");
  a.set_time(kOneMillisecond);
  a.key(0, "first").set("1");
  fill_set(a, "k", 0, 2000);
  a.key(0, "last").set("1");
  begin_sliced_merge(b, a.batch().take());
  b.work();
  EXPECT_TRUE(b.is_held(0, "first") && b.is_held(0, "last"));
  b.key(0, "other").set("1");
  EXPECT_GT(b.clock().time(), a.clock().time());
  EXPECT_TRUE(b.is_merging());
  EXPECT_TRUE(b.key(0, "first").exists());  // One who does not wait has it finished.
  EXPECT_FALSE(b.is_merging());
  EXPECT_EQ(b.size(0), 4);
}

TEST(Slices, ScansDoNotPassOverTombstonesOrExpiredKeys) {
  Keyspace a("a");
  fill_set(a, "k", 0, 3000);
  for (int number = 200; number < 3000; ++number) {
    a.key(0, "k").remove({Kind::set, std::to_string(number)});
    a.key(0, std::to_string(number)).set("v", 5);
  }
  EXPECT_EQ(a.statistics().expiring, 2800);
  a.set_time(6 * kOneMillisecond);
  EXPECT_FALSE(a.prepare_size());
  finish_work(a);
  EXPECT_TRUE(a.prepare_size());
  EXPECT_EQ(a.statistics().keys, 1);
  EXPECT_EQ(a.statistics().expiring, 0);
  EXPECT_EQ(a.scan(0, 0, 2, [](std::string_view, Kind) {}), 0);
  EXPECT_EQ(a.key(0, "k").elements(Kind::set).scan(0, 201, [](Element) {}), 0);
}

TEST(Slices, ACursorIsASmallNumber) {
  Keyspace a("a");
  for (int number = 0; number < 10'000; ++number) a.key(0, std::to_string(number)).set("v");
  std::size_t seen = 0;
  Cursor cursor = 0;
  do {
    cursor = a.scan(0, cursor, 100, [&](std::string_view, Kind) { ++seen; });
    ASSERT_LT(cursor, 1U << 20U);
  } while (cursor != 0);
  EXPECT_EQ(seen, 10'000);
}

TEST(Slices, AFlushTakesEffectAtOnceAndSparesNoKeyWrittenWhileItWasPrepared) {
  Keyspace a("a");
  Keyspace b("b");
  for (int number = 0; number < 3000; ++number) a.key(0, std::to_string(number)).set("v");
  for (int number = 0; !a.prepare_flush(0); ++number) {
    a.work();
    a.key(0, "new" + std::to_string(number)).set("v");
  }
  EXPECT_GT(a.flush_bytes(0), 3000);
  EXPECT_TRUE(a.key(0, "7").exists());
  a.flush(0);
  EXPECT_TRUE(a.is_merging());
  EXPECT_EQ(a.size(0), 0);
  a.key(0, "7").add({}, {.whole = 1});
  finish_work(a);
  b.merge(a.batch().take());
  for (Keyspace* keyspace : {&a, &b}) {
    EXPECT_EQ(keyspace->size(0), 1);
    EXPECT_EQ(keyspace->key(0, "7").text().view(), "1");
  }
}

TEST(OpenBatch, CountsEachRewrittenStringOnce) {
  Keyspace a("a");
  for (const char* name : {"k", "k", "j"}) a.key(0, name).put({}, std::string(1000, 'v'));
  EXPECT_EQ(a.batch().size(), 2002);
  a.batch().take();
  EXPECT_EQ(a.batch().size(), 0);
}

// Three writers with tiny slices, each shadowed by a keyspace that merges the same lists at once.
class SlicedWriters {
 public:
  explicit SlicedWriters(std::uint64_t seed) : random_(seed) {
    for (const char* name : {"a", "b", "c"}) writers_.emplace_back(name, random_(), 1 + below(3));
  }

  void step() {
    Writer& writer = writers_[below(writers_.size())];
    now_ += below(kOneMillisecond);
    for (Keyspace* keyspace : {&writer.sliced, &writer.shadow}) keyspace->set_time(now_);
    const std::uint64_t choice = below(40);
    if (choice < 20) write(writer.sliced);
    if (choice == 20 && (writer.sliced.prepare_flush(0) || below(4) == 0)) writer.sliced.flush(0);
    if (choice == 21) writer.sliced.expire({writer.sliced.now()});
    seal(writer);
    if (choice >= 22 && choice < 26) receive(writer);
    if (choice >= 26 && choice < 36) writer.sliced.work();
    if (choice == 36) compare(writer.sliced, writer.shadow);
    if (choice > 36) copy_more(writer);
  }

 private:
  struct Writer {
    Writer(const char* name, std::uint64_t seed, std::size_t slice)
        : sliced(name, ClockMode::hybrid, seed, slice), shadow(name) {}

    Keyspace sliced;
    Keyspace shadow;
    std::optional<Snapshot> snapshot;
    std::vector<std::string> copy;  // Its chunks, and the lists merged since it began.
  };

  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

  void write(Keyspace& keyspace) {
    const std::string name = std::to_string(below(4));
    Key key = keyspace.key(0, name);
    const Kind kind = key.kind().value_or(
        std::array{Kind::string, Kind::hash, Kind::set, Kind::zset, Kind::list}.at(below(5)));
    const std::uint64_t choice = below(24);
    if (choice == 0) key.erase();
    if (choice == 1 && below(4) == 0) key.reset();
    if (choice < 5 && key.exists())
      key.set_deadline(choice == 4 ? std::nullopt : std::optional(keyspace.now() + 3));
    for (std::uint64_t left = choice < 5 ? 0 : 1 + below(20); left > 0; --left) {
      const std::string element = kind == Kind::string ? "" : std::to_string(below(300));
      if (kind == Kind::list) {
        choice < 9 && key.exists()
            ? List(key).pop(
                  Side::left, [](std::string_view) {})
            : List(key).push(Side::right, std::array<std::string_view, 2>{element, element});
      } else if (choice < 9) {
        key.remove({kind, element});
      } else if (choice < 16 && kind != Kind::set) {
        key.add({kind, element}, {.whole = 1});
      } else {
        key.put({kind, element}, kind == Kind::zset ? ScoreBytes(2).view() : "2");
      }
    }
  }

  static void record(Writer& writer, const std::string& list) {
    writer.shadow.merge(list);
    if (writer.snapshot) writer.copy.push_back(list);
  }

  void seal(Writer& writer) {
    if (!writer.sliced.batch().empty())
      record(writer, lists_.emplace_back(writer.sliced.batch().take()));
  }

  void receive(Writer& writer) {
    if (lists_.empty()) return;
    const std::string& list =
        lists_[lists_.size() - 1 - below(std::min<std::size_t>(lists_.size(), 40))];
    below(2) == 0 ? writer.sliced.merge(list) : begin_sliced_merge(writer.sliced, list);
    record(writer, list);
  }

  void copy_more(Writer& writer) const {
    if (!writer.snapshot) writer.snapshot.emplace(writer.sliced, 500);
    if (std::optional<std::string> chunk = writer.snapshot->next_chunk()) {
      writer.copy.push_back(std::move(*chunk));
      return;
    }
    writer.snapshot.reset();
    Keyspace copy("d");
    copy.set_time(now_);
    for (const std::string& list : std::exchange(writer.copy, {})) copy.merge(list);
    compare(copy, writer.shadow);
  }

  static void compare(Keyspace& a, Keyspace& b) {
    ASSERT_TRUE(digest(a) == digest(b));
    std::size_t keys = 0;
    std::size_t expiring = 0;
    for (const char* name : {"0", "1", "2", "3"}) {
      keys += a.key(0, name).exists() ? 1U : 0U;
      expiring += a.key(0, name).deadline() ? 1U : 0U;
    }
    ASSERT_EQ(a.size(0), keys);
    ASSERT_EQ(a.statistics().expiring, expiring);
    a.finish_merging();
    ASSERT_EQ(a.statistics().tombstones, b.statistics().tombstones);
  }

  Random random_;
  Nanoseconds now_ = kOneMillisecond;
  std::deque<Writer> writers_;
  std::vector<std::string> lists_;
};

TEST(Slices, GiveWhatMergingAtOnceGives) {
  for (std::uint64_t seed = 0; seed < 6 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    SlicedWriters writers(seed);
    for (int step = 0; step < 1500 && !HasFailure(); ++step) writers.step();
  }
}

}  // namespace
}  // namespace joinery::keyspace
