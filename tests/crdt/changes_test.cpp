#include "crdt/histories.hpp"
#include "crdt/notebook.hpp"

#include <gmock/gmock.h>

#include <span>

namespace joinery::samples {
namespace {

using testing::ElementsAre;

// Keeps a picture up to date from changes alone, and reads `now` only where they tell it to.
class Mirror {
 public:
  Mirror(Picture& picture, const Picture& now) : picture_(picture), now_(now) {}

  void apply(const Change& change) {
    const Step& last = change.path.back();
    Picture& holder = at(picture_, std::span(change.path).first(change.path.size() - 1));
    const bool is_item = last.kind == Step::Kind::item;
    switch (change.kind) {
      case Change::Kind::spliced:
        holder.parts.at(last).value.replace(change.start.bytes, change.erased.bytes, change.text);
        break;
      case Change::Kind::inserted:
        RC_ASSERT(holder.parts.emplace(last, read(change.path)).second);
        if (is_item) attach(holder, change);
        break;
      case Change::Kind::erased:
        if (is_item) detach(holder, last.item, change.parent, change.index);
        forget(holder, last);
        break;
      case Change::Kind::moved:
        detach(holder, last.item, change.old_parent, change.old_index);
        attach(holder, change);
        break;
      case Change::Kind::updated:
        holder.parts.at(last) = read(change.path);
    }
  }

 private:
  template <class P>
  static P& at(P& picture, std::span<const Step> path) {
    return path.empty() ? picture : at(picture.parts.at(path.front()), path.subspan(1));
  }

  // An item that a later change takes out of sight again has no value.
  [[nodiscard]] Picture read(const Path& path) const {
    const Picture& holder = at(now_, std::span(path).first(path.size() - 1));
    return holder.parts.contains(path.back()) ? holder.parts.at(path.back()) : Picture();
  }

  static void attach(Picture& items, const Change& change) {
    for (ItemId above = change.parent; above != kTreeRoot;) {  // It must reach the root.
      const auto holds = [&](const auto& entry) {
        return std::ranges::count(entry.second, above) > 0;
      };
      const auto parent = std::ranges::find_if(items.children, holds);
      RC_ASSERT(parent != items.children.end());
      above = parent->first;
    }
    std::vector<ItemId>& siblings = items.children[change.parent];
    RC_ASSERT(change.index <= siblings.size());
    siblings.insert(siblings.begin() + static_cast<std::ptrdiff_t>(change.index),
                    change.path.back().item);
  }

  static void detach(Picture& items, const ItemId& item, const ItemId& parent, std::size_t index) {
    std::vector<ItemId>& siblings = items.children.at(parent);
    RC_ASSERT(siblings.at(index) == item);
    std::erase(siblings, item);
    if (siblings.empty()) items.children.erase(parent);
  }

  static void forget(Picture& holder, const Step& step) {
    RC_ASSERT(holder.parts.erase(step) == 1U);
    if (step.kind != Step::Kind::item) return;
    if (const auto below = holder.children.extract(step.item)) {
      for (const ItemId& child : below.mapped()) forget(holder, Step(child));
    }
  }

  Picture& picture_;
  const Picture& now_;
};

TEST(Changes, KeepAPictureTheSameAsTheDocument) {
  expect_for_all([](const History& history) {
    Cluster<Notebook> cluster(history);
    std::ranges::shuffle(cluster.deltas, std::mt19937(history.size()));
    cluster.deltas.resize(cluster.deltas.size() / 3);
    cluster.deltas.push_back(cluster.states[1]);
    cluster.deltas.push_back(cluster.states[2]);
    Notebook& book = cluster.states[0];
    Picture picture = picture_of(book);
    return std::ranges::all_of(cluster.deltas, [&](const Notebook& delta) {
      std::vector<Change> changes;
      const bool is_news = book.merge_and_report(delta, changes);
      const Picture now = picture_of(book);
      for (const Change& change : changes) Mirror(picture, now).apply(change);
      return picture == now && (is_news || changes.empty());
    });
  });
}

TEST(Changes, OfATextAreFewSplicesThatCountInEveryUnit) {
  Text writer;
  writer.insert("a", 0, "😀 one é two");
  Text reader = writer;
  Text typed = writer.insert("a", 11, "!");
  typed.merge(writer.insert("a", 12, "?"));
  for (const std::size_t index : {6U, 5U, 4U}) typed.merge(writer.erase(index));

  std::vector<Change> changes;
  reader.merge_and_report(typed, changes);
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].start, (Extent{11, 15, 12}));
  EXPECT_EQ(changes[0].text, "!?");
  EXPECT_EQ(changes[1].start, (Extent{4, 7, 5}));
  EXPECT_EQ(changes[1].erased, (Extent{3, 4, 3}));
  EXPECT_TRUE(changes[1].path.empty());
}

