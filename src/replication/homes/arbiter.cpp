#include "replication/homes/arbiter.hpp"

#include <fmt/core.h>

namespace joinery::replication {
namespace {

using Answer = ArbiterRequest::State;

constexpr Milliseconds kReadInterval = 500;
constexpr Milliseconds kLongestBreak = 4 * kReadInterval;

}  // namespace

auto Arbiter::reading_of(const Prefix& prefix) -> std::optional<Reading> {
  wanted_at_ = env_.now();
  if (const auto found = readings_.find(prefix); found != readings_.end()) return found->second;
  return read_at_ ? std::optional(Reading{.asked_at = *read_at_}) : std::nullopt;
}

Arbiter::Request Arbiter::swap(const Prefix& prefix, Title title) {
  const std::optional<Reading> reading = reading_of(prefix);
  if (!may_swap_ || !reading) return nullptr;
  const StoredTitle replacement{std::move(title), reading->stored.revision};
  return unsent_.emplace_back(
      std::make_shared<ArbiterRequest>(ArbiterRequest{std::pair(prefix, replacement)}));
}

Milliseconds Arbiter::answering_for() const {
  return read_at_ && env_.now() - *read_at_ <= kLongestBreak ? *read_at_ - answering_since_ : 0;
}

Arbiter::Request Arbiter::next_request() {
  if (unsent_.empty()) {
    if (!wanted_at_ || env_.now() - *wanted_at_ > kReadInterval || env_.now() < next_read_)
      return nullptr;
    next_read_ = env_.now() + kReadInterval;
    unsent_.push_back(std::make_shared<ArbiterRequest>());
  }
  asked_.push_back({std::move(unsent_.front()), ++serial_, env_.now()});
  unsent_.pop_front();
  return asked_.back().request;
}

void Arbiter::work() {
  std::erase_if(asked_, [this](const Asked& asked) {
    if (asked.request->state == Answer::pending) return false;
    take(asked);
    return true;
  });
  if (!wanted_at_ || env_.now() - *wanted_at_ <= kLongestBreak) return;
  may_swap_ = false;
  wanted_at_.reset();
  read_at_.reset();
  readings_.clear();
  failure_.clear();
}

void Arbiter::take(const Asked& asked) {
  const ArbiterRequest& answer = *asked.request;
  const Milliseconds asked_at = asked.at;
  if (answer.state == Answer::failed && (answer.swap || asked.serial > outdated_through_) &&
      std::exchange(failure_, printable(answer.failure)).empty())
    env_.warn(fmt::format("etcd does not answer: {}", failure_));

  if (answer.swap) {
    outdated_through_ = serial_;
    may_swap_ &= answer.state == Answer::done;
    if (answer.state == Answer::conflict) next_read_ = 0;
  } else if (answer.state == Answer::done && asked.serial > outdated_through_) {
    outdated_through_ = asked.serial;
    if (!read_at_ || asked_at - *read_at_ > kLongestBreak) answering_since_ = asked_at;
    read_at_ = asked_at;
    readings_.clear();
    may_swap_ = true;
    if (!std::exchange(failure_, "").empty()) env_.inform("etcd answers again");
  } else {
    return;
  }
  for (const auto& [prefix, stored] : answer.titles) readings_[prefix] = {stored, asked_at};
}

}  // namespace joinery::replication
