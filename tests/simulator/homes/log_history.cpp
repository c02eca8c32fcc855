#include "simulator/homes/log_history.hpp"

#include "simulator/violation.hpp"

namespace joinery::simulator {

LogHistory::Known LogHistory::known() const {
  Known lengths;
  for (const auto& [era, reply] : longest_) lengths[era] = reply.size();
  return lengths;
}

void LogHistory::take_reply(const Known& known_before, const Stamp& era, const std::string& item,
                            const std::string& reply) {
  std::string& longest = longest_[era];
  if (!reply.ends_with(item) || !(reply.starts_with(longest) || longest.starts_with(reply)))
    throw Violation("not linearizable: clients are told both '{}' and '{}'", longest, reply);
  if (const auto known = known_before.find(era);
      known != known_before.end() && reply.size() - item.size() < known->second) {
    throw Violation("not linearizable: a client is told '{}', after another was told '{}'", reply,
                    longest.substr(0, known->second));
  }
  if (reply.size() > longest.size()) longest = reply;
}

}  // namespace joinery::simulator
