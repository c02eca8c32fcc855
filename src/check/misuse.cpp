#include "check/misuse.hpp"

#include <fmt/format.h>

#include <deque>

namespace joinery::checker {
namespace {

class ExcusingSession final : public Session {
 public:
  ExcusingSession(std::unique_ptr<Session> session, const Type& type)
      : session_(std::move(session)), type_(type) {}

  void ask(Question question) override {
    questions_.push_back(question);
    session_->ask(std::move(question));
  }

  [[nodiscard]] bool is_pipelined() const override { return session_->is_pipelined(); }

  bool await_start(Deadline deadline) override { return session_->await_start(deadline); }

  Answer receive() override {
    const Question question = std::move(questions_.front());
    questions_.pop_front();
    Answer answer = session_->receive();
    return answer.kind == Answer::Kind::error ? excuse(question).value_or(answer) : answer;
  }

  void forget() override {
    questions_.clear();
    session_->forget();
  }

 private:
  [[nodiscard]] std::optional<Answer> excuse(const Question& question) const {
    const Setting& setting = *question.setting;
    const Knowledge knowledge(setting.replicas.size(), question.events());
    for (const Write& write : knowledge.writes) {
      const Seen seen(setting, knowledge, knowledge.is_gapless(write.past) ? write.past : 0);
      if (!write.is_update() || type_.permits(setting.update(write.update), seen)) continue;
      return Answer{
          .kind = Answer::Kind::unsupported,
          .message = fmt::format("{} does not permit events[{}]", type_.name, write.name)};
    }
    return std::nullopt;
  }

  std::unique_ptr<Session> session_;
  const Type& type_;
  std::deque<Question> questions_;  // Unanswered.
};

}  // namespace

Subject excusing_misuse(Subject subject, const Type* type) {
  if (type == nullptr || type->permits == nullptr) return subject;
  return [subject = std::move(subject), type] {
    return std::make_unique<ExcusingSession>(subject(), *type);
  };
}

}  // namespace joinery::checker
