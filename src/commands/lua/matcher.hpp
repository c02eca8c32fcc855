#pragma once

#include "commands/lua/api.hpp"

#include <boost/container/static_vector.hpp>

#include <optional>

namespace joinery::commands::lua {

/// Lua 5.1's patterns. Lua's own matcher cannot be stopped, though a short pattern can take years,
/// and a long one overflows its stack.
class Matcher {
 public:
  /// Both must outlive it. A leading `^` is the caller's to deal with.
  Matcher(lua_State* state, std::string_view text, std::string_view pattern)
      : state_(state), text_(text), pattern_(pattern.substr(0, pattern.find('\0'))) {}

  /// Where the match that begins here ends. A malformed pattern raises a Lua error.
  std::optional<std::size_t> match_at(std::size_t at);

  // Of the last match.

  [[nodiscard]] bool has_captures() const { return !captures_.empty(); }

  /// Counts from 0. A pattern with no captures has the whole match for its first.
  void push_capture(std::size_t index) const;

  /// Returns how many.
  [[nodiscard]] int push_captures() const;

 private:
  using End = std::optional<std::size_t>;

  struct Capture {
    std::size_t begin;
    End end;
    bool is_position;
  };

  // Each matches the text from `at` against the pattern from `item`, to its end.
  End rest(std::size_t at, std::size_t item);
  End sequence(std::size_t at, std::size_t item);
  End opening(std::size_t at, std::size_t item);
  End closing(std::size_t at, std::size_t item);
  End repetition(std::size_t at, std::size_t item, std::size_t mark);

  // Each matches one item, and moves `item` past it.
  End special(std::size_t at, std::size_t& item);
  End balanced(std::size_t at, std::size_t& item);
  End frontier(std::size_t at, std::size_t& item);
  End back_reference(std::size_t at, std::size_t& item);

  [[nodiscard]] char symbol(std::size_t at) const {
    return at < pattern_.size() ? pattern_[at] : '\0';
  }
  std::string_view class_at(std::size_t item);
  bool has_at(std::size_t at, std::string_view of_class);
  void spend(std::size_t steps);

  lua_State* state_;
  std::string_view text_;
  std::string_view pattern_;
  std::string_view matched_;
  boost::container::static_vector<Capture, LUA_MAXCAPTURES> captures_;
  int depth_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace joinery::commands::lua
