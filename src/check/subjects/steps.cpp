#include "check/subjects/steps.hpp"

#include <algorithm>

namespace joinery::checker {
namespace {

// Past this the tree starts again, which costs time and nothing else.
constexpr std::size_t kMostStepBytes = std::size_t{128} << 20U;

std::size_t bytes_in(const Answer& answer) {
  std::size_t bytes = (2 * sizeof(Step)) + answer.message.size();
  for (const Value& value : answer.values) bytes += value.text().size();
  for (const std::string& state : answer.states) bytes += state.size();
  return bytes;
}

}  // namespace

std::shared_ptr<Step> StepPath::source_of(const Event& event) const {
  if (event.kind == Event::Kind::sync) return latest[event.operand];
  return event.kind == Event::Kind::deliver ? steps[latest.size() + event.operand] : nullptr;
}

void StepPath::add(std::shared_ptr<Step> step) {
  if (!step->before) {
    latest.push_back(step);
  } else {
    latest[step->event.replica] = step;
    if (step->event.kind == Event::Kind::update) ++updates;
  }
  steps.push_back(std::move(step));
}

bool StepPath::has_ended() const {
  return !steps.empty() && steps.back()->is_answered && !steps.back()->answer.has_values();
}

Answer StepPath::answer(Extra extra) const {
  Answer whole;
  for (const auto& step : steps) {
    if (!step->answer.has_values()) return step->answer;
    whole.is_timed |= step->answer.is_timed;
    whole.has_further = step->answer.has_further;
  }
  whole.values.reserve(latest.size());
  for (const auto& step : latest) {
    const Answer& part = step->answer;
    whole.values.push_back(part.values.front());
    if (extra == Extra::states && !part.states.empty()) whole.states.push_back(part.states.front());
    if (whole.violation.empty()) whole.violation = part.violation;
  }
  if (whole.states.size() < latest.size()) whole.states.clear();
  return whole;
}

StepPath StepTree::path_of(std::size_t replicas, std::span<const Event> events) {
  StepPath path;
  path.steps.reserve(replicas + events.size());
  path.latest.reserve(replicas);
  const std::scoped_lock lock(mutex_);
  if (bytes_ > kMostStepBytes) {
    steps_.clear();
    bytes_ = 0;
  }
  for (std::uint16_t replica = 0; path.latest.size() < replicas; ++replica) {
    if (replica == created_.size()) created_.push_back(new_step(path, {.replica = replica}));
    path.add(created_[replica]);
  }
  for (const Event& event : events) {
    if (!path.has_ended()) path.add(shared_step(path, event));
  }
  return path;
}

void StepTree::extend_unshared(StepPath& path, std::size_t replicas,
                               std::span<const Event> events) {
  const std::scoped_lock lock(mutex_);
  while (path.latest.size() < replicas)
    path.add(new_step(path, {.replica = static_cast<std::uint16_t>(path.latest.size())}));
  for (const Event& event : events.subspan(path.steps.size() - replicas))
    path.add(new_step(path, event));
}

void StepTree::set_answer(Step& step, Answer answer) {
  const std::scoped_lock lock(mutex_);
  if (step.is_answered) return;
  bytes_ += bytes_in(answer);
  step.answer = std::move(answer);
  step.is_answered = true;
}

// A replica that the path lacks is created.
std::shared_ptr<Step> StepTree::new_step(const StepPath& path, const Event& event) {
  auto step = std::make_shared<Step>();
  step->id = ++last_id_;
  step->event = event;
  if (event.replica < path.latest.size()) {
    step->before = path.latest[event.replica];
    step->source = path.source_of(event);
    step->time = true_time(path.updates, event.kind);
  }
  return step;
}

// A step that did not read the clock stands for the same step at any other time.
std::shared_ptr<Step> StepTree::shared_step(const StepPath& path, const Event& event) {
  const std::shared_ptr<Step> source = path.source_of(event);
  const auto at = [&](Milliseconds time) {
    auto& step = steps_[{path.latest[event.replica]->id, static_cast<int>(event.kind),
                         source ? source->id : event.operand, time.count()}];
    if (!step) step = new_step(path, event);
    return step;
  };
  constexpr Milliseconds kWhenFirstAsked{0};
  const Milliseconds time = true_time(path.updates, event.kind);
  std::shared_ptr<Step> first = at(kWhenFirstAsked);
  const bool is_timeless = first->is_answered && !first->answer.is_timed;
  return is_timeless || first->time == time ? first : at(time);
}

}  // namespace joinery::checker
