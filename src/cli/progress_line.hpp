#pragma once

#include "check/search/search.hpp"

#include <thread>

namespace joinery::cli {

/// While it lives, Ctrl-C stops the check in good order, and a terminal shows how far it has got.
class ProgressLine {
 public:
  explicit ProgressLine(const checker::Progress& progress);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

 private:
  std::jthread painter_;
};

}  // namespace joinery::cli
