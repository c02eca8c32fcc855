#include "check/subjects/in_process.hpp"

#include "check/message.hpp"

#include <fmt/format.h>

#include <deque>
#include <set>
#include <unordered_map>

namespace joinery::checker {
namespace {

// The same text for the same updates with the same pasts, in whatever order they were made.
std::string fingerprint(const Knowledge& knowledge, WriteSet seen) {
  const auto counts = [&](WriteSet members) {
    std::vector<int> by_origin(knowledge.seen.size());
    for (std::size_t index = 0; index < knowledge.writes.size(); ++index)
      by_origin[knowledge.writes[index].origin] += has_write(members, index) ? 1 : 0;
    return by_origin;
  };
  std::multiset<std::string> texts;
  for (std::size_t index = 0; index < knowledge.writes.size(); ++index) {
    const Write& write = knowledge.writes[index];
    if (!has_write(seen, index)) continue;
    texts.insert(fmt::format("{} {} {} {}", write.origin, write.update,
                             knowledge.is_gapless(write.past), fmt::join(counts(write.past), ",")));
  }
  return fmt::to_string(fmt::join(texts, ";"));
}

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
      return observe(question);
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
    applied_ = updates_ = 0;
    has_further_ = false;
    may_grow_ = question.route == Route::extend;
    deltas_.clear();
    for (const Event& event : *history_) {
      if (event.kind == Event::Kind::deliver) deltas_.try_emplace(event.operand);
    }
    replicas_.clear();
    for (const Value& name : question.setting->replicas)
      replicas_.push_back(make_(name.as_string()));
    offsets_.assign(replicas_.size(), Milliseconds(0));
  }

  void apply(const Setting& setting, std::size_t index) {
    const Event& event = (*history_)[index];
    Replica& replica = *replicas_[event.replica];
    replica.set_clock(true_time(updates_, event.kind) + offsets_[event.replica]);
    std::any delta;
    switch (event.kind) {
      case Event::Kind::update:
        delta = replica.update(setting.update(event.operand));
        ++updates_;
        break;
      case Event::Kind::sync:
        replica.merge(*replicas_[event.operand]);
        break;
      case Event::Kind::deliver:
        if (const std::any& sent = deltas_.at(event.operand); sent.has_value())
          delta = replica.deliver(sent);
        break;
      case Event::Kind::restart:
        replica.restart();
        break;
      case Event::Kind::clock:
        offsets_[event.replica] = offset_of(setting, event);
        break;
    }
    has_further_ = event.is_message() && delta.has_value();
    if (may_grow_ || deltas_.contains(index)) deltas_[index] = std::move(delta);
  }

  [[nodiscard]] Answer observe(const Question& question) const {
    Answer answer{.has_further = has_further_};
    answer.values.reserve(replicas_.size());
    for (std::size_t number = 0; number < replicas_.size(); ++number) {
      Replica& replica = *replicas_[number];
      answer.is_timed |=
          replica.set_clock(true_time(updates_, Event::Kind::sync) + offsets_[number]);
      answer.values.push_back(replica.read());
      if (question.extra == Extra::reports) {
        if (auto report = replica.report()) answer.reports.push_back(std::move(*report));
      } else if (question.extra == Extra::states) {
        if (auto state = replica.state()) answer.states.push_back(std::move(*state));
      }
      if (!answer.states.empty() && offsets_[number] != Milliseconds(0))
        answer.states.back() += std::to_string(offsets_[number].count());
      apply_own_rules(question, number, answer);
    }
    return answer;
  }

  // What a replica has seen is then part of its state, since it decides what holds.
  void apply_own_rules(const Question& question, std::size_t number, Answer& answer) const {
    const Replica& replica = *replicas_[number];
    std::string violation;
    if (replica.has_own_spec()) {
      const Knowledge knowledge(replicas_.size(), question.events());
      const WriteSet members = knowledge.seen[number];
      const Seen seen(*question.setting, knowledge, members);
      violation = replica.violation(knowledge.is_gapless(members) ? &seen : nullptr);
      if (!answer.states.empty()) answer.states.back() += fingerprint(knowledge, members);
    } else {
      violation = replica.violation(nullptr);
    }
    if (violation.empty() || !answer.violation.empty()) return;
    answer.violation = fmt::format("{} reads {}, {}", name_of(*question.setting, number),
                                   shown(answer.values.back()), violation);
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
  std::size_t updates_ = 0;
  bool has_further_ = false;
  bool may_grow_ = false;
  std::vector<std::unique_ptr<Replica>> replicas_;
  std::vector<Milliseconds> offsets_;
  std::unordered_map<std::size_t, std::any> deltas_;  // Only those that may be delivered.
};

}  // namespace

Subject in_process(ReplicaFactory make) {
  return [make = std::move(make)] { return std::make_unique<InProcessSession>(make); };
}

}  // namespace joinery::checker
