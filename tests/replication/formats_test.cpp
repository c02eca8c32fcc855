// golden/link-1.bin is what a member b sends on a link in version 1: each kind of message, framed.
// golden/posts-1.bin is the same for a hub: each kind of post, framed.
// golden/level-2.bin has what level 2 adds to both.

#include "keyspace/types/group.hpp"
#include "keyspace/types/hyperloglog.hpp"
#include "keyspace/types/list.hpp"
#include "simulator/world.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <ranges>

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
  const auto data = [](const Entry& entry) {
    return message_bytes(Data{{entry_bytes(Level::one, entry)}});
  };
  return {message_bytes(Hello{.cluster = "joinery",
                              .name = "b",
                              .run = 77,
                              .state = {.generation = 1, .roster = roster}}),
          message_bytes(roster),
          message_bytes(Unwanted{{"b", "c"}}),
          data(Batch{"b", {1, 77}, VersionVector(), {batched}}),
          message_bytes(
              Report{"b", 1, 1'700'000'000'000, Ack{77, 1, roster.digest(), {{"b", {1, 77}}}}}),
          message_bytes(Report{"b", 2, 1'700'000'001'000}),
          message_bytes(Acceptance()),
          message_bytes(Withdrawal()),
          message_bytes(Offer{keys.clock().time()}),
          data(Chunk{true, {chunked}}),
          data(SnapshotEnd{keys.clock().time(), history}),
          message_bytes(Welcome{roster}),
          message_bytes(Refusal{"that is all"})};
}

std::vector<std::string> pieces_of_b() {
  const std::vector<std::string> messages = messages_of_b();
  const auto hello = std::get<Hello>(read_message(messages[0]));
  const std::string_view batch = std::get<Data>(read_message(messages[3])).entry.bytes;
  const Ack ack{77, 1, hello.state.roster.digest(), {{"b", {1, 77}}}};
  std::vector<std::string> pieces;
  for (const hub::Body& body : std::vector<hub::Body>{
           hub::Status{hello.state, 1, 1'700'000'000'000, ack, {5, 6, 1}, {false, {"c"}}},
           hub::Heartbeat{1'700'000'001'000, 1, 2, 1'700'000'001'000, true, false},
           hub::StatusRequest{ack.durable}, hub::Batches{{}, {batch}},
           hub::RepairRequest{false, ack.durable, {"a"}},
           hub::RepairPart{1, 1, 0, true, {messages[9]}},
           hub::RepairPart{1, 1, 1, false, {messages[10]}}, hub::RepairReceipt{1, 0},
           hub::RefusalPost{1, {"that is all"}}}) {
    const std::string post = hub::post_bytes({{Level::one, "b", 1, 77}, body});
    pieces.push_back(wire::bytes_of(hub::PieceHead{77, pieces.size(), 0, post.size()}) + post);
  }
  return pieces;
}

void expect_golden(const std::vector<std::string>& messages, const std::string& name) {
  std::string framed;
  for (const std::string& message : messages) {
    framed += std::string{static_cast<char>(message.size()),
                          static_cast<char>(message.size() >> 8U), 0, 0} +
              message;
  }
  std::ifstream file(TESTS_DIR "/replication/golden/" + name, std::ios::binary);
  EXPECT_EQ(framed, std::string(std::istreambuf_iterator(file), {}));
}

TEST(Formats, Version1IsWrittenAsItAlwaysWas) {
  expect_golden(messages_of_b(), "link-1.bin");
  expect_golden(pieces_of_b(), "posts-1.bin");
}

std::vector<std::string> level_2_of_b() {
  keyspace::Keyspace keys("b");
  keys.set_time(1'700'000'000'000'000'000);
  keys.set_level(Level::two);
  keys.key(0, "gone").erase();
  keys.key(0, "count").set("1", 32'503'680'000'000);
  keys.key(0, "count").add({}, {.whole = 1});
  const std::string deltas = keys.batch().take();
  keyspace::ReadList list;
  list.add(3, "hot");
  const std::string read = list.take();
  const RunId run = with_traits(77, {Level::two, true});
  const Reads reads{"b", run, 1, {read}};
  const Roster roster{{{"a", {}}, {"b", {}}}};
  return {message_bytes(Hello{.level = Level::two,
                              .cluster = "joinery",
                              .name = "b",
                              .run = run,
                              .state = {.generation = 1, .roster = roster}}),
          message_bytes(
              Data{{entry_bytes(Level::two, Batch{"b", {1, run}, VersionVector(), {deltas}})}}),
          message_bytes(reads), hub::post_bytes({{Level::two, "b", 1, run}, reads})};
}