TEST(Changes, OfAWholeNewTextAreOneSplice) {
  Text writer;
  for (int word = 0; word < 40; ++word) writer.insert("a", 0, "é ");
  std::vector<Change> changes;
  Text().merge_and_report(writer, changes);
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].text, writer.str());
}

TEST(Changes, NameTheKeyAndTheMember) {
  Map<int, Task> writer;
  Map<int, Task> reader;
  std::vector<Change> changes;
  reader.merge_and_report(writer[-7].title.insert("a", 0, "x"), changes);
  reader.merge_and_report(writer[-7].done.enable("a"), changes);
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].kind, Change::Kind::inserted);
  EXPECT_EQ(changes[1].kind, Change::Kind::updated);
  EXPECT_EQ(changes[1].path.at(0).as<int>(), -7);
  EXPECT_EQ(changes[1].path.at(1).name, "done");
}

TEST(Changes, UnderOneKeyShareItsBytes) {
  Map<std::string, List<Task>> writer;
  auto reader = writer.insert("a", "key");
  for (const std::size_t index : {0U, 1U}) reader.merge(writer["key"].insert("a", index));
  for (const std::size_t index : {0U, 1U}) writer["key"][index].done.enable("a");
  std::vector<Change> changes;
  reader.merge_and_report(writer, changes);
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(static_cast<const void*>(changes[0].path[0].name.data()),
            changes[1].path[0].name.data());
}

TEST(Changes, OfAnOrMapAnOrSetAndAnLwwMapAreTheirKeysOrElements) {
  Tags writer;
  for (const char* key : {"kept", "removed", "changed"}) writer[key].add("a", 1);
  Tags reader = writer;
  writer.remove("removed");
  writer["changed"].add("a", 2);
  writer["added"].add("a", 1);
  std::vector<std::string> keys;
  EXPECT_TRUE(reader.merge_and_report(writer, keys));
  EXPECT_FALSE(reader.merge_and_report(writer, keys));
  EXPECT_THAT(keys, ElementsAre("added", "changed", "removed"));

  OrSet<int> set;
  for (const int element : {1, 2}) set.add("a", element);
  OrSet<int> copy = set;
  set.add("a", 1);
  set.remove(2);
  set.add("a", 3);
  std::vector<int> elements;
  EXPECT_TRUE(copy.merge_and_report(set, elements));
  EXPECT_THAT(elements, testing::UnorderedElementsAre(2, 3));

  LamportClock clock("a");
  LwwMap<int, int> map;
  LwwMap<int, int> deltas = map.put(clock, 1, 1);
  deltas.put(clock, 2, 2);
  elements.clear();
  EXPECT_TRUE(map.merge_and_report(deltas, clock, elements));
  EXPECT_THAT(elements, ElementsAre(2));
}

TEST(Maps, IterateInOrderOfKey) {
  Tags tags;
  for (const char* key : {"c", "a", "b"}) tags[key].add("a", 1);
  for (auto [key, set] : tags) {
    if (key == "b") tags.remove("b");
    if (key == "c") set.add("a", 2);
  }
  std::string seen;
  for (const auto& [key, set] : std::as_const(tags)) seen += key + std::to_string(set.size());
  EXPECT_EQ(seen, "a1c2");

  LamportClock clock("a");
  LwwMap<int, std::string> map;
  for (const int key : {3, 1, 2}) map.put(clock, key, "v");
  map.remove(clock, 2);
  seen.clear();
  for (const auto& [key, value] : map) seen += std::to_string(key) + value;
  EXPECT_EQ(seen, "1v3v");
  static_assert(std::ranges::input_range<Tags> && std::ranges::input_range<const List<Task>>);
}

}  // namespace
}  // namespace joinery::samples
