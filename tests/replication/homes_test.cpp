// Histories of homes that random runs seldom make.

#include "keyspace/digest.hpp"
#include "replication/scripted_cluster.hpp"

namespace joinery::simulator {
namespace {

using replication::ArbiterRequest;
using Sent = std::shared_ptr<Operation>;

class Homes : public ScriptedCluster {
 protected:
  /// The home of "k" is a, where it is "first".
  void found_home(const std::string& standby = "", replication::Settings settings = {}) {
    settings.has_arbiter = !standby.empty();
    found({"a", "b", "c"}, settings);
    EXPECT_EQ(carry_out("a", {.standby = standby}), "");
    write("c", "first");
    wait(1);
  }

  std::string carry_out(const std::string& at, replication::HomeOrder order) {
    order.prefix.text = "k";
    const auto outcome = world_[at].replica().homes().order(std::move(order));
    while (!outcome->is_over) world_.run_smoothly(50);
    return outcome->error;
  }
  void force(const std::string& at) { EXPECT_EQ(carry_out(at, {.is_forced = true}), ""); }

  Sent write(const std::string& at, const std::string& value, const std::string& name = "k") {
    return world_.front.submit(world_[at], {name, [value](Machine&, keyspace::Key& key) {
                                              key.set(value);
                                              return "";
                                            }});
  }
  Sent read(const std::string& at) {
    return world_.front.submit(world_[at], {"k", [](Machine&, keyspace::Key& key) {
                                              return std::string(key.text().view());
                                            }});
  }
  static bool is_answered(const Sent& sent) { return sent->state == Operation::State::answered; }

  void pass(Milliseconds time) {
    for (; time > 0; time -= 50) world_.run_smoothly(50);
  }
  void wait_until_home(const std::string& name) {
    for (int left = 400; left > 0 && !world_[name].keyspace().routes().is_home_to_any(); --left)
      world_.run_smoothly(50);
    ASSERT_TRUE(world_[name].keyspace().routes().is_home_to_any());
  }

  void set_etcd_line(const std::string& name,
                     std::function<Etcd::Fate(const ArbiterRequest&)> fate) {
    world_.etcd.fate = [name, fate = std::move(fate)](const Machine& at,
                                                      const ArbiterRequest& request) {
      return at.name() == name ? fate(request) : Etcd::Fate();
    };
  }
  void cut_from_etcd(const std::string& name) {
    set_etcd_line(name, [](const ArbiterRequest&) { return Etcd::Fate{.arrives = false}; });
  }
  ReplicaId in_step() { return world_.etcd.titles.begin()->second.title.in_step; }

