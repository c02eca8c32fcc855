#pragma once

// Text, List, Tree, Map and Record are typed fronts to one untyped Document, in which values are
// encoded bytes. So they share one merge and one format, and a record keeps the members that only a
// later version of its program knows.

#include <joinery/detail/fingerprints.hpp>
#include <joinery/detail/lazy.hpp>
#include <joinery/detail/patch.hpp>
#include <joinery/detail/wire.hpp>
#include <joinery/summary.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::detail {

class DocumentState;
struct Node;

/// What a type expects of the bytes that it decodes.
struct Schema {
  enum class Kind : std::uint8_t { writes, set, text, list, tree, map, record };
  using Check = void (*)(std::string_view bytes);

  Kind kind = Kind::writes;
  Check check_name = nullptr;   ///< For a key or an element.
  Check check_value = nullptr;  ///< For a write, or an item that is not itself replicated.
  const Schema* (*under)(std::string_view name) = nullptr;  ///< Gives null for an unknown member.
};

/// One value of a document, for reading. One that is not there reads as empty.
struct View {
  const DocumentState& state;
  const Node& node;
};

enum class Direction : std::uint8_t { undo, redo };

/// It begins as a patch, which is all that a delta needs. The state, with its indexes, is built
/// when it is first read or changed.
class Document {
 public:
  Document() noexcept;
  Document(const Document& other);
  Document(Document&& other) noexcept;
  Document& operator=(const Document& other);
  Document& operator=(Document&& other) noexcept;
  ~Document();

  [[nodiscard]] View view(const Path& path) const;
  [[nodiscard]] DocumentState& state();

  /// Of a new document, to fill in.
  [[nodiscard]] Patch& patch() { return patch_; }

  bool merge(const Document& other, std::vector<Change>* changes);
  [[nodiscard]] Summary summary() const;
  [[nodiscard]] Patch missing(const Summary& peer) const;

  /// Of the updates that a peer with that summary holds too.
  [[nodiscard]] Fingerprints fingerprints(const Summary& peer) const;

  void begin_undo_step();
  [[nodiscard]] bool has_step(Direction direction) const;
  void revert(Direction direction, const ReplicaId& self, Document& delta);

  /// The `Document` message of joinery.proto.
  void write(Writer& message) const;
  void read(std::string_view message, const Schema& schema);

  friend bool operator==(const Document& a, const Document& b);

 private:
  [[nodiscard]] const DocumentState& built() const;

  Patch patch_;  // Empty once the state has changed.
  Lazy<DocumentState> state_;
};

/// A local update of the value at `path`. If it throws, it has changed nothing.
struct LocalUpdate {
  DocumentState& state;
  const Path& path;
  Patch& delta;
};

}  // namespace joinery::detail
