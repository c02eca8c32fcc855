#include "check/search/enumeration.hpp"

#include <algorithm>

namespace joinery::checker {
namespace {

// Counts through the histories of one length, as an odometer does.
class Histories {
 public:
  Histories(const Rules& rules, std::size_t length) : rules_(&rules), length_(length) {}

  std::optional<Trial> operator()() {
    if (!untried_.empty()) {
      while (!untried_.empty() && untried_.back().empty()) untried_.pop_back();
      if (untried_.empty()) return std::nullopt;
      history_.resize(untried_.size() - 1);
      take_next();
    }
    while (history_.size() < length_) {
      untried_.push_back(rules_->moves(Knowledge(rules_->setting.replicas.size(), history_)));
      std::ranges::reverse(untried_.back());
      take_next();  // There is always an update to make.
    }
    return Trial{.events = history_};
  }

 private:
  void take_next() {
    history_.push_back(untried_.back().back());
    untried_.back().pop_back();
  }

  const Rules* rules_;
  std::size_t length_;
  History history_;
  std::vector<std::vector<Event>> untried_;  // At each place in the history.
};

}  // namespace

Ending enumerate_histories(const Search& search, unsigned depth) {
  for (unsigned length = 1; length <= depth; ++length) {
    Ending ending = first_failure(search, Histories(search.rules, length), search.progress.states);
    if (ending.failure || ending.limit != Limit::none) return ending;
    search.progress.finish_depth(length);
  }
  return {};
}

}  // namespace joinery::checker
