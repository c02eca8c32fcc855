#include "check/value.hpp"

#include "check/message.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace joinery::checker {
namespace {

bool is_plain(std::string_view text) {
  return std::ranges::all_of(text,
                             [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

template <class Number>
std::optional<Number> number_from(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::string number_text(double number) {
  // Not JSON, but only a subject in this process can produce them, and they must not read as null.
  if (!std::isfinite(number)) return std::to_string(number);
  if (number == std::trunc(number) && number >= -0x1p63 && number < 0x1p64) {
    return number < 0 ? std::to_string(static_cast<std::int64_t>(number))
                      : std::to_string(static_cast<std::uint64_t>(number));
  }
  return nlohmann::json(number).dump();
}

// The texts between the outermost brackets' commas and colons.
std::vector<Value> parts_of(std::string_view text) {
  std::vector<Value> parts;
  std::size_t start = 1;
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 1; i < text.size(); ++i) {
    const char c = text[i];
    if (in_string) {
      if (c == '\\') ++i;
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if (depth > 0) {
      if (c == ']' || c == '}') --depth;
    } else if (i > start && (c == ',' || c == ':' || i + 1 == text.size())) {
      parts.push_back(Value::from_canonical(std::string(text.substr(start, i - start))));
      start = i + 1;
    }
  }
  return parts;
}

}  // namespace

Value::Value(const nlohmann::json& json) {
  if (json.is_string()) {
    *this = string(json.get_ref<const std::string&>());
  } else if (json.is_number_unsigned()) {
    *this = integer(json.get<std::uint64_t>());
  } else if (json.is_number_integer()) {
    *this = integer(json.get<std::int64_t>());
  } else if (json.is_number_float()) {
    text_ = number_text(json.get<double>());
  } else if (json.is_array()) {
    *this = array(std::vector<Value>(json.begin(), json.end()));
  } else if (json.is_object()) {
    std::map<Value, Value> members;
    for (const auto& [key, member] : json.items()) members.emplace(string(key), member);
    *this = object(members);
  } else if (json.is_boolean()) {
    *this = boolean(json.get<bool>());
  } else if (json.is_binary()) {
    text_ = json.dump();
  }
}

Value Value::string(std::string_view text) {
  if (is_plain(text)) return from_canonical('"' + std::string(text) + '"');
  return from_canonical(
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

Value Value::array(std::span<const Value> elements) {
  std::string text = "[";
  for (const Value& element : elements) (text.size() > 1 ? text += ',' : text) += element.text_;
  return from_canonical(std::move(text) + ']');
}

Value Value::set(std::vector<Value> elements) {
  std::ranges::sort(elements);
  elements.erase(std::ranges::unique(elements).begin(), elements.end());
  return array(elements);
}

Value Value::object(const std::map<Value, Value>& members) {
  std::string text = "{";
  for (const auto& [key, member] : members) {
    (text.size() > 1 ? text += ',' : text).append(key.text_).append(":").append(member.text_);
  }
  return from_canonical(std::move(text) + '}');
}

Value Value::from_canonical(std::string text) {
  Value value;
  value.text_ = std::move(text);
  return value;
}

std::string Value::as_string() const {
  if (text_.find('\\') == std::string::npos) return text_.substr(1, text_.size() - 2);
  return nlohmann::json::parse(text_).get<std::string>();
}

std::optional<long double> Value::as_number() const {
  if (const auto number = as_unsigned()) return *number;
  if (const auto number = number_from<std::int64_t>(text_)) return *number;
  return number_from<double>(text_);
}

std::optional<std::uint64_t> Value::as_unsigned() const {
  return number_from<std::uint64_t>(text_);
}

std::vector<Value> Value::elements() const { return parts_of(text_); }

std::map<Value, Value> Value::members() const {
  std::vector<Value> parts = parts_of(text_);
  std::map<Value, Value> members;
  for (std::size_t i = 0; i < parts.size(); i += 2) {
    members.emplace(std::move(parts[i]), std::move(parts[i + 1]));
  }
  return members;
}

std::string shown(const Value& value, std::size_t width) { return printable(value.text(), width); }

std::string shown_beside(const Value& value, const Value& other) {
  constexpr std::size_t kLongestAlike = 150;
  constexpr std::size_t kContext = 40;
  const std::string_view text = value.text();
  const auto alike =
      static_cast<std::size_t>(std::ranges::mismatch(text, other.text()).in1 - text.begin());
  if (alike <= kLongestAlike) return shown(value);
  std::size_t start = alike - kContext;
  while (!starts_code_point(text[start])) --start;
  return "..." + printable(text.substr(start), 3 * kContext);
}

}  // namespace joinery::checker
