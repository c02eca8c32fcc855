// Dormant cells go to disk while c is away, and no result changes.

#include "scripted_cluster.hpp"

namespace joinery::simulator {
namespace {

using keyspace::Kind;
using keyspace::Place;

constexpr Place kField{Kind::hash, "f"};
constexpr Place kOtherField{Kind::hash, "g"};

class Paging : public ScriptedCluster {
 protected:
  void found_three() { found({"a", "b", "c"}); }

  void page_out(const std::string& name) {
    keyspace::Keyspace& keys = world_[name].keyspace();
    world_.turn(world_[name]);
    while (keys.lapse()) continue;
    using keyspace::PageOut;
    while (keys.page_out().step(PageOut::Which::all, keys.now()) != PageOut::Outcome::none)
      continue;
  }

  keyspace::Statistics statistics(const std::string& name) {
    return world_[name].keyspace().statistics();
  }
  std::size_t pages(const std::string& name) {
    return statistics(name).paged_expired.pages + statistics(name).paged_tombstones.pages;
  }
  Milliseconds in(Milliseconds time) { return world_["a"].keyspace().now() + time; }

  // All have k until a second from now. Then c is cut off, renews it, and the others page it out.
  void expire_what_c_has_renewed() {
    key("a").set_deadline(in(1000));
    world_.run_smoothly(10);
    isolate("c");
    key("c").set_deadline(std::nullopt);
    wait(12);
    ASSERT_EQ(statistics("a").paged_expired.pages, 1);
  }

  void expect_all_read(const std::string& value) {
    heal();
    for (const char* name : {"a", "b", "c"}) {
      EXPECT_EQ(get(name), value) << name;
      EXPECT_EQ(pages(name) + tombstones(name) + statistics(name).lapsed, 0) << name;
    }
  }
};

TEST_F(Paging, WhatHasWaitedGoesToDiskAndIsForgottenOnceTheMemberIsBack) {
  found_three();
  const std::size_t empty = statistics("a").bytes;
  isolate("c");
  for (int number = 0; number < 100; ++number) {
    const std::string name = std::to_string(number);
    key("a", "deleted" + name).erase();
    key("a", "expired" + name).set("v", in(10));
    key("a", "emptied").remove({Kind::set, name});
  }
  wait(12);
  for (const char* name : {"a", "b"}) {
    EXPECT_EQ(statistics(name).paged_tombstones.pages, 200);
    EXPECT_EQ(statistics(name).paged_expired.pages, 100);
    EXPECT_EQ(statistics(name).bytes, empty);
  }
  world_.blocked.clear();
  wait(30);
  expect_all_read("");
  EXPECT_EQ(
      world_["b"].disk.expired.unprepared_takes + world_["b"].disk.tombstones.unprepared_takes, 0);
}

TEST_F(Paging, VeryManyExpiriesWaitForAPeerThatFallsBehind) {
  engine_settings_.slice = 4;
  found({"a", "b"});
  const Milliseconds deadline = in(1000);
  for (int number = 0; number < 1000; ++number)
    world_["a"].keyspace().key(0, std::to_string(number)).set("v", deadline);
  for (int left = 1000; left > 0 && tombstones("a") == 0; --left)
    world_.run_smoothly(20, /*exchanges=*/1);
  isolate("b");
  for (int turn = 0; turn < 120; ++turn) {
    world_.advance(25);
    world_.turn(world_["a"]);
  }
  EXPECT_GT(tombstones("a"), 0);
  EXPECT_LT(tombstones("a"), 600);
  world_.blocked.clear();
  wait(60);
  for (const char* name : {"a", "b"})
    EXPECT_EQ(statistics(name).keys + statistics(name).lapsed + tombstones(name), 0) << name;
}

class MassExpiry : public testing::Test {
 protected:
  MassExpiry() {
    keys_.pager().use({&tombstones_, &expired_});
    add_expired(2000);
    pass_a_second();
  }