TEST(Formats, Version2IsWrittenAsItAlwaysWas) { expect_golden(level_2_of_b(), "level-2.bin"); }

std::vector<std::string> types_and_messages_of_b() {
  keyspace::Keyspace keys("b", keyspace::ClockMode::hybrid, 0, /*slice=*/1);
  keys.set_time(1'700'000'000'000'000'000);
  keys.set_level(Level::two);
  const RunId run = with_traits(77, {Level::two, true});
  std::vector<std::string> all;
  const auto write = [&](const auto& change) {
    keyspace::Key key = keys.key(0, "k");
    change(key);
    key.erase();
    all.push_back(keys.batch().take());
  };
  write([](keyspace::Key& key) {
    keyspace::List list(key);
    list.push(keyspace::Side::left, std::array<std::string_view, 2>{"a", "b"});
    list.insert(1, "c");
    list.set(0, "d");
    list.pop(keyspace::Side::right, [](std::string_view) {});
  });
  write([](keyspace::Key& key) {
    keyspace::Stream stream(key);
    stream.add({1, 2}, std::array<std::string_view, 2>{"f", "v"});
    keyspace::Group group(stream, "g");
    group.create({});
    group.deliver(group.new_entries(1));
    group.set_pending({1, 2}, {"c", 5});
    group.set_seen_at("c", 5);
    stream.remove({1, 2});
  });
  write([](keyspace::Key& key) { key.set_bits(std::array{keyspace::BitPatch{9, true}}); });
  write([](keyspace::Key& key) {
    keyspace::HyperLogLog(key).raise(std::array{keyspace::sketch::raise_for("e")});
  });
  write([](keyspace::Key& key) {
    key.splice(20, "a");
    key.splice(21, "b");
  });
  keys.close_drafts();
  all.push_back(keys.batch().take());

  const InterestBucket bucket{"b", run, 7, 1, {{"cnews", 2}}};
  const Bundle bundle{"b", run, 1, 5, {"a"}, {"\5cnews\2hi"}};
  for (const Message& message : std::vector<Message>{bucket, bundle, BundleReceipt{run, 1}})
    all.push_back(message_bytes(message));
  for (const hub::Body& body : std::vector<hub::Body>{
           bucket, hub::InterestSum{3}, hub::InterestRequest(), bundle, BundleReceipt{run, 1}})
    all.push_back(hub::post_bytes({{Level::two, "b", 1, run}, body}));
  return all;
}

TEST(Formats, TheTypesAndMessagesOfVersion2AreWrittenAsTheyAlwaysWere) {
  expect_golden(types_and_messages_of_b(), "level-2-types.bin");
}

std::vector<std::string> records_of_homes() {
  const Prefix prefix{1, "jobs:"};
  const VersionVector batches{{"b", {3, 77}}};
  const Term term{{5, "b"}, true, "a", true, 3, batches, batches, {4, "b"}, {"c"}, true};
  const Stance stance{
      batches, {{prefix, {6, 2}}}, {{prefix, {term.id, "a", "b", batches}}}, {{prefix, term.id}}};
  const HomeNote note{{prefix},           batches, true, Opening{prefix, term, 99, {"a"}}, stance,
                      {{prefix, term.id}}};
  std::vector<std::string> all{
      entry_bytes(Level::two, Batch{"b", {4, 77}}, note),
      entry_bytes(Level::two, SnapshotEnd{9}, {{{prefix, term}}, {{"b", stance}}, {prefix}})};
  for (const Packet::Body& body : std::initializer_list<Packet::Body>{
           Segment{2, 1, batches, {{Frame::Kind::data, true, 7, 0, "bytes"}}}, Want{batches},
           Probe{batches, stance.lacks}, Holding{batches, stance.lacks},
           HandoverRequest{prefix, term.id, "b"}})
    all.push_back(message_bytes(Packet{"b", 77, 1, "a", 78, body}));
  return all;
}

