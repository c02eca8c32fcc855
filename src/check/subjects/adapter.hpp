#pragma once

#include "check/subjects/subject.hpp"

#include <chrono>
#include <string>

namespace joinery::checker {

inline constexpr double kDefaultTimeoutSeconds = 5;

/// Replays histories on a program that speaks the adapter protocol, one process for each session.
/// A crash, or no answer within the timeout, is an error in the oldest unanswered question; the
/// program is then started again for the next. Its time to start has a longer limit of its own. One
/// that never reads a request, or ends even on the empty history, is bad input.
///
/// Its sessions share what they learn from steps, so all such questions must have one setting.
Subject adapter(std::string command, std::chrono::duration<double> timeout);

}  // namespace joinery::checker
