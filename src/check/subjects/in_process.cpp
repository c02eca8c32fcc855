#include "check/subjects/in_process.hpp"

#include "check/message.hpp"

#include <fmt/format.h>

#include <deque>
#include <unordered_map>

namespace joinery::checker {
namespace {

class InProcessSession final : public Session {
 public:
  explicit InProcessSession(ReplicaFactory make) : make_(std::move(make)) {}

  void ask(Question question) override { questions_.push_back(std::move(question)); }
  void forget() override { questions_.clear(); }

  Answer receive() override {
    const Question question = std::move(questions_.front());
    questions_.pop_front();
    try {
      if (question.history != history_ || question.length < applied_) start(question);
      while (applied_ < question.length) apply(*question.setting, applied_++);
      return observe(question.extra);
    } catch (const std::exception& error) {
      Answer answer = failed(printable_lines(error.what()));
      answer.overflowed = dynamic_cast<const std::overflow_error*>(&error) != nullptr;
      return answer;
    } catch (...) {
      return failed("it threw something that is not a std::exception");
    }
  }

 private:
  void start(const Question& question) {
    history_ = question.history;
    applied_ = 0;
    deltas_.clear();
    for (const Event& event : *history_) {
      if (event.kind == Event::Kind::deliver) deltas_.try_emplace(event.operand);
    }
    replicas_.clear();
    for (const Value& name : question.setting->replicas)
      replicas_.push_back(make_(name.as_string()));
  }

  void apply(const Setting& setting, std::size_t index) {
    const Event& event = (*history_)[index];
    Replica& replica = *replicas_[event.replica];
    switch (event.kind) {
      case Event::Kind::update: {
        std::any delta = replica.update(setting.updates[event.operand]);
        if (const auto kept = deltas_.find(index); kept != deltas_.end()) {
          kept->second = std::move(delta);
        }
        break;
      }
      case Event::Kind::sync:
        replica.merge(*replicas_[event.operand]);
        break;
      case Event::Kind::deliver:
        replica.deliver(deltas_.at(event.operand));
        break;
      case Event::Kind::restart:
        replica.restart();
        break;
    }
  }

  [[nodiscard]] Answer observe(Extra extra) const {
    Answer answer;
    answer.values.reserve(replicas_.size());
    for (const auto& replica : replicas_) {
      answer.values.push_back(replica->read());
      if (extra == Extra::reports) {
        if (auto report = replica->report()) answer.reports.push_back(std::move(*report));
      } else if (extra == Extra::states) {
        if (auto state = replica->state()) answer.states.push_back(std::move(*state));
      }
    }
    return answer;
  }

  Answer failed(const std::string& cause) {
    history_ = nullptr;
    return {.kind = Answer::Kind::error,
            .message = applied_ == 0 ? cause : fmt::format("events[{}]: {}", applied_ - 1, cause)};
  }

  ReplicaFactory make_;
  std::deque<Question> questions_;
  std::shared_ptr<const History> history_;
  std::size_t applied_ = 0;
  std::vector<std::unique_ptr<Replica>> replicas_;
  std::unordered_map<std::size_t, std::any> deltas_;  // Only those that the history delivers.
};

}  // namespace

Subject in_process(ReplicaFactory make) {
  return [make = std::move(make)] { return std::make_unique<InProcessSession>(make); };
}

}  // namespace joinery::checker
