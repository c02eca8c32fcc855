#include "crdt/histories.hpp"
#include "crdt/notebook.hpp"

#include <thread>

namespace joinery::samples {
namespace {

Text text_of(std::string_view content) { return Text().insert("origin", 0, content); }

std::string after_sync(Text& a, Text& b) {
  a.merge(b);
  b.merge(a);
  EXPECT_EQ(a.str(), b.str());
  return a.str();
}

// Fugue as plainly as it can be written: a tree with a node for each character, walked for each
// read.
class FugueModel {
 public:
  using Name = std::pair<std::string, int>;

  void insert(const std::string& self, std::size_t index, char letter) {
    const std::vector<Name> all = walk();
    const std::vector<Name> shown = visible();
    const Name left = index == 0 ? Name() : shown[index - 1];
    Character added{.parent = left, .letter = letter};
    const auto is_right_child = [&](const auto& each) {
      return each.second.parent == left && !each.second.is_left;
    };
    if (std::ranges::any_of(characters_, is_right_child)) {
      added = {.parent = *(std::ranges::find(all, left) + 1), .is_left = true, .letter = letter};
    }
    characters_[{self, ++count_}] = added;
  }
  void erase(std::size_t index) { characters_[visible()[index]].letter = 0; }
  void merge(const FugueModel& other) {
    for (const auto& [name, character] : other.characters_) {
      if (character.letter == 0 || !characters_.contains(name)) characters_[name] = character;
    }
  }
  [[nodiscard]] std::string str() const {
    std::string text;
    for (const Name& name : visible()) text += characters_.at(name).letter;
    return text;
  }

 private:
  struct Character {
    Name parent;
    bool is_left = false;
    char letter = 0;
  };

  [[nodiscard]] std::vector<Name> walk() const {
    std::map<std::pair<Name, bool>, std::vector<Name>> children;
    for (const auto& [name, character] : characters_)
      children[{character.parent, character.is_left}].push_back(name);
    std::vector<Name> order;
    const std::function<void(const Name&)> visit = [&](const Name& name) {
      for (const Name& child : children[{name, true}]) visit(child);
      order.push_back(name);
      for (const Name& child : children[{name, false}]) visit(child);
    };
    visit({});
    return order;
  }
  [[nodiscard]] std::vector<Name> visible() const {
    std::vector<Name> names = walk();
    std::erase_if(names, [&](const Name& name) {
      return name == Name() || characters_.at(name).letter == 0;
    });
    return names;
  }

