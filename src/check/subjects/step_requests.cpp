#include "check/subjects/step_requests.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::checker {
namespace {

// More would save few steps, and make an adapter's collection of garbage slower.
constexpr std::size_t kMostKept = 1000;

}  // namespace

StepPath StepRequests::plan(const Question& question, std::vector<Request>& requests) {
  if (question.route == Route::extend) return extend(question, requests);
  if (last_used_.size() > kMostKept) drop_the_least_used();
  StepPath path = tree_.path_of(question.setting->replicas.size(), question.events());
  for (const auto& step : path.steps) {
    if (!step->is_answered) keep(*question.setting, step, requests);
  }
  return path;
}

// Nothing else needs these replicas, so each event changes one in place.
StepPath StepRequests::extend(const Question& question, std::vector<Request>& requests) {
  if (!extended_.contains(question.history.get())) {
    std::erase_if(extended_, [&](const auto& entry) {
      const bool is_over = entry.second.history.expired();
      if (is_over) drop(entry.second.path);
      return is_over;
    });
  }
  auto& [history, path] = extended_[question.history.get()];
  history = question.history;
  const std::size_t taken = path.steps.size();
  tree_.extend_unshared(path, question.setting->replicas.size(), question.events());
  for (const auto& step : std::span(path.steps).subspan(taken))
    requests.push_back(request_for(*question.setting, step, /*forks=*/false));
  return path;
}

void StepRequests::keep(const Setting& setting, const std::shared_ptr<Step>& step,
                        std::vector<Request>& requests) {
  if (!step) return;
  if (!last_used_.contains(step->id)) {
    keep(setting, step->before, requests);
    keep(setting, step->source, requests);
    requests.push_back(request_for(setting, step, /*forks=*/true));
  }
  last_used_[step->id] = ++uses_;
}

void StepRequests::drop_the_least_used() {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> by_use;
  by_use.reserve(last_used_.size());
  for (const auto& [id, used] : last_used_) by_use.emplace_back(used, id);
  std::ranges::sort(by_use);
  for (const auto& [used, id] : std::span(by_use).first(by_use.size() / 2)) {
    last_used_.erase(id);
    to_drop_.push_back(id);
  }
}

void StepRequests::drop(const StepPath& path) {
  for (const auto& step : path.steps) to_drop_.push_back(step->id);
}

void StepRequests::lose_track() {
  for (const auto& [id, used] : std::exchange(last_used_, {})) to_drop_.push_back(id);
  for (const auto& [history, extended] : std::exchange(extended_, {})) drop(extended.path);
}

StepRequests::Request StepRequests::request_for(const Setting& setting,
                                                const std::shared_ptr<Step>& step, bool forks) {
  std::string line = fmt::format(R"({{"step": {}, )", step->id);
  const auto out = std::back_inserter(line);
  if (!step->before) {
    fmt::format_to(out, R"("create": {}, {})", setting.replicas[step->event.replica].text(),
                   setting_json(setting));
  } else {
    Event event = step->event;
    if (event.kind == Event::Kind::deliver) event.operand = step->source->id;
    fmt::format_to(out, R"("from": {}, "fork": {}, "event": {}, "time": {})", step->before->id,
                   forks, event_json(setting, event), step->time.count());
    if (step->source) fmt::format_to(out, R"(, "source": {})", step->source->id);
  }
  if (!to_drop_.empty())
    fmt::format_to(out, R"(, "drop": [{}])", fmt::join(std::exchange(to_drop_, {}), ", "));
  return {.step = step, .line = std::move(line) + '}'};
}

}  // namespace joinery::checker
