#pragma once

#include "crdt/document/replicas.hpp"

#include <joinery/detail/document.hpp>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace joinery::detail {

/// The edges from a document to one of its values.
using Route = std::vector<Edge>;

/// A local edit, with what it takes to revert it.
struct Action {
  enum class Kind : std::uint8_t {
    inserted_text,
    erased_text,
    inserted_item,
    erased_item,
    moved_item
  };

  Kind kind = Kind::inserted_text;
  Route route;
  Run ids;                          ///< The characters, or the item.
  Id target = 0;                    ///< Where a move put the item.
  Id placement = 0;                 ///< Where the item was.
  std::string value;                ///< The characters, or the item's plain value.
  std::unique_ptr<Patch> contents;  ///< Of a replicated item.
};

/// Leads from old ids to those that have taken their place.
class Redirects {
 public:
  void add(Run from, Id to) { targets_.emplace(from.last, Target{.from = from.first, .to = to}); }
  void merge(Redirects other) { targets_.merge(other.targets_); }

  /// To the end of the chain.
  [[nodiscard]] Id follow(Id id) const;

  /// Divides the run into the parts that have targets, for which it gives those, and the rest.
  void divide(Run ids, const std::function<void(Run)>& target,
              const std::function<void(Run)>& rest) const;

 private:
  struct Target {
    Id from;
    Id to;
  };

  std::map<Id, Target> targets_;  // By the last old id.
};

/// Nothing deleted ever comes back: an undo inserts a copy with new ids. Earlier actions still name
/// the old ones, and find the new through the redirects.
class UndoHistory {
 public:
  using Actions = std::vector<Action>;

  void begin_step() { is_open_ = false; }
  void record(Action action);

  [[nodiscard]] bool has_step(Direction direction) const {
    return !(direction == Direction::undo ? undo_ : redo_).empty();
  }

  /// How many new ids it may take to revert that step.
  [[nodiscard]] std::uint64_t ids_to_revert(Direction direction) const;

  /// Takes the latest step. What is recorded until `end_revert` becomes a step the other way.
  Actions begin_revert(Direction direction);
  void end_revert();

  /// What now stands for these characters, or this item.
  [[nodiscard]] std::vector<Run> successors(Run ids) const { return successors(ids, restored); }

  /// What now stands for this placement.
  [[nodiscard]] Id successor(Id placement) const {
    return successors(run_of(placement), returned).front().first;
  }

  Redirects restored;  ///< From what was erased to its copy.
  Redirects returned;  ///< From where an item was, to where an undo has put it back.
  Redirects copied;    ///< From what lay within an erased item to the same within its copy.

 private:
  static constexpr std::size_t kMaxSteps = 1000;

  [[nodiscard]] std::vector<Run> successors(Run ids, const Redirects& first) const;

  std::deque<Actions> undo_;
  std::deque<Actions> redo_;
  std::optional<Direction> reverting_;
  bool is_open_ = false;  // Whether the next action joins the latest step.
};

}  // namespace joinery::detail
