// Any bytes must either be refused, or give a document that can be read, edited, encoded and merged
// as a real one can. The same bytes are tried as a log, and as the messages of a session.

#include <joinery/list.hpp>
#include <joinery/log.hpp>
#include <joinery/map.hpp>
#include <joinery/record.hpp>
#include <joinery/session.hpp>
#include <joinery/text.hpp>
#include <joinery/tree.hpp>

#include <cstdlib>
#include <string>

namespace {

using namespace joinery;

// Some members of the golden record. The rest are tried as members that it does not know.
struct Note {
  Text body;
  LwwRegister<std::string> colour;
  OrSet<int> labels;
  JOINERY_RECORD(Note, body, colour, labels);
};

struct Shelves {
  Map<std::string, Note> notes;
  Tree<Text> folders;
  List<List<int>> grid;
  JOINERY_RECORD(Shelves, notes, folders, grid);
};

void expect(bool holds) {
  if (!holds) std::abort();
}

std::string read_text(const auto& text) {
  expect(text.str().size() == text.extent().bytes);
  return text.str() + ";";
}

std::string read_tree(const auto& tree, const ItemId& parent = kTreeRoot) {
  std::string all;
  for (const ItemId& item : tree.children(parent))
    all += read_text(tree[item]) + read_tree(tree, item) + ")";
  return all;
}

std::string read_list(const auto& list) {
  std::string all;
  for (const int number : list) all += std::to_string(number) + ",";
  return all;
}

std::string read_notes(const auto& notes) {
  std::string all;
  for (const auto& [key, note] : notes) {
    all += key + read_text(note.body) + note.colour.value().value_or("") + read_list(note.labels);
  }
  return all;
}

std::string read(const Text& text) { return read_text(text); }
std::string read(const List<int>& list) { return read_list(list); }
std::string read(const Tree<Text>& tree) { return read_tree(tree); }
std::string read(const Map<std::string, Note>& notes) { return read_notes(notes); }
std::string read(const Record<Shelves>& book) {
  std::string all = read_notes(book->notes) + read_tree(book->folders);
  for (const auto& row : book->grid) all += read_list(row) + "/";
  return all;
}

void edit(Text& text) { text.replace("a", text.size() / 2, text.size() / 4, "é"); }
void edit(List<int>& list) {
  list.insert("a", list.size() / 2, 1);
  list.move("a", 0, list.size() - 1);
  list.erase(0);
}
void edit(Tree<Text>& tree) {
  tree.insert("a", kTreeRoot, 0);
  if (tree.child_count(kTreeRoot) > 1)
    tree.move("a", tree.child(kTreeRoot, 1), tree.child(kTreeRoot, 0), 0);
  tree.remove(tree.child(kTreeRoot, 0));
}
void edit(Map<std::string, Note>& notes) {
  notes["x"].body.insert("a", 0, "x");
  notes.remove("a", "y");
}
void edit(Record<Shelves>& book) { book->grid.erase(0, book->grid.size()); }

template <class State>
void try_as(std::string_view bytes) {
  static State previous;
  State state;
  try {
    state = decode<State>(bytes);
  } catch (const DecodeError&) {
    return;
  }
  State both = std::exchange(previous, state);
  std::vector<Change> changes;
  both.merge_and_report(state, changes);
  both.merge(state.missing(both.summary()));
  (void)read(both);

  const auto loaded = decode<State>(encode(state.missing({})));
  expect(read(loaded) == read(state));
  try {
    both.begin_undo_step();
    edit(both);
    both.undo("a");
    both.redo("a");
  } catch (const std::overflow_error&) {
    return;  // The bytes have used up its counters.
  }
  (void)read(decode<State>(encode(both)));
}

void try_as_session(std::string_view message) {
  const Text text = Text().insert("a", 0, "hi");
  Session session(text, "a");
  for (int times = 0; times < 2; ++times) {
    try {
      if (const std::optional<Text> delta = session.receive(message)) (void)read(*delta);
    } catch (const DecodeError&) {
      continue;
    } catch (const ReusedIdError&) {
      continue;
    }
    (void)session.poll({});
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  std::string sealed;
  try {
    if (bytes.starts_with("J")) expect(read_log<Text>(bytes, OnDamage::skip).size <= size);
    // No mutation gets past the checksum, so seal what lies where an envelope has its state.
    detail::Reader envelope(bytes);
    envelope.number(1);
    sealed = detail::seal(envelope.bytes(2));
  } catch (const DecodeError&) {
    return 0;
  }
  try_as<Text>(sealed);
  try_as<List<int>>(sealed);
  try_as<Tree<Text>>(sealed);
  try_as<Map<std::string, Note>>(sealed);
  try_as<Record<Shelves>>(sealed);
  try_as_session(sealed);
  return 0;
}
