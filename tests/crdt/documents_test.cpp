#include "crdt/golden.hpp"
#include "crdt/histories.hpp"
#include "crdt/notebook.hpp"

namespace joinery::samples {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Folders = joinery::Tree<std::string>;
using Notes = Map<std::string, Note>;

template <class State>
void exchange(State& a, State& b) {
  a.merge(b.missing(a.summary()));
  b.merge(a.missing(b.summary()));
  EXPECT_EQ(a, b);
}

List<int> list_of(std::initializer_list<int> numbers) {
  List<int> list;
  for (const int number : numbers) list.push_back("origin", number);
  return list;
}

std::vector<int> numbers_in(const List<int>& list) { return {list.begin(), list.end()}; }

std::string drawn(const Folders& tree, const ItemId& parent = kTreeRoot) {
  std::string drawing;
  for (const ItemId& item : tree.children(parent))
    drawing += tree[item] + "(" + drawn(tree, item) + ")";
  return drawing;
}

ItemId add_folder(Folders& tree, const ItemId& parent, const std::string& name) {
  tree.insert("origin", parent, tree.child_count(parent), name);
  return tree.children(parent).back();
}

TEST(Documents, EqualStatesReadAlikeHoweverTheyWereReached) {
  expect_for_all([](const History& history) {
    Cluster<Notebook> cluster(history);
    std::ranges::shuffle(cluster.deltas, std::mt19937(history.size()));
    Notebook shuffled;
    for (const Notebook& delta : cluster.deltas) shuffled.merge(decode<Notebook>(encode(delta)));
    auto& [a, b, c] = cluster.states;
    const bool loads_alike = picture_of(decode<Notebook>(encode(c))) == picture_of(c);
    a.merge(b);
    a.merge(c.missing(a.summary()));
    return loads_alike && picture_of(a) == picture_of(shuffled) &&
           a.summary() == shuffled.summary();
  });
}

TEST(List, ConcurrentMovesOfAnItemLeaveItOnce) {
  List<int> a = list_of({1, 2, 3, 4});
  List<int> b = a;
  const ItemId two = a.id(1);
  a.move("a", 1, 0);
  b.move("b", 1, 3);
  exchange(a, b);
  EXPECT_THAT(numbers_in(a), ElementsAre(1, 3, 4, 2));
  a.move("a", 3, 1);  // It has seen b's move, so it wins.
  exchange(a, b);
  EXPECT_EQ(b.index_of(two), 1);
}

TEST(List, AnEraseBeatsAConcurrentMoveAndEdit) {
  List<Task> a;
  a.push_back("a");
  a.push_back("a");
  a[0].title.insert("a", 0, "secret");
  List<Task> b = a;
  auto handle = b[0];
  a.erase(0);
  handle.done.enable("b");
  b.move("b", 0, 1);
  EXPECT_EQ(handle.title.str(), "secret");
  exchange(a, b);
  EXPECT_EQ(b.size(), 1);
  EXPECT_THAT(encode(b), testing::Not(HasSubstr("secret")));
  EXPECT_FALSE(handle.done.value());
  EXPECT_THROW(handle.title.insert("b", 0, "x"), std::out_of_range);
}

TEST(List, ABadIndexThrowsAndChangesNothing) {
  List<int> list = list_of({1, 2});
  EXPECT_THROW(list.insert("a", 3, 9), std::out_of_range);
  EXPECT_THROW(list.erase(1, 2), std::out_of_range);
  EXPECT_THROW(list.move("a", 2, 0), std::out_of_range);
  EXPECT_THROW(list.move("a", 0, 2), std::out_of_range);
  EXPECT_THROW((void)list[2], std::out_of_range);
  EXPECT_THROW((void)list[ItemId()], std::out_of_range);
  EXPECT_EQ(list, list_of({1, 2}));
}

TEST(List, ItemsMayBeErasedWhileItIsIterated) {
  List<int> list = list_of({1, 2, 3, 4});
  std::vector<int> visited;
  for (const int number : list) {
    visited.push_back(number);
    list.erase(0, 2);
  }
  EXPECT_THAT(visited, ElementsAre(1, 3));
}

TEST(Tree, OfTwoMovesThatWouldMakeACycleOneIsSkipped) {
  Folders a;
  const ItemId x = add_folder(a, kTreeRoot, "x");
  const ItemId y = add_folder(a, kTreeRoot, "y");
  Folders b = a;
  a.move("a", x, y, 0);
  b.move("b", y, x, 0);
  exchange(a, b);
  EXPECT_EQ(drawn(a), "y(x())");
  EXPECT_EQ(drawn(b), "y(x())");
}

TEST(Tree, ChildrenKeepTheirOrder) {
  Folders tree;
  const ItemId x = add_folder(tree, kTreeRoot, "x");
  const ItemId y = add_folder(tree, x, "y");
  const ItemId z = add_folder(tree, kTreeRoot, "z");
  tree.insert("a", x, 0, "w");
  tree.move("a", z, x, 1);
  EXPECT_EQ(drawn(tree), "x(w()z()y())");
  tree.move("a", z, x, 2);
  EXPECT_EQ(drawn(tree), "x(w()y()z())");
  EXPECT_EQ(tree.index_of(y), 1);
  EXPECT_EQ(tree.parent(y), x);
  const Folders before = tree;
  EXPECT_THROW(tree.move("a", x, y, 0), std::invalid_argument);
  EXPECT_THROW(tree.move("a", z, x, 3), std::out_of_range);
  EXPECT_THROW(tree.remove(kTreeRoot), std::out_of_range);
  EXPECT_EQ(tree, before);
}

TEST(Tree, ARemoveTakesWhatItSawAndHidesWhatIsPutUnderThat) {
  Folders a;
  const ItemId x = add_folder(a, kTreeRoot, "x");
  const ItemId inner = add_folder(a, x, "inner");
  const ItemId y = add_folder(a, kTreeRoot, "y");
  add_folder(a, kTreeRoot, "z");
  Folders b = a;
  a.remove(x);
  b.move("b", inner, kTreeRoot, 0);
  b.move("b", y, x, 0);
  exchange(a, b);
  EXPECT_EQ(drawn(b), "z()");
  EXPECT_FALSE(b.contains(y));
  EXPECT_EQ(b[y], "y");
  EXPECT_THROW((void)b[inner], std::out_of_range);
}

TEST(Map, ARemoveTakesTheWholeRecordThoughAMemberWasBeingEdited) {
  Notes a;
  a["k"].body.insert("a", 0, "text");
  a["k"].likes.increment("a", 5);
  Notes b = a;
  a.remove("a", "k");
  b["k"].colour.set("b", "red");
  b["k"].likes.increment("b", 1);
  exchange(a, b);
  EXPECT_TRUE(b.empty());
  b["k"].likes.increment("b", 2);
  exchange(a, b);
  EXPECT_EQ(a["k"].likes.value(), 2);
  EXPECT_EQ(a["k"].colour.value(), std::nullopt);
  EXPECT_EQ(a["k"].body.str(), "");
}

TEST(Map, ConcurrentInsertsOfAKeyShareItsValue) {
  Notes a;
  Notes b;
  a["k"].likes.increment("a", 1);
  a["k"].rating.set("a", 3);
  a["k"].shared.enable("a");
  a["k"].colour.set("a", "red");
  b["k"].likes.decrement("b", 5);
  b["k"].rating.set("b", 4);
  b["k"].shared.disable("b");
  b["k"].colour.set("b", "blue");
  exchange(a, b);
  EXPECT_EQ(a.size(), 1);
  EXPECT_EQ(a["k"].likes.value(), -4);
  EXPECT_THAT(a["k"].rating.values(), ElementsAre(3, 4));
  EXPECT_FALSE(a["k"].shared.value());
  EXPECT_EQ(a["k"].colour.value(), "blue");
  a["k"].colour.set("a", "green");
  exchange(a, b);
  EXPECT_EQ(b["k"].colour.value(), "green");
}

TEST(Map, AKeyStaysUntilItIsRemovedAndComesOnlyWithAWrite) {
  Map<int, EnableWinsFlag> flags;
  EXPECT_EQ(flags[7].disable(), decltype(flags)());
  for (const int key : {300, -1, 2}) flags[key].enable("a");
  flags[2].disable();
  std::string seen;
  for (const auto& [key, flag] : flags) seen += std::to_string(key) + (flag.value() ? "+ " : "- ");
  EXPECT_EQ(seen, "-1+ 2- 300+ ");

  Notes notes;
  EXPECT_THROW(notes["k"].body.insert("a", 1, "x"), std::out_of_range);
  EXPECT_EQ(notes, Notes());
}

TEST(Map, ACounterCountsEachStepOnceWhileDeltasAreOutOfOrder) {
  Notes writer;
  Notes reader;
  reader.merge(writer["k"].likes.increment("a", 1));
  writer["k"].likes.increment("a", 10);
  reader.merge(writer["k"].likes.increment("a", 100));
  EXPECT_EQ(reader["k"].likes.value(), 111);
}

struct LaterTask {
  PnCounter minutes;
  Text title;
  JOINERY_RECORD(LaterTask, minutes, title);
};

TEST(Record, AProgramWithOtherMembersReadsItsOwnAndPassesTheRestOn) {
  List<Task> old;
  old.push_back("old");
  old[0].title.insert("old", 0, "Buy milk");
  old[0].done.enable("old");

  auto later = decode<List<LaterTask>>(encode(old));
  EXPECT_EQ(later[0].title.str(), "Buy milk");
  EXPECT_EQ(later[0].minutes.value(), 0);
  old.merge(decode<List<Task>>(encode(later[0].minutes.increment("new", 5))));

  EXPECT_EQ(decode<List<LaterTask>>(encode(old))[0].minutes.value(), 5);
  EXPECT_TRUE(decode<List<Task>>(encode(later))[0].done.value());
}

TEST(Record, ACopyHasHandlesOfItsOwn) {
  Record<Task> original;
  original->title.insert("a", 0, "one");
  Record<Task> copy = original;
  copy->title.insert("b", 3, " more");
  EXPECT_EQ(original->title.str(), "one");
  original = std::move(copy);
  EXPECT_EQ(original->title.str(), "one more");
}

struct Comment {
  Text body;
  List<Comment> replies;
  JOINERY_RECORD(Comment, body, replies);
};

void reply_deeply(auto replies, int& depth) {
  replies.push_back("a");
  if (++depth < 100) reply_deeply(replies[0].replies, depth);
}

TEST(Record, MayHoldItselfUpToTheLimitOfNesting) {
  List<Comment> thread;
  thread.push_back("a");
  int depth = 0;
  EXPECT_THROW(reply_deeply(thread[0].replies, depth), std::length_error);
  EXPECT_EQ(depth, 32);
  EXPECT_EQ(decode<List<Comment>>(encode(thread)), thread);
}

TEST(DocumentEncoding, MatchesTheGoldenFiles) {
  expect_golden<Text>("text");
  expect_golden<List<int>>("list");
  expect_golden<joinery::Tree<Text>>("tree");
  expect_golden<Notes>("map");
  expect_golden("record", sample_state<Notebook>(200));
  expect_golden("document-summary", sample_state<Notebook>(200).summary());
  expect_golden("keystroke", Text().insert("a", 0, "é"));
}

TEST(DocumentEncoding, RefusesAnotherTypeAndAValueThatItsCodecRefuses) {
  EXPECT_THAT(refusal<Text>(encode(list_of({1}))), HasSubstr("another type than Text"));
  EXPECT_THAT(refusal<List<Text>>(encode(list_of({1}))), HasSubstr("another type"));
  EXPECT_THAT(refusal<List<std::uint8_t>>(encode(list_of({1000}))), HasSubstr("too large"));
  Map<std::string, Text> texts;
  texts["no number"].insert("a", 0, "x");
  EXPECT_THAT((refusal<Map<std::string, GCounter>>(encode(texts))), HasSubstr("another type"));
  EXPECT_THAT((refusal<Map<int, Text>>(encode(texts))), HasSubstr("integer"));
}

std::string forged_text(const std::vector<std::uint64_t>& fragments, std::string_view content) {
  using detail::Writer;
  const std::string section = Writer().numbers(9, fragments).bytes(10, content).take();
  return detail::seal(Writer().bytes(11, Writer().bytes(1, "a").bytes(3, section).take()).take());
}

TEST(DocumentEncoding, RefusesATextThatNoReplicaCouldHold) {
  constexpr std::uint64_t kAtStart = 6;  // It follows, and continues.
  EXPECT_EQ(decode<Text>(forged_text({16 + kAtStart}, "aé")).str(), "aé");
  EXPECT_THAT(refusal<Text>(forged_text({16 + kAtStart}, "é")), HasSubstr("too little"));
  EXPECT_THAT(refusal<Text>(forged_text({8 + kAtStart}, "ab")), HasSubstr("too much"));
  EXPECT_THAT(refusal<Text>(forged_text({8 + kAtStart}, "\xff")), HasSubstr("UTF-8"));
  EXPECT_THAT(refusal<Text>(forged_text({kAtStart}, "")), HasSubstr("empty"));
  EXPECT_THAT(refusal<Text>(forged_text({8 + kAtStart, 8 + 4, 0}, "ab")),
              HasSubstr("out of order"));
}

TEST(DocumentEncoding, ATrillionDeletedCharactersTakeNoRoomAndEndTheirWritersUpdates) {
  Text text;
  text.merge(decode<Text>(forged_text({(((1ULL << 40U) - 1) * 8) + 7}, "")));
  EXPECT_THROW(text.insert("a", 0, "x"), std::overflow_error);
  text.insert("b", 0, "x");
  text.begin_undo_step();
  text.erase(0);
  EXPECT_THROW(text.undo("a"), std::overflow_error);
  text.undo("b");
  EXPECT_EQ(text.str(), "x");
  EXPECT_LT(encode(text).size(), 60);
  EXPECT_LT(encode(text.summary()).size(), 80);
}

}  // namespace
}  // namespace joinery::samples
