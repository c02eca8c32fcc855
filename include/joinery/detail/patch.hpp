#pragma once

// A document, or any part of one, as plain data: what a delta holds, and what is encoded.

#include <joinery/change.hpp>
#include <joinery/detail/counter_set.hpp>

#include <boost/container/small_vector.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::detail {

/// A dot in one word: a place in a table of replicas, above that replica's counter. Every
/// character, item, move and write has one. 0 stands for none.
using Id = std::uint64_t;

/// Where something was inserted: as a child of another, in Fugue's tree. A sequence reads each
/// one's left children, then itself, then its right children. Siblings are in order of dot.
struct Anchor {
  Id id = 0;  ///< 0 is the start of the sequence, which has only right children.
  bool is_left = false;

  friend bool operator==(const Anchor&, const Anchor&) = default;
};

/// Characters with consecutive ids, each the right child of the one before.
struct Fragment {
  Id id = 0;
  std::uint64_t length = 0;
  Anchor anchor;
  std::size_t offset = 0;  ///< In the section's content.
  std::size_t bytes = 0;   ///< 0 if they are deleted.
};

/// Where an item of a list or tree is put. An insert makes one, whose id is the item's, and so does
/// each move.
struct Placement {
  Id id = 0;
  Anchor anchor;
  Id parent = 0;           ///< The item whose children it lies among.
  Id moved = 0;            ///< For a move, the item.
  std::uint64_t time = 0;  ///< For a move, later than every move that its writer had seen.
  bool is_deleted = false;
  std::string value;  ///< Of an item that is not itself replicated.
};

/// A value of a register, counter, flag or set, which is in force until its id is retired.
struct Write {
  Id id = 0;
  std::string value;
};

/// A `Step` as it is stored.
///
/// A map's key has a *generation*, which starts at 0 and goes up at each insert and remove, so it
/// is odd while the key is there. The edge with number 0 leads to writes of that generation. The
/// edge with an odd number leads to the value of that generation, which is dropped once it has
/// passed.
struct Edge {
  Step::Kind kind = Step::Kind::member;
  std::string name;
  std::uint64_t number = 0;  ///< An item's id, or a key's generation.

  friend std::strong_ordering operator<=>(const Edge&, const Edge&) = default;
};

enum class Body : std::uint8_t { none, text, list, tree };

using Runs = boost::container::small_vector<Run, 1>;

/// What a patch has of one value. It lies under the last section before it with a smaller depth.
struct Section {
  explicit Section(std::size_t level = 0) : depth(level) {}

  [[nodiscard]] std::string_view content_of(const Fragment& fragment) const {
    return {content.data() + fragment.offset, fragment.bytes};
  }

  std::size_t depth;
  Edge edge;
  Body body = Body::none;
  std::vector<Write> writes;
  boost::container::small_vector<Fragment, 1> fragments;
  std::string content;
  std::vector<Placement> placements;
  Runs deleted;  ///< Characters or items, other than those above.
};

struct Patch {
  boost::container::small_vector<ReplicaId, 2> replicas;  ///< In order of name.
  Runs retired;  ///< Replaced writes, and all that lay within an item or key that is gone.
  boost::container::small_vector<Section, 1> sections;
};

}  // namespace joinery::detail
