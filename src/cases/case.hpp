#pragma once

#include "check/subjects/subject.hpp"
#include "check/types/type.hpp"

#include <map>
#include <string>
#include <vector>

namespace joinery::cases {

inline const std::string kRepair = "repair";
inline const std::vector<std::string> kStageNames{"failure", "attempt", kRepair};

struct File {
  std::string path;  ///< Relative, and within its folder.
  std::string text;
};

/// One implementation of a case's contract.
struct Stage {
  std::string name;
  std::string summary;
  std::vector<File> sources;
  checker::ReplicaFactory make;  ///< If it is built in.
  std::string command;           ///< Otherwise its adapter.
};

struct Fixture {
  std::uint64_t variant = 1;
  std::string check;
  checker::Scenario scenario;
  checker::Answer expected;
  std::map<std::string, checker::Answer> observed;  ///< By faulty stage.
};

/// A contract, its stages, and fixtures that tell them apart.
struct Case {
  /// Throws `InputError` if there is none.
  [[nodiscard]] const Stage& stage(const std::string& name) const;

  std::string id;
  std::string title;
  std::string credit;
  const checker::Type* type = nullptr;
  std::string symptom;
  std::string root_cause;
  std::string repair;
  std::vector<std::string> contract;
  std::vector<Stage> stages;  ///< The repair is last.
  std::vector<Fixture> fixtures;

  std::string file_text;
};

/// A built-in case by its id, or else a case file. Throws `InputError`.
Case load_case(const std::string& id_or_path);

}  // namespace joinery::cases