TEST(Formats, HomesAreWrittenAsTheyAlwaysWere) {
  const std::vector<std::string> records = records_of_homes();
  expect_golden(records, "level-2-homes.bin");
  EXPECT_EQ(entry_bytes(Level::two, Batch{"b", {4, 77}}, home_note_of(records[0])), records[0]);
  EXPECT_EQ(entry_bytes(Level::two, SnapshotEnd{9}, home_state_of(records[1])), records[1]);
}

TEST(Formats, Version2IsReadWholeAndRaisesTheFolder) {
  simulator::Machine a({.name = "a", .peers = {"b"}});
  a.start([] { return 1; }, 0);
  Link& link = a.replica().open("");
  for (const std::string& message : level_2_of_b() | std::views::take(3)) link.receive(message);
  EXPECT_EQ(link.problem(), "");
  EXPECT_EQ(a.disk.level(), Level::two);
  EXPECT_EQ(a.keyspace().key(0, "count").own().deadline.carried.value, 32'503'680'000'000);
  EXPECT_TRUE(a.keyspace().key(0, "gone").own().deadline.is_deleted);
}

TEST(Formats, AFieldThatIsNotKnownIsSkipped) {
  std::string entry = entry_bytes(Level::two, MemberState{.generation = 7});
  entry.insert(1, wire::bytes_of(900, std::string("from a later program")));
  EXPECT_EQ(std::get<MemberState>(read_entry(entry)).generation, 7);
}

TEST(Formats, PostsOfVersion1AreReadWhole) {
  simulator::Machine a({.name = "a", .peers = {"b"}, .top_level = Level::one, .has_hub = true});
  a.start([] { return 1; }, 0);
  hub::Hub& hub = *a.replica().hub();
  hub.connect(SIZE_MAX);
  hub.set_drained(hub::Lane::status, true);
  for (const std::string& piece : pieces_of_b()) {
    hub.receive(hub::Lane::mail, piece, 0);
    a.replica().step();
  }
  EXPECT_EQ(a.keyspace().key(0, "text").deadline(), 32'503'680'000'000);
  EXPECT_EQ(a.keyspace().key(3, "set").kind(), Kind::set);
  EXPECT_EQ(a.replica().peer_statuses().at(0).problem, "that is all");
}

TEST(Formats, Version1IsReadWhole) {
  simulator::Machine a({.name = "a", .peers = {"b"}});
  a.start([] { return 1; }, 0);
  Link& link = a.replica().open("");
  for (const std::string& message : messages_of_b()) {
    link.receive(message);
    a.replica().step();
    while (link.next_message()) continue;
  }
  keyspace::Keyspace& keys = a.keyspace();
  EXPECT_EQ(link.problem(), "");
  EXPECT_EQ(keys.key(0, "text").deadline(), 32'503'680'000'000);
  EXPECT_EQ(keys.key(1, "count").text().view(), "-11.99999999999999995");
  EXPECT_EQ(keys.key(2, "hash").elements(Kind::hash).size(), 1);
  EXPECT_EQ(keys.key(15, "scores").cell({Kind::zset, "m"}).score(), 1.5);
  EXPECT_EQ(keys.key(3, "set").kind(), Kind::set);
}

TEST(Formats, NoPartOfABatchThatIsCutShortIsMerged) {
  const std::vector<std::string> messages = messages_of_b();
  const std::string& batch = messages[3];
  simulator::Machine a({.name = "a", .peers = {"b"}});
  a.start([] { return 1; }, 0);
  Link& link = a.replica().open("");
  link.receive(messages[0]);
  link.receive(batch.substr(0, batch.size() - 1));
  EXPECT_EQ(link.problem(), "a cannot read a message: the bytes end too soon");
  EXPECT_EQ(a.keyspace().statistics().keys, 0);
}

}  // namespace
}  // namespace joinery::replication
