#pragma once

// A document with one of everything, arbitrary updates to it, and a plain picture of what it reads.

#include "crdt/samples.hpp"

#include <joinery/list.hpp>
#include <joinery/map.hpp>
#include <joinery/record.hpp>
#include <joinery/text.hpp>
#include <joinery/tree.hpp>

#include <map>
#include <random>

namespace joinery::samples {

struct Task {
  Text title;
  EnableWinsFlag done;
  JOINERY_RECORD(Task, title, done);
};

struct Note {
  Text body;
  LwwRegister<std::string> colour;
  MvRegister<int> rating;
  PnCounter likes;
  DisableWinsFlag shared;
  OrSet<int> labels;
  List<Task> tasks;
  JOINERY_RECORD(Note, body, colour, rating, likes, shared, labels, tasks);
};

struct Shelves {
  Map<std::string, Note> notes;
  joinery::Tree<Text> folders;
  List<List<int>> grid;
  JOINERY_RECORD(Shelves, notes, folders, grid);
};

using Notebook = Record<Shelves>;

/// Makes one arbitrary update to a value or a handle, and returns the delta.
class Scribbler {
 public:
  Scribbler(ReplicaId self, unsigned seed) : self_(std::move(self)), dice_(seed) {
    dice_.discard(2);
  }

  std::size_t below(std::size_t bound) { return dice_() / 7 % bound; }

  auto text(auto&& text) {
    const std::size_t index = below(text.size() + 1);
    const std::size_t count =
        below(3) == 0 ? below(std::min<std::size_t>(text.size() - index, 4) + 1) : 0;
    return text.replace(self_, index, count, std::array{"", "a", "b", "cd", "é😀€"}.at(below(5)));
  }

  auto list(auto&& list, auto insert, auto within) {
    const std::size_t kind = below(8);
    if (list.empty() || kind < 2) return insert(list, below(list.size() + 1));
    const std::size_t index = below(list.size());
    if (kind == 2) return list.erase(index, index + 1 < list.size() ? 1 + below(2) : 1);
    return kind < 5 ? list.move(self_, index, below(list.size())) : within(list, index);
  }

  auto numbers(auto&& numbers) {
    const auto insert = [&](auto& into, std::size_t index) {
      return into.insert(self_, index, static_cast<int>(below(100)));
    };
    return list(numbers, insert, insert);
  }

  auto nested_list(auto&& items, auto within) {
    return list(
        items, [&](auto& into, std::size_t index) { return into.insert(self_, index); }, within);
  }

  auto tasks(auto&& tasks) {
    return nested_list(tasks, [&](auto& in, std::size_t index) {
      auto task = in[index];
      if (below(3) > 0) return text(task.title);
      return task.done.value() ? task.done.disable() : task.done.enable(self_);
    });
  }

  auto tree(auto&& tree) {
    std::vector<ItemId> places{kTreeRoot};
    for (std::size_t next = 0; next < places.size(); ++next) {
      for (const ItemId& child : tree.children(places[next])) places.push_back(child);
    }
    ItemId parent = places[below(places.size())];
    const std::size_t kind = below(12);
    if (places.size() == 1 || kind < 3)
      return tree.insert(self_, parent, below(tree.child_count(parent) + 1));
    const ItemId item = places[1 + below(places.size() - 1)];
    if (kind == 3) return tree.remove(item);
    if (kind < 6) return text(tree[item]);
    for (ItemId above = parent; above != kTreeRoot; above = tree.parent(above)) {
      if (above == item) parent = kTreeRoot;
    }
    return tree.move(self_, item, parent,
                     below(tree.child_count(parent) + (tree.parent(item) == parent ? 0 : 1)));
  }

  auto notes(auto&& notes) {
    const std::string key(1, static_cast<char>('x' + below(2)));
    const int number = static_cast<int>(below(3));
    auto note = notes[key];
    switch (below(14)) {
      case 0:
        return notes.contains(key) ? notes.remove(self_, key) : notes.insert(self_, key);
      case 1:
        return number == 0 ? note.colour.clear(self_)
                           : note.colour.set(self_, std::to_string(number));
      case 2:
        return number == 0 ? note.rating.clear() : note.rating.set(self_, number);
      case 3:
        return number == 0 ? note.likes.decrement(self_, 1) : note.likes.increment(self_, number);
      case 4:
        return number == 0 ? note.shared.disable(self_) : note.shared.enable(self_);
      case 5:
        return note.labels.add(self_, number);
      case 6:
        return number == 0 ? note.labels.clear() : note.labels.remove(number);
      case 7:
      case 8:
        return text(note.body);
      default:
        return tasks(note.tasks);
    }
  }

  Notebook notebook(Notebook& book);

 private:
  ReplicaId self_;
  std::minstd_rand dice_;
};

Text update(Text& state, LamportClock& clock, Dice& dice);
List<int> update(List<int>& state, LamportClock& clock, Dice& dice);
joinery::Tree<Text> update(joinery::Tree<Text>& state, LamportClock& clock, Dice& dice);
Map<std::string, Note> update(Map<std::string, Note>& state, LamportClock& clock, Dice& dice);
Notebook update(Notebook& state, LamportClock& clock, Dice& dice);

/// What a user interface would keep.
struct Picture {
  std::string value;
  std::map<Step, Picture> parts;
  std::map<ItemId, std::vector<ItemId>> children;  // None is empty.

  friend bool operator==(const Picture&, const Picture&) = default;
};

Picture picture_of(const Notebook& book);

}  // namespace joinery::samples
