#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace joinery::keyspace {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

/// An exact number, so that the order of summing cannot matter.
///
/// The fraction counts 10^-17 in a string or hash field, which is as fine as Redis prints, and
/// 2^-96 in a score. The two parts add apart, and wrap, so a slot may drift as far as it likes:
/// only the sum of a cell has to fit.
struct Amount {
  Int128 whole = 0;
  Int128 fraction = 0;

  friend Amount operator+(const Amount& a, const Amount& b) {
    return {wrap(Uint128(a.whole) + Uint128(b.whole)),
            wrap(Uint128(a.fraction) + Uint128(b.fraction))};
  }
  friend Amount operator-(const Amount& a, const Amount& b) {
    return {wrap(Uint128(a.whole) - Uint128(b.whole)),
            wrap(Uint128(a.fraction) - Uint128(b.fraction))};
  }
  friend bool operator==(const Amount&, const Amount&) = default;

 private:
  static Int128 wrap(Uint128 bits) { return static_cast<Int128>(bits); }
};

/// What a string or hash field reads as: stored bytes, which it borrows, or a sum in decimal.
class Text {
 public:
  explicit Text(std::string_view bytes) : borrowed_(bytes) {}
  explicit Text(const Amount& sum);

  /// Valid for as long as this object is.
  [[nodiscard]] std::string_view view() const {
    return start_ == digits_.size() ? borrowed_
                                    : std::string_view(&digits_[start_], digits_.size() - start_);
  }

 private:
  std::string_view borrowed_;
  std::array<char, 60> digits_{};
  std::size_t start_ = digits_.size();
};

/// A decimal below 10^30, with or without an exponent, cut to 17 places. It uses no floating point,
/// so every machine reads the same.
std::optional<Amount> decimal_amount(std::string_view text);

/// Nothing if the score is infinite, huge, or has bits too fine to hold.
std::optional<Amount> score_amount(double score);

/// The inverse of `score_amount`.
double to_score(const Amount& sum);

}  // namespace joinery::keyspace
