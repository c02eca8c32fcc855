#include "check/trace.hpp"

#include <algorithm>

namespace joinery::checker {

Trace::Trace(std::size_t replicas, std::span<const Event> history)
    : events_(history.begin(), history.end()), knowledge_(replicas, history) {}

Trace::Trace(std::vector<Value> initial)
    : knowledge_(initial.size()), initial_(std::move(initial)) {}

void Trace::add(Event event) {
  event.has_further = false;
  knowledge_.apply(event, events_.size());
  events_.push_back(event);
}

void Trace::record(const Value& read, bool has_further) {
  Event& last = events_.back();
  if (has_further && last.is_message() && !last.has_further) {
    last.has_further = true;
    knowledge_.add_further(last, events_.size() - 1);
  }
  if (keeps_reads()) reads_.push_back({.value = read, .seen = knowledge_.seen[last.replica]});
}

const Value& Trace::read_before(std::size_t index, std::size_t replica) const {
  static const Value kNotKept;
  for (index = std::min(index, reads_.size()); index-- > 0;) {
    if (events_[index].replica == replica) return reads_[index].value;
  }
  return keeps_reads() ? initial_[replica] : kNotKept;
}

}  // namespace joinery::checker
