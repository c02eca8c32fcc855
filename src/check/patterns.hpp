#pragma once

// An update in `--ops` may be a pattern. A search fills in each "$fresh" with a value that no other
// update of the history has, and each "$any" with a place in what the replica reads.

#include "check/trace.hpp"
#include "check/types/type.hpp"

#include <array>

namespace joinery::checker {

/// The most code points in a pattern for a text's insert.
inline constexpr std::size_t kMaxPassage = 8;

const Value& any_place();
const Value& fresh_value();

/// Whether there is a "$fresh" in it, at any depth.
bool has_fresh(const Value& value);

/// The updates that one replica may make next.
class NextUpdates {
 public:
  /// The type is null for one of the user's own.
  NextUpdates(const Setting& setting, const Type* type, const Trace& trace, std::uint16_t replica);

  /// What a "$any" may stand for. Empty unless the type is a document.
  [[nodiscard]] const std::vector<Value>& places() const { return places_; }

  /// The update that one of the setting's becomes, with these places for its "$any"s. Nothing if
  /// the replica cannot make it, or it would do nothing.
  [[nodiscard]] std::optional<Event> one(std::uint32_t given, std::array<std::size_t, 2> at) const;

  /// Adds all that it can become.
  void add_all(std::uint32_t given, std::vector<Event>& events) const;

 private:
  [[nodiscard]] Argument kind_of(const Update& update, std::size_t position) const;
  [[nodiscard]] Value freshened(const Value& value, Argument kind, std::uint32_t& used) const;
  [[nodiscard]] bool is_given(const Value& value) const;

  const Setting& setting_;
  const Type* type_;
  const Trace& trace_;
  std::uint16_t replica_;
  std::uint32_t fresh_used_ = 0;
  std::vector<Value> places_;
};

}  // namespace joinery::checker