  std::map<Name, Character> characters_;
  int count_ = 0;
};

TEST(Text, OrdersCharactersAsFugueDoesHoweverTheyArrive) {
  expect_for_all([](const History& history) {
    const std::array<std::string, 4> names{"d", "b", "c", "a"};
    std::array<Text, 4> texts;
    std::array<FugueModel, 4> models;
    std::vector<Text> deltas;
    for (const unsigned step : history) {
      Scribbler dice("", step);
      const std::size_t at = dice.below(4);
      const std::size_t other = dice.below(4);
      const std::size_t index =
          dice.below(std::min<std::size_t>(texts.at(at).size(), 1 + dice.below(9)) + 1);
      if (dice.below(4) == 0) {
        texts.at(at).merge(texts.at(other));
        models.at(at).merge(models.at(other));
      } else if (other == 0 && index < texts.at(at).size()) {
        deltas.push_back(texts.at(at).erase(index));
        models.at(at).erase(index);
      } else {
        const char letter = static_cast<char>('0' + (deltas.size() % 70));
        deltas.push_back(texts.at(at).insert(names.at(at), index, {&letter, 1}));
        models.at(at).insert(names.at(at), index, letter);
      }
    }
    std::ranges::shuffle(deltas, std::mt19937(history.size()));
    Text shuffled;
    for (const Text& delta : deltas) shuffled.merge(delta);
    for (std::size_t at = 1; at < 4; ++at) {
      texts[0].merge(texts.at(at));
      models[0].merge(models.at(at));
    }
    const std::string expected = models[0].str();
    return texts[0].str() == expected && shuffled.str() == expected &&
           decode<Text>(encode(shuffled)).str() == expected;
  });
}

TEST(Text, LoadsAsItWasThoughDeltasAreMissing) {
  expect_for_all([](const History& history) {
    const Cluster<Text> cluster(history);
    Text partial;
    for (std::size_t delta = 0; delta < cluster.deltas.size(); ++delta) {
      if (delta % 13 != 9) partial.merge(cluster.deltas[delta]);
    }
    Text loaded = decode<Text>(encode(partial));
    const bool reads_alike = loaded.str() == partial.str() && loaded.extent() == partial.extent();
    for (const Text& delta : cluster.deltas) {
      loaded.merge(delta);
      partial.merge(delta);
    }
    return reads_alike && loaded.str() == partial.str();
  });
}

TEST(Text, FollowsAStringThroughLongEditsAndReloads) {
  const std::array<std::string, 3> letters{"x", "é", "😀"};
  std::vector<std::size_t> expected;
  Text text;
  Text reader;
  Scribbler dice("", 1);
  for (int edit = 0; edit < 3000; ++edit) {
    const std::size_t most = dice.below(40) == 0 ? 3000 : 3;
    const std::size_t index = dice.below(expected.size() + 1);
    const std::size_t count = dice.below(std::min(most, expected.size() - index) + 1);
    const auto place = expected.begin() + static_cast<std::ptrdiff_t>(index);
    std::vector<std::size_t> inserted(dice.below(most + 1));
    std::string bytes;
    for (std::size_t& letter : inserted) bytes += letters.at(letter = dice.below(3));
    expected.insert(expected.erase(place, place + static_cast<std::ptrdiff_t>(count)),
                    inserted.begin(), inserted.end());
    reader.merge(text.replace("a", index, count, bytes));
    if (edit % 1000 == 500) text = decode<Text>(encode(text));
  }
  Extent before;
  std::string whole;
  for (const std::size_t letter : expected) {
    if (before.code_points % 17 == 0) {
      ASSERT_EQ(text.extent(before.code_points), before);
      ASSERT_EQ(text.index_at_byte(before.bytes), before.code_points);
      ASSERT_EQ(text.index_at_utf16(before.utf16), before.code_points);
      ASSERT_EQ(text.substr(before.code_points, 1), letters.at(letter));
    }
    whole += letters.at(letter);
    before = {before.code_points + 1, whole.size(), before.utf16 + (letter == 2 ? 2 : 1)};
  }
  EXPECT_EQ(text.str(), whole);
  EXPECT_EQ(reader.str(), whole);
}

TEST(Text, ConcurrentPassagesStayWholeWhicheverWayTheyAreTyped) {
  Text a = text_of("[]");
  Text b = a;
  for (std::size_t index = 1; const char* letter : {"a", "b", "c"}) a.insert("a", index++, letter);
  for (const char* letter : {"Z", "Y", "X"}) b.insert("b", 1, letter);
  EXPECT_EQ(after_sync(a, b), "[abcXYZ]");
}

TEST(Text, AnInsertSurvivesTheConcurrentEraseOfWhatLiesAroundIt) {
  Text a = text_of("one three");
  Text b = a;
  a.insert("a", 4, "two");
  b.erase(0, 9);
  EXPECT_EQ(after_sync(a, b), "two");
}

TEST(Text, BadArgumentsThrowAndChangeNothing) {
  Text text = text_of("a😀");
  const Text before = text;
  for (const char* bytes :
       {"\xff", "\xc3", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "ok\x80"}) {
    EXPECT_THROW(text.replace("a", 0, 1, bytes), std::invalid_argument);
  }
  EXPECT_THROW(text.insert("a", 3, "x"), std::out_of_range);
  EXPECT_THROW(text.erase(1, 2), std::out_of_range);
  EXPECT_THROW(text.erase(1, std::string::npos), std::out_of_range);
  EXPECT_THROW((void)text.substr(3), std::out_of_range);
  EXPECT_THROW((void)text.cursor(3), std::out_of_range);
  EXPECT_THROW((void)text.index_at_byte(2), std::invalid_argument);
  EXPECT_THROW((void)text.index_at_utf16(2), std::invalid_argument);
  EXPECT_THROW((void)text.index_at_utf16(4), std::out_of_range);
  EXPECT_EQ(text, before);
  EXPECT_EQ(text.insert("a", 1, ""), Text());
}

TEST(Text, ACursorStaysWithItsCharacter) {
  Text a = text_of("hello world");
  Text b = a;
  const Cursor start = Codec<Cursor>::decode(Codec<Cursor>::encode(a.cursor(6)));
  const Cursor after_hello = Codec<Cursor>::decode(Codec<Cursor>::encode(a.trailing_cursor(5)));
  b.insert("b", 6, "big ");
  b.insert("b", 5, ",");
  EXPECT_EQ(b.index_of(start), 11);
  EXPECT_EQ(b.index_of(after_hello), 5);
  EXPECT_EQ(b.index_of(a.cursor(11)), b.size());
  EXPECT_EQ(b.index_of(a.trailing_cursor(0)), 0);
  EXPECT_EQ(a.index_of(b.cursor(5)), std::nullopt);
  b.erase(2, 10);
  EXPECT_EQ(b.index_of(start), 2);
  EXPECT_EQ(b.index_of(after_hello), 2);
}

TEST(Text, AKeystrokesDeltaIsSmallInAnyText) {
  Text text;
  text.insert("12345678", 0, std::string(100'000, 'x'));
  EXPECT_LE(encode(text.insert("12345678", 50'000, "y")).size(), 40);
  EXPECT_LE(encode(text.erase(70'000)).size(), 40);
  EXPECT_LE(encode(text.insert("paris", 60'000, "y")).size(), 44);
}

TEST(Text, WhatIsErasedIsNotEncoded) {
  Text text = text_of("my secret word");
  text.erase(3, 7);
  EXPECT_EQ(encode(text).find("secret"), std::string::npos);
}

TEST(Text, SeveralThreadsMayBeTheFirstToReadIt) {
  const Text text = decode<Text>(encode(text_of("shared")));
  std::array<std::string, 4> reads;
  {
    std::vector<std::jthread> readers;
    for (std::string& read : reads)
      readers.emplace_back([&] { read = Text(text).str() + text.str(); });
  }
  for (const std::string& read : reads) EXPECT_EQ(read, "sharedshared");
}

}  // namespace
}  // namespace joinery::samples
