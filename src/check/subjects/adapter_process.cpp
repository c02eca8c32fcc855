#include "check/subjects/adapter_process.hpp"

#include "check/message.hpp"
#include "check/subjects/adapter_answer.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <sstream>
#include <thread>

namespace joinery::checker {
namespace {

constexpr std::size_t kPlenty = 128;
constexpr std::chrono::microseconds kGatheringTime{400};
constexpr std::size_t kRequestsPerWrite = 64;
constexpr int kTimeoutsToStart = 6;
constexpr Seconds kLeastStartTimeout{10};
constexpr Seconds kMoment{0.05};

std::string with_stderr(std::string message, const std::string& errors) {
  if (!errors.empty()) message += "\nIts stderr ends:";
  std::istringstream lines(errors);
  for (std::string line; std::getline(lines, line);) message += "\n  | " + printable(line, 500);
  return message;
}

}  // namespace

AdapterProcess::AdapterProcess(std::string command, Seconds timeout)
    : command_(std::move(command)),
      timeout_(timeout),
      start_timeout_(std::max(timeout * kTimeoutsToStart, kLeastStartTimeout)) {}

void AdapterProcess::send(Request request) {
  if (unwanted_ > 0) catch_up();
  if (requests_.empty() && process_ && process_->has_line())
    throw stray_line(process_->take_line(), "it answers no request");
  requests_.push_back(std::move(request));
  if (process_) write(requests_.back());
}

bool AdapterProcess::await_start(Deadline deadline) {
  if (!process_) launch();
  while (is_starting_) {
    if (Clock::now() > deadline) return false;
    is_starting_ = process_->wait_for_line(Seconds(0)) == Status::timed_out && may_be_starting();
  }
  return true;
}

AdapterProcess::Reply AdapterProcess::receive() {
  await_start(Deadline::max());
  // With plenty of work in hand, let answers gather: waking for each would take the adapter's CPU.
  if (requests_.size() >= kPlenty && !process_->has_line()) {
    process_->flush();
    std::this_thread::sleep_for(kGatheringTime);
  }
  const Status status = process_->wait_for_line(timeout_);
  const Request request = std::move(requests_.front());
  requests_.pop_front();
  if (status != Status::line) return {.text = give_up(status, request), .is_missing = true};
  if (!std::exchange(has_answered_, true)) start_time_ = Clock::now() - launched_;
  return {.text = process_->take_line()};
}

void AdapterProcess::forget() {
  if (process_) unwanted_ += requests_.size();
  requests_.clear();
  discard_unwanted(kMoment);
}

void AdapterProcess::launch() {
  process_.emplace(command_);
  launched_ = Clock::now();
  is_starting_ = true;
  for (const Request& request : requests_) write(request);
}

// For a process that has yet to answer. Having read the request is a sign that it has started,
// but not a sure one: ssh and docker read at once, for a program that is still loading.
bool AdapterProcess::may_be_starting() const {
  const Seconds age = Clock::now() - launched_;
  if (process_->has_read()) {
    return requests_.front().is_empty_history ? age + timeout_ < start_timeout_ : age < start_time_;
  }
  if (age < start_timeout_) return true;
  throw InputError(with_stderr(
      fmt::format("{} could not be started: it read no request from its stdin within {:g} s. If "
                  "it needs longer, raise --timeout.",
                  in_quotes(command_), start_timeout_.count()),
      process_->errors()));
}

void AdapterProcess::discard_unwanted(Seconds patience) {
  for (const Deadline start = Clock::now(); unwanted_ > 0; --unwanted_) {
    const Seconds left = patience - (Clock::now() - start);
    if (left < Seconds(0) || process_->wait_for_line(left) != Status::line) return;
    process_->take_line();
  }
}

// Gets past the forgotten requests, or starts afresh if that is likely to be quicker.
void AdapterProcess::catch_up() {
  discard_unwanted(std::max(start_time_, Seconds(1)));
  if (std::exchange(unwanted_, 0) > 0) process_.reset();
}

void AdapterProcess::write(const Request& request) {
  process_->write_line(request.line);
  if (++written_ % kRequestsPerWrite == 0) process_->flush();
}

std::string AdapterProcess::give_up(Status status, const Request& request) {
  const std::string partial = process_->take_line();
  if (status == Status::line_too_long) {
    throw stray_line(partial, fmt::format("the limit is {} MiB", ChildProcess::kMaxLine >> 20U));
  }
  std::string cause = status == Status::ended ? why_it_ended() : why_it_is_silent(request);
  if (!partial.empty()) cause += fmt::format(" It left a line unfinished: {}", in_quotes(partial));
  cause = with_stderr(cause, process_->errors());
  process_.reset();
  if (status == Status::ended && !has_answered_ &&
      (request.is_empty_history || !survives_the_empty_history(*request.setting))) {
    throw InputError(fmt::format("{} could not be started: even on the empty history, {}",
                                 in_quotes(command_), cause));
  }
  return cause;
}

bool AdapterProcess::survives_the_empty_history(const Setting& setting) const {
  ChildProcess process(command_);
  process.write_line(scenario_json(setting, {}));
  return process.wait_for_line(start_timeout_) != Status::ended;
}

std::string AdapterProcess::why_it_is_silent(const Request& request) const {
  const bool had_time_to_start = !has_answered_ && request.is_empty_history;
  return fmt::format(
      "the adapter gave no answer within {:g} s. If it has not hung, end each answer with a "
      "newline and flush stdout, or raise --timeout.",
      (had_time_to_start ? start_timeout_ : timeout_).count());
}

std::string AdapterProcess::why_it_ended() {
  const std::optional<int> status = process_->finish(std::chrono::seconds(1));
  if (!status) return "the adapter closed its stdout without an answer.";
  // The shell reports the death of its child by a signal as 128 plus the signal.
  const int code = WIFSIGNALED(*status) ? 128 + WTERMSIG(*status) : WEXITSTATUS(*status);
  if (code > 128 && code < 128 + SIGRTMIN) {
    return fmt::format("the adapter crashed with signal {} ({}).", code - 128,
                       strsignal(code - 128));
  }
  if (code != 0) return fmt::format("the adapter crashed with exit status {}.", code);
  return "the adapter exited without an answer. It must answer requests until its stdin ends.";
}

}  // namespace joinery::checker
