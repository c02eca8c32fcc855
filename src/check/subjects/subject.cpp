#include "check/subjects/subject.hpp"

namespace joinery::checker {

Answer replay(Session& session, const Setting& setting, const History& events) {
  return session.answer(
      {&setting, std::make_shared<const History>(events), events.size(), Extra::reports});
}

void trace(Session& session, const Setting& setting, const History& events,
           const std::function<void(std::size_t, const Answer&)>& visit) {
  const auto history = std::make_shared<const History>(events);
  for (std::size_t index = 0; index < events.size(); ++index) {
    const Answer after = session.answer({&setting, history, index + 1, Extra::reports});
    visit(index, after);
    if (after.kind == Answer::Kind::error) return;
  }
}

std::vector<Answer> trace(Session& session, const Setting& setting, const History& events) {
  std::vector<Answer> steps;
  trace(session, setting, events,
        [&](std::size_t, const Answer& after) { steps.push_back(after); });
  return steps;
}

}  // namespace joinery::checker
