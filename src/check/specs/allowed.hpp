#pragma once

#include "check/specs/seen.hpp"
#include "check/value.hpp"

#include <map>
#include <string>
#include <variant>
#include <vector>

namespace joinery::checker {

struct OneOf {
  std::vector<Value> choices;
};

/// The sum of the updates' amounts. Floats may be added in any order, so it has a tolerance if
/// the amounts could be floats whose sums are rounded. Otherwise it is exact.
class Sum {
 public:
  Sum& add(const Seen& updates) { return take_in(updates, 1); }
  Sum& subtract(const Seen& updates) { return take_in(updates, -1); }

  [[nodiscard]] long double total() const { return total_; }
  [[nodiscard]] long double tolerance() const;

  /// An update's amount is its last argument.
  static long double amount(const Seen::Item& update);

 private:
  Sum& take_in(const Seen& updates, int sign);

  long double total_ = 0;
  long double magnitude_ = 0;
  bool whole_ = true;
  bool fits_doubles_ = true;  // Each amount is exactly some double.
};

/// Any number from one sum to another.
struct SumBetween {
  Sum least;
  Sum most;
};

/// A set with all of `required`, and any of `optional`. Both are in order.
struct SetBetween {
  std::vector<Value> required;
  std::vector<Value> optional;
};

/// An object whose keys are each decided apart.
struct ObjectOf {
  struct Member {
    std::variant<OneOf, SetBetween> value;
    bool may_be_absent = false;
  };
  std::map<Value, Member> members;
};

/// What a replica may read.
using Allowed = std::variant<OneOf, Sum, SumBetween, SetBetween, ObjectOf>;

inline Allowed exactly(Value value) { return OneOf{{std::move(value)}}; }

// The bounds that several types share: what any of these updates, in any mixture, could leave.
Allowed counter_bound(const Seen& heard);
Allowed set_bound(const Seen& heard);
Allowed flag_bound(const Seen& heard);

/// Sets in the value are in order, without repeats.
bool admits(const Allowed& allowed, const Value& value);

/// To follow "allows only".
std::string describe(const Allowed& allowed);

}  // namespace joinery::checker