  void add_expired(int count) {
    for (; count > 0; --count) keys_.key(0, std::to_string(++added_)).set("v", keys_.now() + 1);
  }
  void delete_a_hundred() {
    for (int slice = 0; slice < 50; ++slice) keys_.expire({keys_.now(), true});
  }
  void pass_a_second() {
    keys_.set_time(keys_.time() + 1'000'000'000);
    while (keys_.work()) continue;
  }
  // Returns whether any expired key went to disk.
  bool pages_out() {
    const auto before = expired_.puts;
    for (int step = 0; step < 200; ++step)
      keys_.page_out().step(keyspace::PageOut::Which::waiting, keys_.now());
    return expired_.puts > before;
  }

  Pages tombstones_;
  Pages expired_;
  keyspace::Keyspace keys_{"a", keyspace::ClockMode::hybrid, 0, /*slice=*/1};
  int added_ = 0;
};

TEST_F(MassExpiry, KeysStayInMemoryForAsLongAsManyAreBeingDeleted) {
  for (int second = 0; second < 10; ++second) {
    delete_a_hundred();
    pass_a_second();
    EXPECT_FALSE(pages_out());
    EXPECT_FALSE(keys_.page_out().is_behind());
  }
  for (int second = 0; second < 6; ++second) pass_a_second();
  EXPECT_TRUE(pages_out());
}

TEST_F(MassExpiry, KeysGoToDiskOnceMoreHaveComeThanWereDeleted) {
  delete_a_hundred();
  pass_a_second();
  add_expired(101);
  pass_a_second();
  EXPECT_TRUE(pages_out());
}

TEST_F(MassExpiry, PagingOutIsNotTakenForDeleting) {
  for (int second = 0; second < 3; ++second) {
    EXPECT_TRUE(pages_out());
    pass_a_second();
  }
}

TEST_F(MassExpiry, APageThatHasBeenReadAsksForAnotherTurn) {
  expired_.put("page", "bytes", /*may_replace=*/false);
  ASSERT_FALSE(expired_.prepare("page"));
  EXPECT_TRUE(keys_.work());
  EXPECT_FALSE(keys_.work());
}

TEST_F(Paging, ATombstoneOnDiskBeatsAnOlderWrite) {
  found_three();
  isolate("c");
  set("c");
  key("c", "h").put(kField, "old");
  erase("a");
  key("a", "h").remove(kField);
  wait(12);
  ASSERT_EQ(pages("a"), 2);
  expect_all_read("");
  EXPECT_FALSE(key("a", "h").exists());
}

TEST_F(Paging, AnElementsTombstoneStillCountsAfterALocalWriteHasPassedItBy) {
  found_three();
  isolate("c");
  key("c").add(kField, {.whole = 5});
  key("a").remove(kField);
  wait(12);
  key("a").add(kField, {.whole = 1});
  heal();
  for (const char* name : {"a", "b", "c"}) EXPECT_EQ(key(name).cell(kField).text().view(), "1");
}

TEST_F(Paging, ALocalWriteIsInTheEpochOfTheTombstoneOnDisk) {
  found_three();
  isolate("c");
  key("a").reset();
  erase("a");
  wait(12);
  ASSERT_EQ(pages("a"), 1);
  set("a");
  expect_all_read("v");
}

TEST_F(Paging, AnEpochOutlivesItsTombstone) {
  found_three();
  isolate("c");
  key("a").reset();
  erase("a");
  wait(12);
  expect_all_read("");
  EXPECT_EQ(key("a").epoch(), 1);
}

TEST_F(Paging, MemoryPressureDoesNotDeleteAKeyThatAnotherSiteHasRenewed) {
  engine_settings_.max_memory = 10'000;
  found_three();
  set("a");
  key("a").set_deadline(in(1000));
  world_.run_smoothly(10);
  isolate("a");
  key("b").set_deadline(in(100'000));
  wait(2);
  key("a", "large").set(std::string(20'000, 'x'));
  EXPECT_TRUE(world_["a"].engine().refusal(engine::Access::grow));
  expect_all_read("v");
}

TEST_F(Paging, PastItsLimitTheOldestExpiredKeysAreDeletedForReal) {
  engine_settings_.max_dormant = 2500;
  found_three();
  for (const char* name : {"oldest", "older", "k"})
    key("a", name).set(std::string(1000, 'v'), in(1000));
  world_.run_smoothly(10);
  isolate("c");
  for (const char* name : {"oldest", "older", "k"}) key("c", name).set_deadline(std::nullopt);
  wait(12);
  EXPECT_GE(logged("a", "filled --max-dormant") + logged("b", "filled --max-dormant"), 1);
  expect_all_read(std::string(1000, 'v'));
  EXPECT_TRUE(key("c", "older").exists());
  EXPECT_FALSE(key("c", "oldest").exists());
}

TEST_F(Paging, ATombstoneThatComesBackAfterACheckpointSurvivesACrash) {
  found_three();
  isolate("b");
  set("b");
  erase("a");
  page_out("a");
  finish_checkpoint("a");
  key("a").page_in({});
  wait(1);
  restart("a");
  EXPECT_EQ(tombstones("a"), 1);
  expect_all_read("");
}

TEST_F(Paging, NoCopyOnDiskOutlivesARestart) {
  found_three();
  key("a").put(kField, "old");
  key("a").set_deadline(in(100));
  world_.run_smoothly(10);
  world_.advance(200);
  page_out("a");
  ASSERT_EQ(pages("a"), 1);
  wait();
  finish_checkpoint("a");
  key("b").put(kOtherField, "new");
  key("b").set_deadline(in(100'000));
  wait();
  restart("a");
  EXPECT_EQ(key("a").elements(Kind::hash).size(), 1);
}

TEST_F(Paging, ASnapshotHasATombstoneThatComesBackWhileItReadsMemory) {
  found_three();
  isolate("c");
  erase("a");
  page_out("a");
  keyspace::Keyspace& keys = world_["a"].keyspace();
  keys.key(1, "later").set("v");
  keyspace::Snapshot snapshot(keys, 1);
  keyspace::Keyspace copy("");
  copy.merge(snapshot.next_chunk().value());
  key("a").page_in({});
  while (!snapshot.is_done())
    copy.merge(snapshot.next_chunk().value_or(keyspace::DeltaWriter().take()));
  EXPECT_EQ(copy.statistics().tombstones, 1);
}

TEST_F(Paging, ALiveKeyKeepsItsDeadlineThoughItsOwnCellHasNoValue) {
  found_three();
  isolate("c");
  erase("a");
  key("a").put(kField, "v");
  const Milliseconds deadline = in(100'000);
  key("a").set_deadline(deadline);
  page_out("a");
  EXPECT_EQ(key("a").deadline(), deadline);
}

TEST_F(Paging, AnExpiredKeyKeepsAFieldThatIsStampedPastItsDeadline) {
  found_three();
  key("a").put(kField, "v");
  wait();
  for (const char* name : {"a", "c"}) isolate(name);
  key("a").set_deadline(in(100));
  wait(1);
  key("b").put(kOtherField, "late");
  mend("a", "b");
  wait(12);
  page_out("a");
  EXPECT_EQ(key("a").cell(kOtherField).text().view(), "late");
}

TEST_F(Paging, AFlushDeletesExpiredKeysThatAreOnDisk) {
  found_three();
  set("a");
  expire_what_c_has_renewed();
  keyspace::Keyspace& keys = world_["a"].keyspace();
  while (!keys.prepare_flush(0)) world_.turn(world_["a"]);
  EXPECT_EQ(keys.pager().expired_in(0), 0);
  keys.flush(0);
  expect_all_read("");
  EXPECT_EQ(world_["a"].disk.expired.unprepared_takes, 0);
}

TEST_F(Paging, AFlushInAScriptDeletesThemToo) {
  found_three();
  set("a");
  expire_what_c_has_renewed();
  world_["a"].keyspace().flush(0);
  expect_all_read("");
}

TEST_F(Paging, ALargeKeyGoesAndComesBackWhole) {
  engine_settings_.slice = 4;
  found_three();
  for (int number = 0; number < 300; ++number)
    world_["a"].keyspace().key(0, "k").put({Kind::hash, std::to_string(number)}, "v");
  expire_what_c_has_renewed();
  world_.blocked.clear();
  for (int round = 0; round < 3000; ++round) {
    world_.run_smoothly(5, /*exchanges=*/1);
    const std::size_t size = world_["a"].keyspace().key(0, "k").elements(Kind::hash).size();
    ASSERT_TRUE(size == 0 || size == 300) << size;
  }
  EXPECT_EQ(key("a").elements(Kind::hash).size(), 300);
}

TEST_F(Paging, AWriteWhileALargeKeyIsBeingCopiedIsNotLost) {
  engine_settings_.slice = 4;
  found_three();
  isolate("c");
  keyspace::Keyspace& keys = world_["a"].keyspace();
  for (int number = 0; number < 300; ++number)
    keys.key(0, "k").put({Kind::hash, std::to_string(number)}, "v");
  key("a").set_deadline(in(10));
  world_.advance(20);
  keys.lapse();
  while (!keys.pager().is_copy_current())
    keys.page_out().step(keyspace::PageOut::Which::all, keys.now());
  key("a").set("v", in(100'000));
  page_out("a");
  expect_all_read("v");
}

TEST_F(Paging, AFullDiskDoesNotEmptyACache) {
  engine_settings_.max_memory = 50'000;
  engine_settings_.eviction = keyspace::kEvictionPolicies[1];
  found_three();
  isolate("c");
  Machine& a = world_["a"];
  a.disk.tombstones.is_full = true;
  for (int number = 0; number < 5000 && !a.engine().refusal(engine::Access::grow); ++number) {
    key("a", std::to_string(number)).set(std::string(100, 'v'));
    a.engine().after_write();
  }
  wait(1);
  EXPECT_TRUE(a.engine().refusal(engine::Access::grow));
  EXPECT_GT(a.keyspace().footprint().live, 24'000);
}

TEST_F(Paging, AFlushDoesNotWaitForAFullDisk) {
  engine_settings_.slice = 2;
  found_three();
  set("a");
  expire_what_c_has_renewed();
  world_["a"].disk.tombstones.is_full = true;
  for (int number = 0; number < 500; ++number) key("a", std::to_string(number)).erase();
  world_["a"].keyspace().prepare_flush(0);
  wait(1);
  EXPECT_EQ(statistics("a").paged_expired.pages, 0);
}

TEST_F(Paging, AFullDiskIsNamedWhenWritesAreRefused) {
  engine_settings_.max_memory = 10'000;
  found_three();
  isolate("c");
  Machine& a = world_["a"];
  a.disk.tombstones.is_full = true;
  for (int number = 0; number < 500; ++number) key("a", std::to_string(number)).erase();
  EXPECT_NE(a.engine()
                .refusal(engine::Access::grow)
                .value()
                .find("cannot be paged out: it was told to be full"),
            std::string::npos);
  a.disk.tombstones.is_full = false;
  EXPECT_FALSE(a.engine().refusal(engine::Access::grow));
}

}  // namespace
}  // namespace joinery::simulator
