#pragma once

#include "check/subjects/subject.hpp"

#include <span>
#include <string>
#include <vector>

namespace joinery::report {

inline constexpr std::size_t kMaxDrawnEvents = 1000;
inline constexpr std::size_t kMaxDrawnReplicas = 32;

/// Something wrong with a replica.
struct Mark {
  std::size_t event = 0;  ///< After this event; the number of events stands for the end.
  std::size_t replica = 0;
  std::string text;
};

/// A space-time diagram: a line for each replica that takes part, time running down, and an arrow
/// for each message. Beside each event is what it made its replica read. The words have a column of
/// their own, so they wrap to any width and no arrow crosses them. `steps` may end early.
std::string diagram(const checker::Setting& setting, const checker::History& events,
                    std::span<const checker::Answer> steps, std::span<const Mark> marks);

}  // namespace joinery::report