  void expect_all_come_to_read(const std::string& value) {
    heal();
    for (Machine& machine : world_.machines) {
      EXPECT_EQ(get(machine.name()), value) << machine.name();
      EXPECT_TRUE(digest(machine.keyspace()) == digest(world_["a"].keyspace())) << machine.name();
    }
  }
};

TEST_F(Homes, AnOldHomesUnsentResetIsVoid) {
  found_home();
  isolate("a");
  key("a").reset();
  force("b");
  expect_all_come_to_read("first");
  EXPECT_EQ(key("c").epoch(), 0);
}

TEST_F(Homes, ASnapshotThatHoldsAnOldHomesUnsentWriteIsVoid) {
  found_home("", {.max_journal = 1});
  isolate("a");
  write("a", "lost");
  wait(40);
  force("b");
  world_["b"].replica().pause("a", true);
  world_["c"].replica().pause("a", true);
  heal();
  EXPECT_GT(logged("b", "the snapshot is loaded"), 0);
  EXPECT_EQ(get("b"), "first");
  world_["b"].replica().pause("a", false);
  world_["c"].replica().pause("a", false);
  expect_all_come_to_read("first");
}

TEST_F(Homes, TwoTakeOversInARowEndWithTheLastHomesHistory) {
  found_home();
  isolate("a");
  write("a", "lost at a");
  force("b");
  write("b", "second");
  wait(1);
  isolate("b");
  write("b", "lost at b", "k2");
  force("c");
  expect_all_come_to_read("second");
  EXPECT_FALSE(key("a", "k2").exists());
}

TEST_F(Homes, AMoveBackDoesNotReviveWhatATakeOverLost) {
  found_home();
  isolate("a");
  write("a", "lost");
  force("b");
  world_.blocked.clear();
  pass(1000);
  EXPECT_EQ(carry_out("a", {}), "");
  expect_all_come_to_read("first");
}

TEST_F(Homes, OfTwoTakeOversAtOnceOneWinsWhole) {
  found_home();
  isolate("a");
  isolate("b");
  force("b");
  force("c");
  write("b", "b's", "k2");
  write("c", "c's");
  expect_all_come_to_read("c's");
  EXPECT_FALSE(key("b", "k2").exists());
}

TEST_F(Homes, LaterMovesOnTheOtherSideDoNotUndoATakeOver) {
  found_home();
  isolate("b");
  force("b");
  write("b", "forced");
  EXPECT_EQ(carry_out("c", {}), "");
  EXPECT_EQ(carry_out("a", {}), "");
  expect_all_come_to_read("forced");
}

TEST_F(Homes, AMemberThatIsOnlyBehindKeepsItsCells) {
  found_home();
  cut("a", "c");
  world_["b"].replica().pause("c", true);
  write("a", "second");
  wait(1);
  world_.kill(world_["a"]);
  force("b");
  world_["b"].replica().pause("c", false);
  wait();
  EXPECT_EQ(get("c"), "second");
  EXPECT_EQ(logged("c", "dropped"), 0);
}

TEST_F(Homes, WhatIsPagedOutIsDroppedToo) {
  found_home();
  isolate("a");
  key("a").erase();
  wait(10);
  ASSERT_EQ(world_["a"].keyspace().statistics().paged_tombstones.pages, 1);
  force("b");
  expect_all_come_to_read("first");
}

TEST_F(Homes, ASettingWaitsForEveryMembersWrites) {
  found({"a", "b", "c"});
  world_["c"].replica().pause(std::nullopt, true);
  write("c", "early");
  EXPECT_TRUE(carry_out("a", {}).starts_with("TIMEOUT"));
  world_["c"].replica().pause(std::nullopt, false);
  EXPECT_EQ(carry_out("a", {}), "");
  expect_all_come_to_read("early");
}

TEST_F(Homes, AReadWaitsForTheStandbyToHoldWhatItShows) {
  found_home("b");
  isolate("a");
  cut_from_etcd("a");
  write("a", "lost");
  const Sent seen = read("a");
  wait_until_home("b");
  EXPECT_FALSE(is_answered(seen));
  EXPECT_EQ(seen->reply, "lost");
  EXPECT_EQ(get("b"), "first");
}

TEST_F(Homes, AHomeThatWakesAfterATakeOverAnswersNothing) {
  found_home("b");
  const Sent unsent = write("a", "lost");
  world_["a"].is_frozen = true;
  wait_until_home("b");
  write("b", "second");
  wait(1);
  cut_from_etcd("a");
  world_.thaw(world_["a"]);
  wait(15);
  EXPECT_FALSE(is_answered(unsent));
  expect_all_come_to_read("second");
}

TEST_F(Homes, TheLeaseIsCheckedAfterTheCommand) {
  found_home("b");
  world_["a"].is_frozen = true;
  wait_until_home("b");
  isolate("a");
  cut_from_etcd("a");
  world_.thaw(world_["a"]);
  const Sent stale = read("a");
  wait(1);
  EXPECT_EQ(stale->runs, 1);
  EXPECT_FALSE(is_answered(stale));
}

TEST_F(Homes, ALeaseCountsFromBeforeItWasAskedFor) {
  found_home("b");
  set_etcd_line("a", [this](const ArbiterRequest& request) {
    const bool is_own = world_.etcd.titles.begin()->second.title.term.writer == ReplicaId("a");
    return Etcd::Fate{.arrives = is_own && !request.swap, .back = 2900};
  });
  isolate("a");
  wait_until_home("b");
  const Sent stale = read("a");
  pass(200);
  EXPECT_FALSE(is_answered(stale));
}

TEST_F(Homes, ForceWaitsOutTheLease) {
  found_home("b");
  isolate("a");
  pass(2500);
  cut_from_etcd("a");
  const auto outcome = world_["c"].replica().homes().order({{0, "k"}, true, "", true});
  wait_until_home("c");
  EXPECT_FALSE(world_["a"].keyspace().routes().is_home_to_any());
}

TEST_F(Homes, RepliesWaitUntilTheStandbyIsKnownToBeOut) {
  found_home("b");
  set_etcd_line("a",
                [](const ArbiterRequest& request) { return Etcd::Fate{.arrives = !request.swap}; });
  isolate("a");
  const Sent lost = write("a", "lost");
  wait_until_home("b");
  EXPECT_FALSE(is_answered(lost));
}

TEST_F(Homes, ADelayedInCannotLandAfterAnOut) {
  found_home("b");
  isolate("b");
  write("a", "second");
  wait(4);
  ASSERT_EQ(in_step().name(), "");
  bool has_asked = false;
  set_etcd_line("a", [&](const ArbiterRequest& request) {
    const bool is_in = request.swap && request.swap->second.title.in_step != ReplicaId();
    has_asked |= is_in;
    return Etcd::Fate{.there = is_in ? 8000 : 0};
  });
  world_.blocked.clear();
  for (int left = 200; left > 0 && !has_asked; --left) pass(50);
  ASSERT_TRUE(has_asked);
  isolate("b");
  const Sent alone = write("a", "alone");
  for (int left = 200; left > 0; --left) {
    pass(50);
    ASSERT_EQ(in_step().name(), "");
  }
  EXPECT_TRUE(is_answered(alone));
}

TEST_F(Homes, AnIdleStandbyGoesOutAndComesBackIn) {
  found_home("b");
  isolate("b");
  wait(8);
  EXPECT_EQ(in_step().name(), "");
  heal();
  EXPECT_EQ(in_step().name(), "b");
  isolate("b");
  wait(4);
  heal();
  EXPECT_EQ(in_step().name(), "b");
}

TEST_F(Homes, AHomeThatRestartsWhileItsStandbyIsOutKeepsItsPlace) {
  found_home("b");
  isolate("b");
  wait(4);
  world_.kill(world_["a"]);
  wait(10);
  world_.start(world_["a"]);
  heal();
  EXPECT_EQ(logged("b", "taking over"), 0);
  EXPECT_EQ(in_step().name(), "b");
}

TEST_F(Homes, AStandbyTakesAnUnlockOnlyAfterTheWriteBeforeIt) {
  found_home("b");
  world_["a"].replica().pause("b", true);
  world_["c"].replica().pause("b", true);
  world_["c"].keyspace().key(0, "guarded").set("new");
  write("c", "unlocked");
  pass(50);
  world_["a"].replica().pause("b", false);
  for (int left = 3; left > 0; --left) world_.run_smoothly(0);
  EXPECT_EQ(get("b"), "unlocked");
  EXPECT_EQ(key("b", "guarded").text().view(), "new");
}

TEST_F(Homes, ACommandBringsTheWritesThatAThirdMemberHasHeldBack) {
  found_home();
  world_["c"].replica().pause("a", true);
  write("c", "v", "guarded");
  wait(1);
  const Sent sent = write("b", "second");
  wait(1);
  EXPECT_TRUE(is_answered(sent));
  EXPECT_TRUE(key("a", "guarded").exists());
}

TEST_F(Homes, ACommandRunsOnceThoughItsLinkIsReset) {
  found_home();
  for (const bool has_arrived : {false, true}) {
    const Sent sent = write("b", "second");
    world_.turn(world_["b"]);
    if (has_arrived) world_.run_smoothly(0, 2);
    for (Connection& connection : world_.connections) World::reset(connection);
    wait(2);
    EXPECT_TRUE(is_answered(sent));
    EXPECT_EQ(sent->runs, 1);
  }
}

TEST_F(Homes, ACommandThatWasGivenUpOnDoesNotRunLater) {
  found_home();
  isolate("b");
  const Sent sent = write("b", "late");
  wait(40);
  EXPECT_EQ(sent->state, Operation::State::unknown);
  expect_all_come_to_read("first");
}

}  // namespace
}  // namespace joinery::simulator
