#include "check/json.hpp"

#include "check/message.hpp"
#include "check/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <vector>

namespace joinery::checker {
namespace {

// Builds the document, and knows where it is, so that an error can name the event that it is in.
class DocumentBuilder {
 public:
  DocumentBuilder(Json& root, HugeIntegers huge, const EventTaker& take)
      : root_(root), huge_(huge), take_(take) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  bool binary(Json::binary_t& value) { return add(std::move(value)); }
  bool start_object(std::size_t /*size*/) { return open(Json::value_t::object); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool start_array(std::size_t /*size*/) {
    open(Json::value_t::array);
    open_.back().container.get_ref<Json::array_t&>().reserve(3);  // Most are events.
    return true;
  }

  bool number_float(double value, const std::string& text) {
    if (huge_ == HugeIntegers::refuse && loses_digits(value, text)) {
      fail(fmt::format("{} overflows 64 bits, and would lose digits; as a value, make it a string",
                       printable(text, 40)));
    }
    return add(value);
  }

  bool key(std::string& name) {
    if (open_.back().container.contains(name)) {
      fail(fmt::format("the key {} is repeated", in_quotes(name)));
    }
    open_.back().key = std::move(name);
    return true;
  }

  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& error) {
    const std::string_view cause = error.what();
    const std::size_t line = cause.find("at line");
    fail(line == std::string_view::npos
             ? "overflow: " + printable(cause.substr(cause.find(' ') + 1))
             : "not valid JSON in UTF-8 " + printable(cause.substr(line), 300));
  }

 private:
  struct Open {
    Json container;
    std::optional<std::string> key;  // Of the member being read.
    std::size_t items = 0;
  };

  static bool loses_digits(double value, std::string_view text) {
    if (text.find_first_of(".eE") != std::string_view::npos) return false;
    const std::size_t significant = text.find_last_not_of('0') + 1 - (value < 0 ? 1 : 0);
    return significant > std::numeric_limits<double>::max_digits10 &&
           fmt::format("{:.0f}", value) != text;
  }

  bool add(Json value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (auto& [container, name, items] = open_.back(); name) {
      container[*std::exchange(name, std::nullopt)] = std::move(value);
    } else {
      ++items;
      const bool is_offered = take_ && open_.size() == 2 && open_.front().key == "events";
      if (!is_offered || !take_(value, open_.front().container))
        container.push_back(std::move(value));
    }
    return true;
  }

  bool open(Json::value_t kind) {
    if (open_.size() == kMaxNesting) {
      fail(fmt::format("nested more than {} deep, which is the limit", kMaxNesting));
    }
    open_.push_back({.container = Json(kind), .key = std::nullopt});
    return true;
  }

  bool close() {
    Json finished = std::move(open_.back().container);
    open_.pop_back();
    return add(std::move(finished));
  }

  [[noreturn]] void fail(const std::string& cause) const {
    std::string place;
    for (std::size_t level = 0; level < open_.size() && level < 4; ++level) {
      const auto& [container, name, items] = open_[level];
      if (name) {
        place += (place.empty() ? "" : ".") + printable(*name, 40);
      } else if (container.is_array()) {
        place += fmt::format("[{}]", items);
        if (place.find("events[") != std::string::npos) break;
      }
    }
    throw InputError(place.empty() ? cause : place + ": " + cause);
  }

  Json& root_;
  HugeIntegers huge_;
  const EventTaker& take_;
  std::vector<Open> open_;
};

[[noreturn]] void refuse_kind(const Json& json, std::string_view what, std::string_view kind) {
  throw InputError(fmt::format("{} must be {}, not {}", what, kind, shown(Value(json), 40)));
}

}  // namespace

std::string read_input(const std::filesystem::path& path, std::size_t limit) {
  const auto fail = [] {
    return InputError("cannot be read: " + std::generic_category().message(errno));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) throw fail();
  std::string bytes;
  std::array<char, 1U << 16U> block{};
  while (std::feof(file) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    if (std::ferror(file) != 0) throw fail();
    if (bytes.size() > limit) {
      const bool is_small = limit < (1U << 20U);
      throw InputError(fmt::format("larger than {} {}, which is the limit",
                                   limit >> (is_small ? 10U : 20U), is_small ? "KiB" : "MiB"));
    }
  }
  return bytes;
}

Json parse_json(std::string_view text, HugeIntegers huge, const EventTaker& take) {
  // The parser would take a zero byte for the end, and ignore what follows.
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos) {
    throw InputError(fmt::format("byte {} is zero: this is not JSON in UTF-8 (is it UTF-16?)", at));
  }
  Json document;
  DocumentBuilder builder(document, huge, take);
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return document;
}

const std::string& expect_string(const Json& json, std::string_view what) {
  if (!json.is_string()) refuse_kind(json, what, "a string");
  return json.get_ref<const std::string&>();
}

const Json& expect_array(const Json& json, std::string_view what) {
  if (!json.is_array()) refuse_kind(json, what, "an array");
  return json;
}

const Json& expect_object(const Json& json, std::string_view what) {
  if (!json.is_object()) refuse_kind(json, what, "an object");
  return json;
}

const Json& member(const Json& object, const std::string& key) {
  if (const auto found = object.find(key); found != object.end()) return *found;
  for (const auto& entry : object.items()) {
    if (nearest(entry.key(), {&key, 1}) != nullptr) throw unknown("key", entry.key(), {&key, 1});
  }
  throw InputError(fmt::format("\"{}\" is missing", key));
}

void expect_only_keys(const Json& object, std::span<const std::string> keys) {
  for (const auto& entry : object.items()) {
    if (std::ranges::find(keys, entry.key()) == keys.end()) throw unknown("key", entry.key(), keys);
  }
}

}  // namespace joinery::checker
