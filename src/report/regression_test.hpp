#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace joinery::report {

/// A check of one scenario, which fails for as long as the fault is there.
struct RegressionTest {
  /// One command for a shell.
  [[nodiscard]] std::string command() const;

  /// A whole test, in the language that the file's name asks for. Throws `InputError` for another.
  [[nodiscard]] std::string file(const std::filesystem::path& path) const;

  std::vector<std::string> subject;  ///< The arguments of `joinery check` that name the subject.
  std::string scenario;
};

}  // namespace joinery::report
