#pragma once

#include "keyspace/amount.hpp"
#include "keyspace/deadline.hpp"
#include "keyspace/kind.hpp"

#include <joinery/epoch.hpp>

#include <boost/container/small_vector.hpp>

#include <bit>
#include <cmath>

namespace joinery::keyspace {

/// All that one writer has added to a cell since the last overwrite that it had seen.
struct Slot {
  Stamp born;  ///< Of the first increment.
  std::uint64_t version = 0;
  Amount total;

  friend bool operator==(const Slot&, const Slot&) = default;
};

/// A string, a hash field or an element: a register, and the increments made on top of it. An
/// overwrite beats the slots that were born before it.
///
/// The keyspace keeps cells packed. This is one unpacked for a moment, and it borrows its value.
struct Cell {
  LwwRegister<std::string_view> base;
  boost::container::small_vector<Slot, 1> slots;  ///< Those that count, in order of writer.
  bool is_draft = false;  ///< The register's writer may go on to send only its changes to it.

  bool merge(const Cell& other, LamportClock& clock);

  /// Drops what a write to the whole key, with this stamp, removes.
  void drop_through(const Stamp& floor);

  [[nodiscard]] bool exists() const { return base.value() || !slots.empty(); }
  [[nodiscard]] bool is_blank() const { return base.stamp().time == 0 && slots.empty(); }
  [[nodiscard]] std::uint64_t earliest_time() const;
  [[nodiscard]] const Stamp& latest_stamp() const;
  [[nodiscard]] std::uint64_t latest_time() const { return latest_stamp().time; }
  [[nodiscard]] const Slot* slot_of(const ReplicaId& writer) const;

  /// The register plus the slots. Nothing if the register holds something that is not a number.
  [[nodiscard]] std::optional<Amount> sum(Kind kind) const;

  /// Of a string or hash field. Empty if it does not exist.
  [[nodiscard]] Text text() const;

  /// Of a sorted set's element. 0 if it does not exist.
  [[nodiscard]] double score() const;

  friend bool operator==(const Cell&, const Cell&) = default;
};

/// A key's own cell, with its deadline.
struct TimedCell {
  Cell cell;
  Deadline deadline;

  bool merge(const TimedCell& other, LamportClock& clock) {
    const bool changed = cell.merge(other.cell, clock);
    return deadline.merge(other.deadline, clock) || changed;
  }

  [[nodiscard]] bool is_blank() const { return cell.is_blank() && deadline.is_blank(); }

  friend bool operator==(const TimedCell&, const TimedCell&) = default;
};

/// The epoch covers the key's elements too.
using State = Epoch<TimedCell>;

/// A score as a register holds it.
class ScoreBytes {
 public:
  explicit ScoreBytes(double score) : bytes_(std::bit_cast<decltype(bytes_)>(score)) {}
  [[nodiscard]] std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

  /// Not a number if the bytes are not a score's.
  static double read(std::string_view bytes) {
    double score = NAN;
    if (bytes.size() == sizeof(score)) bytes.copy(reinterpret_cast<char*>(&score), sizeof(score));
    return score;
  }

 private:
  std::array<char, sizeof(double)> bytes_;
};

/// A register's value as a number, if it is one that slots can be added to.
inline std::optional<Amount> amount_of(Kind kind, std::string_view value) {
  return kind == Kind::zset ? score_amount(ScoreBytes::read(value)) : decimal_amount(value);
}

}  // namespace joinery::keyspace
