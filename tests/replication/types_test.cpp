// Histories of lists, bit patches and splices that random runs rarely reach.

#include "keyspace/types/copy.hpp"
#include "keyspace/types/list.hpp"
#include "scripted_cluster.hpp"

namespace joinery::simulator {
namespace {

using keyspace::List;
using keyspace::Side;

class Types : public ScriptedCluster {
 protected:
  void with_list(const std::string& name, const auto& change, std::string_view key_name = "k") {
    keyspace::Key list_key = key(name, key_name);
    List list(list_key);
    change(list);
  }

  void push(const std::string& name, std::string_view element, std::string_view key_name = "k") {
    with_list(name, [&](List& list) { list.push(Side::right, {&element, 1}); }, key_name);
  }

  void set_bit(const std::string& name, std::uint32_t offset) {
    key(name).set_bits(std::array{keyspace::BitPatch{offset, true}});
  }
  void append(const std::string& name, std::string_view bytes) {
    key(name).splice(get(name).size(), bytes);
  }

  std::size_t length_at(const std::string& name) {
    return key(name).elements(keyspace::Kind::list).size();
  }
  std::size_t drafts_at(const std::string& name) { return world_[name].keyspace().drafts().size(); }

  const std::string long_text_ = std::string(5000, 't');
};

TEST_F(Types, AnElementThatIsPoppedDeletedAndSetAtOnceStaysGone) {
  found({"a", "b", "c"});
  push("a", "x");
  wait();
  for (const char* name : {"a", "b", "c"}) isolate(name);
  with_list("a", [](List& list) { list.pop(Side::left, [](std::string_view) {}); });
  erase("b");
  with_list("c", [](List& list) { list.set(0, "y"); });
  heal();
  EXPECT_EQ(length_at("a") + length_at("b") + length_at("c"), 0);
}

TEST_F(Types, AListThatIsRenamedOntoAKeyDeletedSinceItsPushesKeepsItsElements) {
  found({"a", "b"});
  push("a", "x", "source");
  erase("a");
  keyspace::Key source = key("a", "source");
  keyspace::Key target = key("a");
  copy_over(source, target);
  wait();
  EXPECT_EQ(length_at("b"), 1);
}

TEST_F(Types, PatchesAreFoldedAndAnEvictionStillRemovesThemAll) {
  found({"a", "b"});
  isolate("b");
  set_bit("a", 1);
  set_bit("b", 7);
  heal();
  EXPECT_FALSE(key("a").has_overlays());
  EXPECT_EQ(get("a"), "A");
  key("a").evict();
  wait();
  EXPECT_FALSE(key("b").exists());
}

TEST_F(Types, APatchIsNotFoldedAcrossADeadline) {
  found({"a", "b"});
  set_bit("b", 1);
  wait();
  world_["a"].skew = -20'000;  // So it is long before the expiry can be written.
  restart("a");
  isolate("b");
  key("a").set_deadline(world_["b"].keyspace().now() + 100);
  wait(1);
  set_bit("b", 7);
  heal();
  EXPECT_EQ(get("b"), "\1");
}

TEST_F(Types, APatchIsNotFoldedWhileAMemberMayYetWriteAnExpiryBeforeIt) {
  found({"a", "b", "c", "d"});
  set_bit("a", 0);
  wait();
  isolate("b");
  isolate("d");
  key("a").set_deadline(world_["a"].keyspace().now() + 500);
  key("d").set_deadline(world_["d"].keyspace().now() + 1'000'000);
  wait(1);
  set_bit("b", 9);
  for (const char* name : {"a", "c"}) mend("b", name);
  wait();
  isolate("c");
  for (const char* name : {"a", "b"}) mend("d", name);
  wait();
  set_bit("c", 20);
  heal();
  for (const char* name : {"a", "b", "d"}) EXPECT_EQ(get(name), get("c"));
}

TEST_F(Types, ALoneNodeKeepsWhatItAppendsToAFoldedValue) {
  found({"a"});
  set_bit("a", 40'000);
  wait();
  append("a", "!");
  wait();
  restart("a");
  EXPECT_EQ(get("a").size(), 5002);
}

TEST_F(Types, ASpliceBeatsAnEarlierOverwriteThatItHadNotSeen) {
  found({"a", "b"});
  append("b", long_text_);
  wait();
  isolate("b");
  set("a");
  finish_checkpoint("a");
  restart("a");
  append("b", "!");
  heal();
  EXPECT_EQ(get("a"), long_text_ + '!');
}

TEST_F(Types, ADraftGoesOnceItsWriterHasSeenItLoseThoughAnotherMemberIsAway) {
  found({"a", "b", "c"});
  isolate("c");
  append("b", long_text_);
  wait();
  set("a");
  EXPECT_EQ(drafts_at("a"), 1);
  wait();
  EXPECT_EQ(drafts_at("a"), 0);
}

TEST_F(Types, ASpliceThatComesWhileASnapshotIsLoadedWaitsForItsValue) {
  found({"a", "b", "c"}, {.max_journal = 1, .chunk_bytes = 1});
  isolate("a");
  for (int number = 0; number < 500; ++number)
    world_["b"].keyspace().key(0, std::to_string(number)).set("v");
  const auto edit = [&](std::size_t offset) {
    world_["c"].keyspace().key(15, "last").splice(offset, "x");
  };
  edit(5000);
  wait(40);
  world_.blocked = {{"a", "c"}, {"c", "a"}};
  for (int round = 0; round < 1000 && !world_["a"].ledger().is_loading(); ++round)
    world_.run_smoothly(10, 1);
  ASSERT_TRUE(world_["a"].ledger().is_loading());
  world_.blocked.clear();
  edit(5001);
  wait(60);
  EXPECT_EQ(world_["a"].keyspace().key(15, "last").text_size(), 5002);
}

}  // namespace
}  // namespace joinery::simulator
