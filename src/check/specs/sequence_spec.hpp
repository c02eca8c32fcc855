#pragma once

#include "check/specs/document_spec.hpp"
#include "check/specs/sequence.hpp"

namespace joinery::checker {

/// The strong list specification. A replica reads exactly the inserts that it has seen and not seen
/// deleted, each update lands where it was asked, and one order explains every read of the history.
///
/// A move gives its element a new place in that order. Any of several concurrent moves may win, and
/// a move may outlive a concurrent delete or not.
class SequenceSpec final : public DocumentSpec {
 public:
  explicit SequenceSpec(SequenceForm form) : form_(form) {}

  [[nodiscard]] std::vector<Value> places(const Value& read) const override;
  [[nodiscard]] std::string misfit(const Update& update, const Value& read,
                                   const Seen& seen) const override;
  [[nodiscard]] bool is_idle(const Update& update, const Value& read) const override;
  [[nodiscard]] std::optional<Update> refitted(Update update, const Value& then,
                                               const Value& now) const override;
  [[nodiscard]] std::optional<Breach> judge(const Reading& reading) const override;

 private:
  [[nodiscard]] Elements elements_or_none(const Value& read) const;
  [[nodiscard]] std::optional<Breach> judge_landing(const Reading& reading) const;

  SequenceForm form_;
};

}  // namespace joinery::checker
