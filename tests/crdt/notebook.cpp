#include "crdt/notebook.hpp"

namespace joinery::samples {
namespace {

Picture list_picture(const auto& list, auto picture) {
  Picture whole;
  for (const ItemId& item : list.ids()) {
    whole.children[{}].push_back(item);
    whole.parts[Step(item)] = picture(list[item]);
  }
  return whole;
}

Picture record_picture(const std::map<std::string, Picture>& members) {
  Picture whole;
  for (const auto& [name, member] : members) whole.parts[{Step::Kind::member, name}] = member;
  return whole;
}

Picture note_picture(const auto& note) {
  Picture rating;
  for (const int value : note.rating.values()) rating.value += std::to_string(value) + " ";
  Picture labels;
  for (const int label : note.labels) {
    labels.parts[{Step::Kind::element, Codec<int>::encode(label)}];
  }
  const auto task_picture = [](const auto& task) {
    return record_picture(
        {{"title", {task.title.str()}}, {"done", {task.done.value() ? "done" : ""}}});
  };
  return record_picture({{"body", {note.body.str()}},
                         {"colour", {note.colour.value().value_or("")}},
                         {"rating", rating},
                         {"likes", {std::to_string(note.likes.value())}},
                         {"shared", {note.shared.value() ? "shared" : ""}},
                         {"labels", labels},
                         {"tasks", list_picture(note.tasks, task_picture)}});
}

void add_folders(const auto& tree, const ItemId& parent, Picture& whole) {
  for (const ItemId& item : tree.children(parent)) {
    whole.children[parent].push_back(item);
    whole.parts[Step(item)].value = tree[item].str();
    add_folders(tree, item, whole);
  }
}

Scribbler scribbler(const LamportClock& clock, Dice& dice) {
  return {clock.replica(), static_cast<unsigned>(dice.roll(1U << 30U))};
}

}  // namespace

Notebook Scribbler::notebook(Notebook& book) {
  const std::size_t kind = below(6);
  if (kind < 3) return notes(book->notes);
  if (kind < 5) return tree(book->folders);
  return nested_list(book->grid,
                     [&](auto& rows, std::size_t index) { return numbers(rows[index]); });
}

Text update(Text& state, LamportClock& clock, Dice& dice) {
  return scribbler(clock, dice).text(state);
}
List<int> update(List<int>& state, LamportClock& clock, Dice& dice) {
  return scribbler(clock, dice).numbers(state);
}
joinery::Tree<Text> update(joinery::Tree<Text>& state, LamportClock& clock, Dice& dice) {
  return scribbler(clock, dice).tree(state);
}
Map<std::string, Note> update(Map<std::string, Note>& state, LamportClock& clock, Dice& dice) {
  return scribbler(clock, dice).notes(state);
}
Notebook update(Notebook& state, LamportClock& clock, Dice& dice) {
  return scribbler(clock, dice).notebook(state);
}

Picture picture_of(const Notebook& book) {
  Picture notes;
  for (const auto& [key, note] : book->notes)
    notes.parts[{Step::Kind::key, key}] = note_picture(note);
  Picture folders;
  add_folders(book->folders, kTreeRoot, folders);
  const auto row_picture = [](const auto& row) {
    return list_picture(row, [](int number) { return Picture{std::to_string(number)}; });
  };
  return record_picture(
      {{"notes", notes}, {"folders", folders}, {"grid", list_picture(book->grid, row_picture)}});
}

}  // namespace joinery::samples
