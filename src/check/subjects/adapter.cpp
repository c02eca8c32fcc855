#include "check/subjects/adapter.hpp"

#include "check/json.hpp"
#include "check/message.hpp"
#include "check/result.hpp"
#include "check/subjects/child_process.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <sstream>
#include <thread>

namespace joinery::checker {
namespace {

InputError stray_line(std::string_view line, std::string_view why) {
  return InputError(fmt::format(
      "the adapter wrote a stray line to stdout: {} ({}). Only answers, one to a line, may go "
      "there; log to stderr",
      in_quotes(line), why));
}

const Json& one_per_replica(const Json& answer, const std::string& key, const Question& question) {
  const Json& list = answer.at(key);
  const std::size_t replicas = question.setting->replicas.size();
  if (list.is_array() && list.size() == replicas) return list;
  throw InputError(fmt::format(
      "the adapter gave the wrong number of {}: there must be an array of one for each of {}, "
      "but it answered {}",
      key, counted(replicas, "replica"), shown(Value(answer))));
}

// What an answer gives under the key in place of values, on as many lines as it has.
std::optional<std::string> cause_under(const Json& answer, const char* key) {
  const auto cause = answer.find(key);
  if (cause == answer.end() || cause->is_null()) return std::nullopt;
  return printable_lines(cause->is_string() ? cause->get<std::string>() : cause->dump());
}

Answer parse_answer(std::string_view line, const Question& question) {
  Json json;
  try {
    json = parse_json(line, HugeIntegers::round);
  } catch (const InputError& error) {
    throw stray_line(line, error.what());
  }
  if (auto cause = cause_under(json, "error"))
    return {.kind = Answer::Kind::error, .message = std::move(*cause)};
  if (auto cause = cause_under(json, "unsupported"))
    return {.kind = Answer::Kind::unsupported, .message = std::move(*cause)};
  if (!json.contains("values")) {
    if (const auto cause = cause_under(json, "setup"))
      throw InputError("the adapter is not set up for this: " + *cause);
    throw stray_line(line, R"(it has no "values", "error" or "unsupported")");
  }
  const auto values_of = [&](const std::string& key) {
    const Json& list = one_per_replica(json, key, question);
    return std::vector<Value>(list.begin(), list.end());
  };
  Answer answer{.values = values_of("values")};
  if (question.extra == Extra::states && json.contains("states") && !json["states"].is_null()) {
    for (const Value& state : values_of("states")) answer.states.push_back(state.text());
  } else if (question.extra == Extra::reports) {
    const std::string key(report_key(*question.setting));
    if (!key.empty() && json.contains(key)) answer.reports = values_of(key);
  }
  return answer;
}

std::string with_stderr(std::string message, const std::string& errors) {
  if (!errors.empty()) message += "\nIts stderr ends:";
  std::istringstream lines(errors);
  for (std::string line; std::getline(lines, line);) message += "\n  | " + printable(line, 500);
  return message;
}

class AdapterSession final : public Session {
 public:
  AdapterSession(std::string command, Seconds timeout)
      : command_(std::move(command)),
        timeout_(timeout),
        start_timeout_(std::max(timeout * kTimeoutsToStart, kLeastStartTimeout)) {}

  void ask(Question question) override {
    if (unwanted_ > 0) catch_up();
    if (questions_.empty() && process_ && process_->has_line()) {
      throw stray_line(process_->take_line(), "it answers no request");
    }
    questions_.push_back(std::move(question));
    if (process_) send(questions_.back());
  }

  bool await_start(Deadline deadline) override {
    if (!process_) launch();
    while (is_starting_) {
      if (Clock::now() > deadline) return false;
      is_starting_ = process_->wait_for_line(Seconds(0)) == Status::timed_out && may_be_starting();
    }
    return true;
  }

  Answer receive() override {
    await_start(Deadline::max());
    // With plenty of work in hand, let answers gather: waking for each would take the adapter's
    // CPU.
    if (questions_.size() >= kPlenty && !process_->has_line()) {
      process_->flush();
      std::this_thread::sleep_for(kGatheringTime);
    }
    const Status status = process_->wait_for_line(timeout_);
    const Question question = std::move(questions_.front());
    questions_.pop_front();
    if (status != Status::line) return give_up(status, question);
    if (!std::exchange(has_answered_, true)) start_time_ = Clock::now() - launched_;
    return parse_answer(process_->take_line(), question);
  }

