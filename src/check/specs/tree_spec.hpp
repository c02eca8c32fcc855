#pragma once

#include "check/specs/document_spec.hpp"

namespace joinery::checker {

/// No cycle, no node twice, and no node lost unless it or an ancestor was removed. A move or a
/// remove with no concurrent rival holds; `TreeHistory` says what a rival is.
class TreeSpec final : public DocumentSpec {
 public:
  [[nodiscard]] std::vector<Value> places(const Value& read) const override;
  [[nodiscard]] std::string misfit(const Update& update, const Value& read,
                                   const Seen& seen) const override;
  [[nodiscard]] bool is_idle(const Update& update, const Value& read) const override;
  [[nodiscard]] std::optional<Update> refitted(Update update, const Value& then,
                                               const Value& now) const override;
  [[nodiscard]] std::optional<Breach> judge(const Reading& reading) const override;
};

}  // namespace joinery::checker
