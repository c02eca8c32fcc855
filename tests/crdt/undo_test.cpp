#include "crdt/histories.hpp"
#include "crdt/notebook.hpp"

namespace joinery::samples {
namespace {

using Pages = List<List<Text>>;

std::string read_pages(const Pages& pages) {
  std::string read;
  for (const auto& page : pages) {
    for (const auto& line : page) read += "'" + line.str() + "'";
    read += "/";
  }
  return read;
}

Pages edit_pages(Pages& pages, const ReplicaId& self, unsigned seed) {
  Scribbler dice(self, seed);
  const auto insert = [&](auto& into, std::size_t index) { return into.insert(self, index); };
  const auto in_line = [&](auto& page, std::size_t index) { return dice.text(page[index]); };
  if (!pages.empty() && dice.below(3) > 0) {
    auto page = pages[dice.below(pages.size())];
    if (!page.empty() && dice.below(2) == 0) return in_line(page, dice.below(page.size()));
    return dice.list(page, insert, in_line);
  }
  return dice.list(pages, insert, insert);
}

TEST(Undo, GoesBackAndForwardThroughWhatWasRead) {
  expect_for_all([](const History& history) {
    Pages pages;
    Pages peer;
    std::vector<std::string> reads{""};
    std::size_t now = 0;
    for (const unsigned step : history) {
      if (step % 8 < 2 && now > 0) {
        for (unsigned times = step / 8 % 6; times > 0 && now > 0; --times, --now)
          peer.merge(pages.undo("a"));
      } else if (step % 8 < 4 && now + 1 < reads.size()) {
        peer.merge(pages.redo("a"));
        ++now;
      } else {
        pages.begin_undo_step();
        Pages delta = edit_pages(pages, "a", step);
        if (step % 3 == 0) delta.merge(edit_pages(pages, "a", step / 3));
        if (!peer.merge(delta)) continue;
        reads.resize(++now);
        reads.push_back(read_pages(pages));
      }
      RC_ASSERT(read_pages(pages) == reads[now]);
      RC_ASSERT(pages.can_undo() == (now > 0) && pages.can_redo() == (now + 1 < reads.size()));
    }
    while (pages.can_undo()) peer.merge(pages.undo("a"));
    return pages.empty() && peer == pages;
  });
}

TEST(Undo, ConvergesAmongOthersEdits) {
  expect_for_all([](const History& history) {
    std::array<Pages, 3> replicas;
    std::vector<Pages> deltas(1);
    for (const unsigned step : history) {
      Pages& pages = replicas.at(step % 3);
      const ReplicaId& self = kReplicas.at(step % 3);
      const unsigned kind = step / 3 % 8;
      pages.begin_undo_step();
      if (kind == 0) pages.merge(replicas.at(step / 24 % 3));
      if (kind == 1) pages.merge(deltas[step / 24 % deltas.size()]);
      if (kind == 2 || kind == 3) deltas.push_back(kind == 2 ? pages.undo(self) : pages.redo(self));
      if (kind > 3) deltas.push_back(edit_pages(pages, self, step));
    }
    Pages reader;
    for (const Pages& delta : deltas) reader.merge(decode<Pages>(encode(delta)));
    replicas[0].merge(joined(replicas[1], replicas[2]));
    return reader == replicas[0] && read_pages(reader) == read_pages(replicas[0]);
  });
}

TEST(Undo, LeavesOthersEditsAlone) {
  Text a;
  a.insert("a", 0, "kept ");
  a.begin_undo_step();
  a.insert("a", 5, "one three");
  Text b = a;
  EXPECT_FALSE(b.can_undo());
  a.merge(b.insert("b", 9, "two"));
  b.merge(a.undo("a"));
  EXPECT_EQ(b.str(), "kept two");
  b.merge(a.redo("a"));
  EXPECT_EQ(b.str(), "kept one twothree");
}

TEST(Undo, PassesOverAStepThatOthersHaveOverruled) {
  List<int> a;
  for (const int number : {1, 2, 3}) a.push_back("a", number);
  a.begin_undo_step();
  a.push_back("a", 4);
  a.begin_undo_step();
  a.move("a", 0, 1);
  List<int> b = a;
  a.merge(b.move("b", 1, 2));
  a.undo("a");
  EXPECT_EQ(std::vector(a.begin(), a.end()), (std::vector{2, 3, 1}));
  EXPECT_EQ(a.undo("a"), List<int>());
}

TEST(Undo, StopsAtAnothersMoveThoughItsOwnCameAfter) {
  List<int> a;
  for (const int number : {0, 1, 2, 3}) a.push_back("a", number);
  a.begin_undo_step();
  a.move("a", 0, 1);
  a.merge(List<int>(a).move("b", 1, 2));
  a.begin_undo_step();
  a.move("a", 2, 3);
  a.undo("a");
  a.undo("a");
  EXPECT_EQ(std::vector(a.begin(), a.end()), (std::vector{1, 2, 0, 3}));
}

TEST(Undo, PutsErasedTextBackAroundWhatWasTypedInsideIt) {
  Text a = Text().insert("a", 0, "héllo world");
  const Text comma = Text(a).insert("b", 5, ",");
  a.begin_undo_step();
  a.erase(0, 11);
  a.merge(comma);
  a.undo("a");
  EXPECT_EQ(a.str(), "héllo, world");
}

TEST(Undo, RestoresAnErasedItemWholeWithOthersWork) {
  List<Note> a;
  a.push_back("a");
  List<Note> b = a;
  for (auto [notes, self] : {std::pair(&a, "a"), std::pair(&b, "b")}) {
    (*notes)[0].body.insert(self, 0, self);
    (*notes)[0].likes.increment(self, 2);
    (*notes)[0].colour.set(self, self);
  }
  b.merge(a);
  b.begin_undo_step();
  a.merge(b.erase(0));
  a.merge(b.undo("b"));
  a.merge(b[0].likes.increment("b", 1));
  a[0].likes.increment("a", 1);
  EXPECT_EQ(a[0].body.str(), "ab");
  EXPECT_EQ(a[0].likes.value(), 6);
  EXPECT_EQ(a[0].colour.value(), "b");
}

TEST(Undo, KeepsAThousandSteps) {
  Text text;
  for (int step = 0; step < 1003; ++step) {
    text.begin_undo_step();
    text.insert("a", 0, "x");
  }
  while (text.can_undo()) text.undo("a");
  EXPECT_EQ(text.str(), "xxx");
}

}  // namespace
}  // namespace joinery::samples
