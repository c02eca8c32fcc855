#include "keyspace/amount.hpp"

#include <algorithm>
#include <cmath>

namespace joinery::keyspace {
namespace {

constexpr std::size_t kWholeDigits = 30;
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

bool are_digits(std::string_view text, std::size_t most) {
  return !text.empty() && text.size() <= most &&
         std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

Int128 value_of(std::string_view digits) {
  Int128 value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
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
  if (text == "-0" || text.size() > kWholeDigits + kFractionDigits + 2) return std::nullopt;
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  const std::string_view whole = text.substr(0, text.find('.'));
  if (!are_digits(whole, kWholeDigits) || (whole.size() > 1 && whole[0] == '0'))
    return std::nullopt;

  Amount amount{.whole = value_of(whole)};
  if (whole.size() < text.size()) {
    const std::string_view fraction = text.substr(whole.size() + 1);
    if (!are_digits(fraction, kFractionDigits)) return std::nullopt;
    amount.fraction = value_of(fraction);
    for (std::size_t place = fraction.size(); place < kFractionDigits; ++place)
      amount.fraction *= 10;
  }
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
