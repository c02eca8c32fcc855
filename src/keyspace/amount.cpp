#include "keyspace/amount.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace joinery::keyspace {
namespace {

constexpr std::size_t kLongestNumber = 100;
constexpr Int128 kWholeLimit = Int128{1'000'000'000'000'000} * 1'000'000'000'000'000;
constexpr std::size_t kFractionDigits = 17;
constexpr Int128 kDecimalUnit = 100'000'000'000'000'000;
constexpr int kScoreBits = 96;

// The same number, with less than one unit in its fraction and one sign in both parts.
Amount carried(Amount sum, Int128 unit) {
  if (sum.fraction == 0) return sum;
  const Int128 carry = sum.fraction / unit;
  sum = sum + Amount{carry, -carry * unit};
  if (sum.whole > 0 && sum.fraction < 0) return sum + Amount{-1, unit};
  if (sum.whole < 0 && sum.fraction > 0) return sum + Amount{1, -unit};
  return sum;
}

bool are_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

// Returns whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  return is_negative;
}

std::optional<int> take_exponent(std::string_view& text) {
  const std::size_t letter = text.find_first_of("eE");
  if (letter == std::string_view::npos) return 0;
  std::string_view digits = std::exchange(text, text.substr(0, letter)).substr(letter + 1);
  const bool is_negative = take_sign(digits);
  if (digits.empty() || digits.size() > 3 || !are_digits(digits)) return std::nullopt;
  return std::stoi(std::string(digits)) * (is_negative ? -1 : 1);
}

}  // namespace

Text::Text(const Amount& sum) {
  Amount size = carried(sum, kDecimalUnit);
  const bool is_negative = size.whole < 0 || size.fraction < 0;
  if (is_negative) size = Amount() - size;
  const auto put_digit = [this](auto& number) {
    digits_[--start_] = static_cast<char>('0' + static_cast<int>(number % 10));
    number /= 10;
  };

  if (auto fraction = static_cast<std::uint64_t>(size.fraction); fraction != 0) {
    std::size_t places = kFractionDigits;
    for (; fraction % 10 == 0; --places) fraction /= 10;
    for (; places > 0; --places) put_digit(fraction);
    digits_[--start_] = '.';
  }
  auto whole = static_cast<Uint128>(size.whole);
  while (whole > UINT64_MAX) put_digit(whole);
  auto rest = static_cast<std::uint64_t>(whole);
  put_digit(rest);
  while (rest != 0) put_digit(rest);
  if (is_negative) digits_[--start_] = '-';
}

std::optional<Amount> decimal_amount(std::string_view text) {
  if (text.size() > kLongestNumber) return std::nullopt;
  const bool is_negative = take_sign(text);
  const std::optional<int> exponent = take_exponent(text);
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::string digits = std::string(text).erase(point, 1);
  if (!exponent || digits.empty() || !are_digits(digits)) return std::nullopt;

  const auto digit_at = [&](int at) {
    return at >= 0 && at < std::ssize(digits) ? digits[std::size_t(at)] - '0' : 0;
  };
  const int units = static_cast<int>(point) + *exponent;
  Amount amount;
  for (int at = 0; at < units; ++at) {
    amount.whole = (amount.whole * 10) + digit_at(at);
    if (amount.whole >= kWholeLimit) return std::nullopt;
  }
  for (int place = 0; std::cmp_less(place, kFractionDigits); ++place)
    amount.fraction = (amount.fraction * 10) + digit_at(units + place);
  return is_negative ? Amount() - amount : amount;
}

std::optional<Amount> score_amount(double score) {
  double whole = 0;
  const double fraction = std::ldexp(std::modf(score, &whole), kScoreBits);
  if (std::abs(whole) >= 0x1p100 || fraction != std::trunc(fraction)) return std::nullopt;
  return Amount{static_cast<Int128>(whole), static_cast<Int128>(fraction)};
}

double to_score(const Amount& sum) {
  const auto [whole, fraction] = carried(sum, Int128{1} << kScoreBits);
  return static_cast<double>(whole) + std::ldexp(static_cast<double>(fraction), -kScoreBits);
}

}  // namespace joinery::keyspace
