#include "crdt/document/patches.hpp"
#include "crdt/document/state.hpp"
#include "crdt/document/undo.hpp"

#include <utility>

namespace joinery::detail {
namespace {

// Calls `use` with all that the document holds.
template <class Use>
auto with_patch(const DocumentState* state, const Patch& patch, Use use) {
  return state == nullptr ? use(patch) : use(state->missing());
}

}  // namespace

const Node* DocumentState::find(const Path& path) const {
  const Node* node = &root;
  for (auto step = path.begin(); step != path.end() && node != nullptr; ++step) {
    const Edge edge = node->edge_for(*step, replicas);
    node = node->shows(edge) ? node->child(edge) : nullptr;
  }
  return node;
}

Document::Document() noexcept = default;

Document::Document(const Document& other)
    : patch_(with_patch(other.state_.find(), other.patch_, [](Patch patch) { return patch; })) {}

Document::Document(Document&& other) noexcept : patch_(std::move(other.patch_)) {
  state_.swap(other.state_);
}

Document& Document::operator=(const Document& other) {
  if (this != &other) *this = Document(other);
  return *this;
}

Document& Document::operator=(Document&& other) noexcept {
  Document taken(std::move(other));
  patch_ = std::move(taken.patch_);
  state_.swap(taken.state_);
  return *this;
}

Document::~Document() = default;

const DocumentState& Document::built() const {
  return state_.get([&] {
    auto state = std::make_unique<DocumentState>();
    state->apply(patch_);
    return state;
  });
}

DocumentState& Document::state() {
  (void)built();
  if (!patch_.replicas.empty()) {
    std::destroy_at(&patch_);  // Assigning would keep its storage.
    std::construct_at(&patch_);
  }
  return *state_.find();
}

View Document::view(const Path& path) const {
  static const Node kEmpty;
  const DocumentState& state = built();
  const Node* node = state.find(path);
  return {.state = state, .node = node == nullptr ? kEmpty : *node};
}

bool Document::merge(const Document& other, std::vector<Change>* changes) {
  if (this == &other) return false;
  DocumentState& ours = state();
  const DocumentState* theirs = other.state_.find();
  return theirs == nullptr ? ours.apply(other.patch_, changes)
                           : ours.apply(theirs->missing(), changes);
}

Summary Document::summary() const { return built().summary(); }

Patch Document::missing(const Summary& peer) const { return built().missing(peer); }

Fingerprints Document::fingerprints(const Summary& peer) const {
  return with_patch(state_.find(), patch_,
                    [&](const Patch& patch) { return fingerprints_of(patch, peer); });
}

void Document::begin_undo_step() {
  std::unique_ptr<UndoHistory>& history = state().history;
  if (!history) history = std::make_unique<UndoHistory>();
  history->begin_step();
}

bool Document::has_step(Direction direction) const {
  const DocumentState& state = built();
  return state.history && state.history->has_step(direction);
}

void Document::revert(Direction direction, const ReplicaId& self, Document& delta) {
  if (has_step(direction)) revert_step(state(), direction, self, delta.state());
}

void Document::write(Writer& message) const {
  with_patch(state_.find(), patch_, [&](const Patch& patch) { write_patch(patch, message); });
}

void Document::read(std::string_view message, const Schema& schema) {
  read_patch(message, patch_);
  check_schema(patch_, schema);
}

bool operator==(const Document& a, const Document& b) {
  const auto bytes_of = [](const Document& document) {
    Writer message;
    write_patch(document.built().missing(), message);
    return message.take();
  };
  return bytes_of(a) == bytes_of(b);
}

}  // namespace joinery::detail
