// golden/link-1.bin is what a member b sends on a link in version 1: each kind of message, framed.

#include "simulator/world.hpp"

#include <gtest/gtest.h>

#include <fstream>

namespace joinery::replication {
namespace {

using keyspace::Kind;

std::vector<std::string> messages_of_b() {
  keyspace::Keyspace keys("b");
  keys.set_time(1'700'000'000'000'000'000);
  keys.key(0, "text").set("hello", 32'503'680'000'000);
  keys.key(1, "count").reset();
  keys.key(1, "count").add({}, {.whole = -12, .fraction = 5});
  keys.key(2, "hash").put({Kind::hash, "f"}, "v");
  keys.key(2, "hash").remove({Kind::hash, "gone"});
  keys.key(15, "scores").put({Kind::zset, "m"}, keyspace::ScoreBytes(1.5).view());
  const std::string batched = keys.batch().take();
  keys.key(3, "set").put({Kind::set, "m"}, "");
  const std::string chunked = keys.batch().take();

  const Roster roster{{{"a", {}}, {"b", {}}, {"c", {2, true, "host:7379"}}}};
  const History history{.applied = {{"b", {2, 77}}}, .runs = {{"b", {{77, 1, {}}}}}};
  const auto data = [](const Entry& entry) { return message_bytes(Data{{entry_bytes(entry)}}); };
  return {message_bytes(Hello{.cluster = "joinery",
                              .name = "b",
                              .run = 77,
                              .standing = {.generation = 1, .roster = roster}}),
          message_bytes(roster),
          message_bytes(Unwanted{{"b", "c"}}),
          data(Batch{"b", {1, 77}, VersionVector(), {batched}}),
          message_bytes(
              Report{"b", 1, 1'700'000'000'000, Ack{77, 1, roster.digest(), {{"b", {1, 77}}}}}),
          message_bytes(Report{"b", 2, 1'700'000'001'000}),
          message_bytes(Fetch()),
          message_bytes(Withdrawal()),
          message_bytes(Offer{keys.clock().time()}),
          data(Chunk{true, {chunked}}),
          data(SnapshotEnd{keys.clock().time(), history}),
          message_bytes(Welcome{roster}),
          message_bytes(Refusal{"that is all"})};
}

TEST(Formats, Version1IsWrittenAsItAlwaysWas) {
  std::string framed;
  for (const std::string& message : messages_of_b()) {
    ASSERT_LT(message.size(), 256);
    framed += std::string{static_cast<char>(message.size()), 0, 0, 0} + message;
  }
  std::ifstream file(TESTS_DIR "/replication/golden/link-1.bin", std::ios::binary);
  EXPECT_EQ(framed, std::string(std::istreambuf_iterator(file), {}));
}

TEST(Formats, Version1IsReadWhole) {
  simulator::Machine a({.name = "a", .peers = {"b"}});
  a.start(1, 0);
  Link& link = a.replica().open("");
  for (const std::string& message : messages_of_b()) {
    link.receive(message);
    a.replica().step();
    while (link.next_message()) continue;
  }
  keyspace::Keyspace& keys = a.keyspace();
  EXPECT_EQ(link.trouble(), "");
  EXPECT_EQ(keys.key(0, "text").deadline(), 32'503'680'000'000);
  EXPECT_EQ(keys.key(1, "count").text().view(), "-11.99999999999999995");
  EXPECT_EQ(keys.key(2, "hash").members(Kind::hash).size(), 1);
  EXPECT_EQ(keys.key(15, "scores").cell({Kind::zset, "m"}).score(), 1.5);
  EXPECT_EQ(keys.key(3, "set").kind(), Kind::set);
}

TEST(Formats, NoPartOfABatchThatIsCutShortIsMerged) {
  const std::vector<std::string> messages = messages_of_b();
  const std::string& batch = messages[3];
  simulator::Machine a({.name = "a", .peers = {"b"}});
  a.start(1, 0);
  Link& link = a.replica().open("");
  link.receive(messages[0]);
  link.receive(batch.substr(0, batch.size() - 1));
  EXPECT_EQ(link.trouble(), "a cannot read a message: the bytes end too soon");
  EXPECT_EQ(a.keyspace().statistics().keys, 0);
}

}  // namespace
}  // namespace joinery::replication
