#include "check/search/constancy.hpp"

#include "check/message.hpp"
#include "check/search/random_histories.hpp"

#include <fmt/format.h>

namespace joinery::checker {
namespace {

// A value may take more events to change than the depth that was asked for.
bool changes_in_longer_histories(const Search& search) {
  constexpr std::uint64_t kHistories = 32;
  Progress seen;
  seen.initial_values = search.progress.initial_values;
  const auto hear = [&](const Panel::Heard& heard) {
    seen.count(heard);
    return !seen.saw_a_change && heard.answer.kind != Answer::Kind::error;
  };
  search.panel.run(random_histories(search, 0, kHistories), Extra::none, hear, search.deadline);
  return seen.saw_a_change;
}

}  // namespace

void refuse_a_constant(const Search& search) {
  if (search.progress.saw_a_change || changes_in_longer_histories(search)) return;
  throw InputError(fmt::format(
      "nothing was checked: no update changed any value. Every replica always read {}. An update "
      "must change its replica in place, not return a new one; the value that is read must show "
      "the change; and --ops must have an update that has an effect",
      shown(search.progress.initial_values.at(0))));
}

}  // namespace joinery::checker
