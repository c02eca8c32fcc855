#pragma once

#include "keyspace/level.hpp"

#include <joinery/lww_register.hpp>

namespace joinery::keyspace {

/// Since 1970.
using Milliseconds = std::int64_t;

/// Of a stamp's time.
inline constexpr std::uint64_t kTicksPerMillisecond = 1'000'000;

/// When a key expires. The latest write to it wins, with one exception.
///
/// Say that a deletes a key while b, which has not heard of that, increments it. The deletion
/// clears the deadline, and the increment survives, so it would live for ever. From level 2 on,
/// such a write *carries* the deadline that it saw, and that counts if the winning write is a
/// deletion's.
struct Deadline {
  /// The deadline that one write saw, with that write's stamp.
  struct Carried {
    Stamp stamp;
    std::optional<Milliseconds> value;  ///< Nothing once it has been cleared.

    friend bool operator==(const Carried&, const Carried&) = default;
  };

  LwwRegister<Milliseconds> written;
  bool is_deleted = false;  ///< It was a deletion that cleared `written`.
  Carried carried;          ///< Earlier than `written` only after `ending_life`.

  bool merge(const Deadline& other, LamportClock& clock);

  /// Whether it is `carried` that counts.
  [[nodiscard]] bool is_carried() const { return is_deleted && carried.stamp.time != 0; }

  // Of the one that counts.
  [[nodiscard]] const std::optional<Milliseconds>& value() const {
    return is_carried() ? carried.value : written.value();
  }
  [[nodiscard]] const Stamp& stamp() const {
    return is_carried() ? carried.stamp : written.stamp();
  }

  [[nodiscard]] bool has_passed(Milliseconds now) const { return value().value_or(now) < now; }

  /// Expiry is a deletion with this stamp, which is the same whichever member writes it.
  [[nodiscard]] Stamp expiry_stamp() const {
    const auto time = static_cast<std::uint64_t>(value().value_or(0)) * kTicksPerMillisecond;
    return {.time = std::max(time, stamp().time), .writer = stamp().writer};
  }

  /// What the expiry leaves. It has a value if a write that outlives the expiry had not seen this
  /// deadline, and carries another.
  [[nodiscard]] Deadline after_expiry() const;

  /// The delta that clears it for a key whose elements have all been removed. That deletion spares
  /// earlier writes which it had not seen, so it clears only what the others have carried.
  [[nodiscard]] Deadline ending_life(const Stamp& now, Level level) const;

  /// The delta that clears the one that counts, and no later one.
  [[nodiscard]] Deadline clearing() const;

  [[nodiscard]] std::uint64_t latest_time() const {
    return std::max(written.stamp().time, carried.stamp.time);
  }
  [[nodiscard]] bool is_blank() const { return latest_time() == 0; }

  friend bool operator==(const Deadline&, const Deadline&) = default;
};

}  // namespace joinery::keyspace
