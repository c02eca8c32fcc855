#pragma once

#include "check/knowledge.hpp"

#include <bit>
#include <span>
#include <string_view>
#include <vector>

namespace joinery::checker {

/// Some updates, and what each of them had seen: all that a spec may look at.
class Seen {
 public:
  /// One of the updates.
  struct Item {
    std::size_t index;  ///< Below `kMaxHistory`, and above that of every update that it had seen.
    const Value& replica;
    const std::string& name;
    const std::vector<Value>& arguments;
    WriteSet past;
  };

  class Iterator {
   public:
    Iterator(const Seen& seen, WriteSet rest) : seen_(&seen), rest_(rest) {}
    Item operator*() const {
      return seen_->item(static_cast<std::size_t>(std::countr_zero(rest_)));
    }
    void operator++() { rest_ &= rest_ - 1; }
    bool operator==(const Iterator&) const = default;

   private:
    const Seen* seen_;
    WriteSet rest_;
  };

  /// Further deltas are left out.
  Seen(const Setting& setting, const Knowledge& knowledge, WriteSet members)
      : setting_(&setting),
        writes_(knowledge.writes),
        updates_(knowledge.updates()),
        members_(members & updates_) {}

  /// Each update comes after all that it had seen.
  [[nodiscard]] Iterator begin() const { return {*this, members_}; }
  [[nodiscard]] Iterator end() const { return {*this, 0}; }
  [[nodiscard]] bool empty() const { return members_ == 0; }

  /// What the update's replica had seen when it made it.
  [[nodiscard]] Seen before(const Item& update) const { return with(update.past); }

  template <class Predicate>
  [[nodiscard]] Seen where(Predicate holds) const {
    WriteSet kept = 0;
    for (const Item update : *this) kept |= holds(update) ? only_write(update.index) : 0;
    return with(kept);
  }

  [[nodiscard]] Seen named(std::string_view name) const {
    return where([&](const Item& update) { return update.name == name; });
  }

  /// Those whose first argument is this element or key.
  [[nodiscard]] Seen about(const Value& subject) const {
    return where([&](const Item& update) { return update.arguments.front() == subject; });
  }

  /// Those that none of the others had seen.
  [[nodiscard]] Seen unseen_by(const Seen& others) const {
    WriteSet kept = members_;
    for (const Item other : others) kept &= ~other.past;
    return with(kept);
  }

  /// Those that are concurrent with each other, and that nothing has overwritten.
  [[nodiscard]] Seen latest() const { return unseen_by(*this); }

  /// The different values of one argument, in order.
  [[nodiscard]] std::vector<Value> arguments(std::size_t position = 0) const;

  friend bool operator==(const Seen& a, const Seen& b) { return a.members_ == b.members_; }

 private:
  [[nodiscard]] Seen with(WriteSet members) const {
    Seen others = *this;
    others.members_ = members & updates_;
    return others;
  }

  [[nodiscard]] Item item(std::size_t index) const {
    const Write& write = writes_[index];
    const Update& update = setting_->update(write.update);
    return {.index = index,
            .replica = setting_->replicas[write.origin],
            .name = update.name,
            .arguments = update.arguments,
            .past = write.past};
  }

  const Setting* setting_;
  std::span<const Write> writes_;
  WriteSet updates_;  // The writes that are not further deltas.
  WriteSet members_;
};

}  // namespace joinery::checker
