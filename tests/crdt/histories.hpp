#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <functional>
#include <vector>

namespace joinery::samples {

using History = std::vector<unsigned>;

/// Expects that the property returns true for seeded random histories, and shrinks one that fails.
inline void expect_for_all(const std::function<bool(const History&)>& property) {
  const auto result = rc::detail::checkTestable([&] {
    const auto step = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<unsigned>());
    RC_ASSERT(property(*rc::gen::container<History>(step)));
  });
  if (result.is<rc::detail::SuccessResult>()) return;
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  ADD_FAILURE() << message.str();
}

}  // namespace joinery::samples
