#include "check/specs/allowed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace joinery::checker {
namespace {

bool has(const std::vector<Value>& values, const Value& value) {
  return std::ranges::find(values, value) != values.end();
}

bool fits(const OneOf& allowed, const Value& value) { return has(allowed.choices, value); }

bool fits(const SumBetween& allowed, const Value& value) {
  const std::optional<long double> number = value.as_number();
  return number && allowed.least.total() - *number <= allowed.least.tolerance() &&
         *number - allowed.most.total() <= allowed.most.tolerance();
}

bool fits(const Sum& sum, const Value& value) { return fits(SumBetween{sum, sum}, value); }

bool fits(const SetBetween& allowed, const Value& value) {
  if (!value.is_array()) return false;
  std::vector<Value> elements = value.elements();
  std::erase_if(elements, [&](const Value& element) { return has(allowed.optional, element); });
  return elements == allowed.required;
}

bool fits(const ObjectOf& allowed, const Value& value) {
  if (!value.is_object()) return false;
  std::map<Value, Value> members = value.members();
  for (const auto& [key, member] : allowed.members) {
    const auto found = members.extract(key);
    const auto fits_it = [&](const auto& form) { return fits(form, found.mapped()); };
    if (found ? !std::visit(fits_it, member.value) : !member.may_be_absent) return false;
  }
  return members.empty();
}

std::string in_words(const OneOf& allowed) {
  std::string text;
  for (const Value& choice : allowed.choices) text += (text.empty() ? "" : " or ") + shown(choice);
  return text;
}

std::string in_words(const Sum& sum) {
  if (sum.tolerance() == 0) return fmt::format("{:.0f}", sum.total());
  return fmt::format("{} (within {:.1g})", static_cast<double>(sum.total()),
                     static_cast<double>(sum.tolerance()));
}

std::string in_words(const SumBetween& allowed) {
  if (allowed.least.total() == allowed.most.total()) return in_words(allowed.least);
  return fmt::format("{} to {}", in_words(allowed.least), in_words(allowed.most));
}

std::string in_words(const SetBetween& allowed) {
  std::string text = shown(Value::array(allowed.required));
  if (!allowed.optional.empty()) text += ", with or without " + in_words(OneOf{allowed.optional});
  return text;
}

std::string in_words(const ObjectOf& allowed) {
  std::string text;
  for (const auto& [key, member] : allowed.members) {
    text += fmt::format("{}{}: {}{}", text.empty() ? "" : ", ", shown(key),
                        std::visit([](const auto& form) { return in_words(form); }, member.value),
                        member.may_be_absent ? " or absent" : "");
  }
  return "{" + text + "}";
}

}  // namespace

long double Sum::amount(const Seen::Item& update) {
  return update.arguments.back().as_number().value_or(0);
}

long double Sum::tolerance() const {
  const long double exact_up_to = fits_doubles_ ? 0x1p53L : 0x1p64L;
  return whole_ && magnitude_ <= exact_up_to ? 0 : magnitude_ * 1e-9L;
}

Sum& Sum::take_in(const Seen& updates, int sign) {
  for (const Seen::Item update : updates) {
    const long double step = amount(update);
    total_ += sign * step;
    magnitude_ += std::abs(step);
    whole_ = whole_ && step == std::trunc(step);
    fits_doubles_ = fits_doubles_ && step == static_cast<double>(step);
  }
  return *this;
}

Allowed counter_bound(const Seen& heard) {
  const Seen added = heard.named("inc");
  const Seen subtracted = heard.named("dec");
  const auto is_gain = [](const Seen::Item& update) { return Sum::amount(update) > 0; };
  const auto is_loss = [](const Seen::Item& update) { return Sum::amount(update) < 0; };
  return SumBetween{.least = Sum().add(added.where(is_loss)).subtract(subtracted.where(is_gain)),
                    .most = Sum().add(added.where(is_gain)).subtract(subtracted.where(is_loss))};
}

Allowed set_bound(const Seen& heard) {
  return SetBetween{.optional = heard.named("add").arguments()};
}

Allowed flag_bound(const Seen& heard) {
  if (heard.named("enable").empty()) return exactly(Value::boolean(false));
  return OneOf{{Value::boolean(false), Value::boolean(true)}};
}

bool admits(const Allowed& allowed, const Value& value) {
  return std::visit([&](const auto& form) { return fits(form, value); }, allowed);
}

std::string describe(const Allowed& allowed) {
  return std::visit([](const auto& form) { return in_words(form); }, allowed);
}

}  // namespace joinery::checker
