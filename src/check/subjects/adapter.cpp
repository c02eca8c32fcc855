#include "check/subjects/adapter.hpp"

#include "check/subjects/adapter_answer.hpp"
#include "check/subjects/adapter_process.hpp"
#include "check/subjects/step_requests.hpp"

#include <deque>

namespace joinery::checker {
namespace {

class AdapterSession final : public Session {
 public:
  AdapterSession(std::string command, Seconds timeout, std::shared_ptr<StepTree> tree)
      : process_(std::move(command), timeout), tree_(std::move(tree)), step_requests_(*tree_) {}

  [[nodiscard]] bool is_pipelined() const override { return true; }
  bool await_start(Deadline deadline) override { return process_.await_start(deadline); }

  void ask(Question question) override {
    Asked asked{.question = std::move(question)};
    const Setting& setting = *asked.question.setting;
    if (takes_steps_ && asked.question.route != Route::replay) {
      std::vector<StepRequests::Request> requests;
      asked.path = step_requests_.plan(asked.question, requests);
      for (auto& [step, line] : requests) {
        process_.send({.line = std::move(line), .setting = &setting});
        asked.requested.push_back(std::move(step));
      }
    } else {
      process_.send({.line = scenario_json(setting, asked.question.events()),
                     .setting = &setting,
                     .is_empty_history = asked.question.length == 0});
    }
    asked_.push_back(std::move(asked));
  }

  Answer receive() override {
    const Asked asked = std::move(asked_.front());
    asked_.pop_front();
    if (!asked.path) {
      const AdapterProcess::Reply reply = process_.receive();
      if (reply.is_missing) return start_again(reply.text);
      Answer answer = parse_answer(reply.text, asked.question);
      takes_steps_ |= answer.can_fork;
      return answer;
    }
    for (const auto& step : asked.requested) {
      const AdapterProcess::Reply reply = process_.receive();
      if (reply.is_missing) return start_again(reply.text);
      if (!step->is_answered) tree_->set_answer(*step, parse_step_answer(reply.text));
    }
    return asked.path->answer(asked.question.extra);
  }

  void forget() override {
    if (!asked_.empty()) step_requests_.lose_track();
    asked_.clear();
    process_.forget();
  }

 private:
  struct Asked {
    Question question;
    std::optional<StepPath> path;  // If it is asked by steps.
    Steps requested;               // Those that it has sent. Any others were sent earlier.
  };

  // The process has gone with its replicas, so the other questions are asked of the next.
  Answer start_again(std::string cause) {
    process_.forget();
    step_requests_.lose_track();
    for (Asked& asked : std::exchange(asked_, {})) ask(std::move(asked.question));
    return {.kind = Answer::Kind::error, .message = std::move(cause)};
  }

  AdapterProcess process_;
  std::shared_ptr<StepTree> tree_;
  StepRequests step_requests_;
  bool takes_steps_ = false;
  std::deque<Asked> asked_;  // Unanswered.
};

}  // namespace

Subject adapter(std::string command, std::chrono::duration<double> timeout) {
  return [command = std::move(command), timeout, tree = std::make_shared<StepTree>()] {
    return std::make_unique<AdapterSession>(command, timeout, tree);
  };
}

}  // namespace joinery::checker