  void forget() override {
    if (process_) unwanted_ += questions_.size();
    questions_.clear();
    discard_unwanted(kMoment);
  }

 private:
  using Status = ChildProcess::Status;

  static constexpr std::size_t kPlenty = 128;
  static constexpr std::chrono::microseconds kGatheringTime{400};
  static constexpr std::size_t kRequestsPerWrite = 64;
  static constexpr int kTimeoutsToStart = 6;
  static constexpr Seconds kLeastStartTimeout{10};
  static constexpr Seconds kMoment{0.05};

  void launch() {
    process_.emplace(command_);
    launched_ = Clock::now();
    is_starting_ = true;
    for (const Question& question : questions_) send(question);
  }

  // For a process that has yet to answer. Having read the request is a sign that it has started,
  // but not a sure one: ssh and docker read at once, for a program that is still loading.
  [[nodiscard]] bool may_be_starting() const {
    const Seconds age = Clock::now() - launched_;
    if (process_->has_read()) {
      return questions_.front().length == 0 ? age + timeout_ < start_timeout_ : age < start_time_;
    }
    if (age < start_timeout_) return true;
    throw InputError(with_stderr(
        fmt::format("{} could not be started: it read no request from its stdin within {:g} s. If "
                    "it needs longer, raise --timeout.",
                    in_quotes(command_), start_timeout_.count()),
        process_->errors()));
  }

  void discard_unwanted(Seconds patience) {
    for (const Deadline start = Clock::now(); unwanted_ > 0; --unwanted_) {
      const Seconds left = patience - (Clock::now() - start);
      if (left < Seconds(0) || process_->wait_for_line(left) != Status::line) return;
      process_->take_line();
    }
  }

  // Gets past the forgotten questions, or starts afresh if that is likely to be quicker.
  void catch_up() {
    discard_unwanted(std::max(start_time_, Seconds(1)));
    if (std::exchange(unwanted_, 0) > 0) process_.reset();
  }

  void send(const Question& question) {
    process_->write_line(scenario_json(*question.setting, question.events()));
    if (++requests_ % kRequestsPerWrite == 0) process_->flush();
  }

  Answer give_up(Status status, const Question& question) {
    const std::string partial = process_->take_line();
    if (status == Status::line_too_long) {
      throw stray_line(partial, fmt::format("the limit is {} MiB", ChildProcess::kMaxLine >> 20U));
    }
    std::string cause = status == Status::ended ? why_it_ended() : why_it_is_silent(question);
    if (!partial.empty())
      cause += fmt::format(" It left a line unfinished: {}", in_quotes(partial));
    cause = with_stderr(cause, process_->errors());
    process_.reset();
    if (status == Status::ended && !has_answered_ &&
        (question.length == 0 || !survives_the_empty_history(*question.setting))) {
      throw InputError(fmt::format("{} could not be started: even on the empty history, {}",
                                   in_quotes(command_), cause));
    }
    return {.kind = Answer::Kind::error, .message = cause};
  }

  [[nodiscard]] bool survives_the_empty_history(const Setting& setting) const {
    ChildProcess process(command_);
    process.write_line(scenario_json(setting, {}));
    return process.wait_for_line(start_timeout_) != Status::ended;
  }

  [[nodiscard]] std::string why_it_is_silent(const Question& question) const {
    const bool had_time_to_start = !has_answered_ && question.length == 0;
    return fmt::format(
        "the adapter gave no answer within {:g} s. If it has not hung, end each answer with a "
        "newline and flush stdout, or raise --timeout.",
        (had_time_to_start ? start_timeout_ : timeout_).count());
  }

  std::string why_it_ended() {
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

  std::string command_;
  Seconds timeout_;
  Seconds start_timeout_;
  Seconds start_time_{0};  // How long the session's first answer took.
  std::optional<ChildProcess> process_;
  Deadline launched_;
  bool is_starting_ = false;
  std::size_t unwanted_ = 0;        // Answers still to come, to questions that were forgotten.
  std::deque<Question> questions_;  // Unanswered.
  std::size_t requests_ = 0;
  bool has_answered_ = false;
};

}  // namespace

Subject adapter(std::string command, std::chrono::duration<double> timeout) {
  return [command = std::move(command), timeout] {
    return std::make_unique<AdapterSession>(command, timeout);
  };
}

}  // namespace joinery::checker
