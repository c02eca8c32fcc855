#pragma once

#include <nlohmann/json_fwd.hpp>

#include <compare>
#include <concepts>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::checker {

/// A JSON value as its one canonical text: no spaces, keys in order, and whole numbers without a
/// fraction. So values are equal exactly when their texts are, and 1 equals 1.0.
class Value {
 public:
  /// null.
  Value() = default;
  explicit Value(const nlohmann::json& json);

  /// Bytes that are not UTF-8 become U+FFFD.
  static Value string(std::string_view text);
  static Value boolean(bool truth) { return from_canonical(truth ? "true" : "false"); }
  static Value integer(std::integral auto number) { return from_canonical(std::to_string(number)); }
  static Value array(std::span<const Value> elements);
  /// An array in order of text, without repeats.
  static Value set(std::vector<Value> elements);
  /// The keys are strings.
  static Value object(const std::map<Value, Value>& members);
  /// For a text that came from `text()`.
  static Value from_canonical(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool is_null() const { return text_ == "null"; }
  [[nodiscard]] bool is_string() const { return text_.front() == '"'; }
  [[nodiscard]] bool is_array() const { return text_.front() == '['; }
  [[nodiscard]] bool is_object() const { return text_.front() == '{'; }

  [[nodiscard]] std::string as_string() const;
  /// Exact for every 64-bit integer. Nothing if this is not a number.
  [[nodiscard]] std::optional<long double> as_number() const;
  /// Nothing unless this is an integer from 0 to 2^64 - 1.
  [[nodiscard]] std::optional<std::uint64_t> as_unsigned() const;
  /// Of an array.
  [[nodiscard]] std::vector<Value> elements() const;
  /// Of an object.
  [[nodiscard]] std::map<Value, Value> members() const;

  friend std::strong_ordering operator<=>(const Value&, const Value&) = default;

 private:
  std::string text_ = "null";
};

/// Fit for a message or a cell of a table.
std::string shown(const Value& value, std::size_t width = 200);

/// The same, but if the two begin alike for too long, it starts just before they differ.
std::string shown_beside(const Value& value, const Value& other);

}  // namespace joinery::checker

template <>
struct std::hash<joinery::checker::Value> {
  std::size_t operator()(const joinery::checker::Value& value) const noexcept {
    return std::hash<std::string>{}(value.text());
  }
};
