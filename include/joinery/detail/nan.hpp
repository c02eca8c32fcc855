#pragma once

// NaN equals nothing and has no place in an order, so it breaks hash tables and trees. Updates
// refuse it. A decoded state may still hold one, and must merge like any other.

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace joinery::detail {

/// Whether the value differs from itself: NaN does, and so does a pair or a struct that holds one.
template <class T>
bool holds_nan([[maybe_unused]] const T& value) {
  if constexpr (std::integral<T> || std::is_enum_v<T> || std::same_as<T, std::string>) {
    return false;
  } else {
    return !std::equal_to<T>()(value, value);
  }
}

template <class T>
void refuse_nan(const T& value, const char* what) {
  if (holds_nan(value)) {
    throw std::invalid_argument(std::string(what) + " must equal itself, so it cannot hold NaN");
  }
}

/// The order of `<`, and then the keys that hold NaN.
template <class Key>
struct NanLast {
  bool operator()(const Key& a, const Key& b) const {
    const bool a_is_nan = holds_nan(a);
    const bool b_is_nan = holds_nan(b);
    if (a_is_nan != b_is_nan) return b_is_nan;
    if constexpr (std::same_as<Key, double> || std::same_as<Key, float>) {
      // Different NaNs encode differently, so replicas agree only if each is a key of its own.
      using Unsigned = std::conditional_t<std::same_as<Key, double>, std::uint64_t, std::uint32_t>;
      if (a_is_nan) return std::bit_cast<Unsigned>(a) < std::bit_cast<Unsigned>(b);
    }
    return std::less<Key>()(a, b);
  }
};

template <class Key, class T>
using KeyMap = std::map<Key, T, NanLast<Key>>;

/// As `==`, except that a key that holds NaN matches its copy.
template <class Key, class T>
bool same_entries(const KeyMap<Key, T>& ours, const KeyMap<Key, T>& theirs) {
  return std::ranges::equal(ours, theirs, [before = NanLast<Key>()](const auto& a, const auto& b) {
    const bool is_same_key = holds_nan(a.first)
                                 ? !before(a.first, b.first) && !before(b.first, a.first)
                                 : a.first == b.first;
    return is_same_key && a.second == b.second;
  });
}

}  // namespace joinery::detail
