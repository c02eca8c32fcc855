#pragma once

#include "check/diagnosis.hpp"
#include "check/plan.hpp"
#include "check/search/search.hpp"

#include <optional>
#include <string>
#include <vector>

namespace joinery::checker {

/// What was tried in one delivery mode.
struct Coverage {
  const Rules* rules = nullptr;
  unsigned depth = 0;
  std::uint64_t states = 0;
  std::uint64_t runs = 0;
  std::uint64_t skipped = 0;
  Limit exhaustive_limit = Limit::none;
  Limit random_limit = Limit::none;
  bool pruned = false;             ///< Whether `states` counts states, rather than histories.
  std::vector<std::string> notes;  ///< On what the subject offered and the search set aside.
};

struct Counterexample {
  enum class Quality : std::uint8_t { shortest, shrunk, partly_shrunk, given };

  Failure failure;
  Quality quality = Quality::shortest;
  std::vector<Answer> steps;  ///< After each event.
  std::vector<Finding> diagnosis;
};

/// The result of a check. It refers to the plan.
struct Outcome {
  /// Every history of up to this many events held, in each mode that was to be searched.
  [[nodiscard]] unsigned depth() const;
  [[nodiscard]] std::uint64_t total(std::uint64_t Coverage::* count) const;
  /// No limit cut a search short.
  [[nodiscard]] bool exhaustive() const;
  /// Nothing failed, but it was interrupted, tried too little to pass, or fell short of the depth
  /// asked for.
  [[nodiscard]] bool unfinished() const;

  /// The counterexample as a scenario; only if there is one.
  [[nodiscard]] std::string scenario() const;
  /// What failed, or what was covered, in one sentence.
  [[nodiscard]] std::string message() const;
  /// Each finding of the diagnosis, as its claim and a line for each of its reads.
  [[nodiscard]] std::vector<std::string> diagnosis() const;
  /// For a person: a few lines.
  [[nodiscard]] std::string report() const;
  /// One line.
  [[nodiscard]] std::string json() const;

  const Plan* plan = nullptr;
  std::vector<Coverage> modes;                   ///< Those that were begun.
  std::optional<Counterexample> counterexample;  ///< In the last of them.
  bool started = true;  ///< False if it stopped while the subject was still starting.
};

}  // namespace joinery::checker
