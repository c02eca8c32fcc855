#include "keyspace/keyspace.hpp"
#include "keyspace/snapshot.hpp"

#include <gtest/gtest.h>

#include <map>

namespace joinery::keyspace {
namespace {

constexpr Nanoseconds kMillisecond = 1'000'000;
constexpr Place kField{Kind::hash, "f"};

void send(Keyspace& from, Keyspace& to) { to.merge(from.batch().take()); }

TEST(Key, WhatIsHiddenDoesNotResurface) {
  Keyspace a("a");
  Keyspace b("b");
  a.key(0, "k").put(kField, "1");
  b.key(0, "k").put({Kind::set, "m"}, "");
  send(b, a);
  EXPECT_EQ(a.key(0, "k").kind(), Kind::hash);
  a.key(0, "k").remove(kField);
  send(a, b);
  EXPECT_FALSE(a.key(0, "k").exists() || b.key(0, "k").exists());
}

TEST(Key, AWriteStampedPastADeadlineStillExpires) {
  Keyspace a("a");
  a.key(0, "k").put(kField, "1");
  a.key(0, "k").set_deadline(100);
  a.clock().observe({.time = 500 * kMillisecond});
  a.key(0, "k").put({Kind::hash, "g"}, "2");
  EXPECT_EQ(a.key(0, "k").elements(Kind::hash).size(), 2);
  a.set_time(101 * kMillisecond);
  EXPECT_FALSE(a.key(0, "k").exists());
}

TEST(Key, AChangeToOneMemberOfALargeSetSendsOneCell) {
  Keyspace a("a");
  for (int number = 0; number < 5000; ++number)
    a.key(0, "k").put({Kind::set, std::to_string(number)}, "");
  a.batch().take();
  a.key(0, "k").remove({Kind::set, "7"});
  EXPECT_LT(a.batch().take().size(), 16);
}

TEST(KeyDeathTest, AListCannotBeReadAsASequence) {
  Keyspace a("a");
  EXPECT_DEATH(std::ignore = a.key(0, "k").sequence(Kind::list), "never small");
}

TEST(Keyspace, HoldsWhatAMapDoesAsItGrowsAndShrinks) {
  Keyspace keyspace("a");
  std::map<std::string, std::string> model;
  Random random(1);
  for (const std::uint64_t deletions_in_ten : {1U, 9U, 2U}) {
    for (int step = 0; step < 15'000; ++step) {
      const std::string name = std::to_string(random() % 12'000);
      if (random() % 10 < deletions_in_ten) {
        keyspace.key(0, name).erase();
        model.erase(name);
      } else {
        keyspace.key(0, name).set(model[name] = std::string(random() % 100, name.back()));
      }
    }
    const std::uint64_t mark = keyspace.mark_tombstones().value();
    while (keyspace.forget(mark)) continue;
    std::map<std::string, std::string> held;
    keyspace.scan(0, 0, SIZE_MAX, [&](std::string_view name, Kind) {
      held[std::string(name)] = keyspace.key(0, name).text().view();
    });
    ASSERT_TRUE(held == model);
    EXPECT_EQ(keyspace.statistics().keys, model.size());
    EXPECT_EQ(keyspace.statistics().tombstones, 0);
  }
}

TEST(Snapshot, WithTheBatchesMadeMeanwhileGivesTheKeyspace) {
  Keyspace source("a");
  Keyspace copy("b");
  int written = 0;
  const auto write = [&](int count) {
    for (; count > 0; --count, ++written) {
      source.key(0, std::to_string(written)).set("v");
      source.key(0, "set").put({Kind::set, std::to_string(written)}, "");
    }
  };
  write(3000);
  source.batch().take();
  Snapshot snapshot(source, 2000);
  while (const std::optional<std::string> chunk = snapshot.next_chunk()) {
    EXPECT_LT(chunk->size(), 2100);
    copy.merge(*chunk);
    write(30);
  }
  send(source, copy);
  EXPECT_EQ(copy.size(0), written + 1);
  EXPECT_EQ(copy.key(0, "set").elements(Kind::set).size(), written);
}

}  // namespace
}  // namespace joinery::keyspace
