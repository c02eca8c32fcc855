#pragma once

#include "check/search/search.hpp"

#include <array>

namespace joinery::checker {

/// A law that the subject was seen to break: two histories that should have given the same read.
struct Finding {
  struct Read {
    /// It may have one replica more than the counterexample's.
    std::shared_ptr<const Setting> setting;
    History events;
    std::size_t replica = 0;
    Value value;
  };

  std::string_view cause;  ///< One word, for programs.
  std::string_view claim;  ///< One sentence.
  std::array<Read, 2> reads;

  /// "d reads 1 after #0 to #2, then sync a -> d". The numbers are those of the counterexample.
  [[nodiscard]] std::string in_words(const Read& read, const History& counterexample) const;
};

/// Tries the laws of merging on the states that a counterexample goes through, and returns the
/// first breach of each. It takes at most a second or so for each law.
std::vector<Finding> diagnose(const Search& search, const Failure& failure);

}  // namespace joinery::checker
