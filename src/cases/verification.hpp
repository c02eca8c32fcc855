#pragma once

#include "cases/case.hpp"

#include <optional>
#include <string>
#include <vector>

namespace joinery::cases {

/// The first event after which a stage differs from the library's type.
struct Departure {
  std::size_t event = 0;
  std::size_t replica = 0;
  std::string how;  ///< Such as "has clock 0, not 2".
};

/// One fixture, run on one stage.
struct Observation {
  const Fixture* fixture = nullptr;
  checker::Answer actual;
  bool passed = false;
  /// What the case records for this stage, or else what it expects, is what came out.
  bool as_recorded = false;
  /// These two only if it was run, and did not pass.
  std::vector<checker::Answer> steps;
  std::optional<Departure> departure;
};

struct StageRun {
  [[nodiscard]] bool passed() const;
  [[nodiscard]] bool as_recorded() const;
  /// The report of `verify --json`, on one line.
  [[nodiscard]] std::string json() const;

  const Stage* stage = nullptr;
  std::vector<Observation> observations;
  std::size_t skipped = 0;      ///< Fixtures that an adapter does not support; none passes.
  bool lacked_reports = false;  ///< An adapter gave values alone, so only those were compared.
};

/// Runs the case's fixtures, or those of one variant. Throws `InputError` if there are none.
StageRun run_stage(const Case& verified, const Stage& stage, const checker::Subject& subject,
                   std::optional<std::uint64_t> variant);

/// How one replica's part of an answer differs from what it should be. Empty if it does not.
std::string difference(const checker::Setting& setting, const checker::Answer& actual,
                       const checker::Answer& wanted, std::size_t replica);

}  // namespace joinery::cases
