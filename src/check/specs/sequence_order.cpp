#include "check/specs/sequence_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace joinery::checker {
namespace {

// Which places have been read next to which. There is one order for them all unless it has a cycle.
class Precedence {
 public:
  explicit Precedence(const SequenceHistory& history) : history_(history) {}

  // Reads are numbered by the events that they follow. The one being judged comes after them all.
  void add(const Elements& read, WriteSet seen, std::size_t number) {
    std::optional<std::size_t> previous;
    for (const Value& element : read) {
      const std::optional<std::size_t> placement = history_.placement(element, seen);
      if (!placement) continue;
      const auto [entry, is_new] =
          numbers_.try_emplace({history_.fate_of(element), *placement}, places_.size());
      if (is_new) places_.push_back({.element = element});
      if (previous) {
        places_[entry->second].before.push_back({*previous, number});
        ++places_[*previous].unordered_after;
      }
      previous = entry->second;
    }
  }

  // In words; empty if there is none.
  std::string cycle() {
    order_from_the_end();
    // Each place that is left comes before another that is left.
    std::map<std::size_t, Neighbour> next;
    for (std::size_t place = 0; place < places_.size(); ++place) {
      if (places_[place].unordered_after == 0) continue;
      for (const Neighbour& earlier : places_[place].before)
        next[earlier.place] = {place, earlier.read};
    }
    if (next.empty()) return "";
    std::size_t start = next.begin()->first;
    for (std::size_t steps = 0; steps < next.size(); ++steps) start = next.at(start).place;
    return in_words(next, start);
  }

 private:
  struct Neighbour {
    std::size_t place = 0;
    std::size_t read = 0;
  };
  struct Place {
    Value element;
    std::vector<Neighbour> before;
    std::size_t unordered_after = 0;
  };

  void order_from_the_end() {
    std::vector<std::size_t> last;
    for (std::size_t place = 0; place < places_.size(); ++place) {
      if (places_[place].unordered_after == 0) last.push_back(place);
    }
    while (!last.empty()) {
      const Place& place = places_[last.back()];
      last.pop_back();
      for (const Neighbour& earlier : place.before) {
        if (--places_[earlier.place].unordered_after == 0) last.push_back(earlier.place);
      }
    }
  }

  // Neighbours from one read are told as one step.
  [[nodiscard]] std::string in_words(const std::map<std::size_t, Neighbour>& next,
                                     std::size_t start) const {
    const auto last_in_the_same_read = [&](std::size_t place) {
      const std::size_t read = next.at(place).read;
      while (next.at(place).read == read) place = next.at(place).place;
      return place;
    };
    start = last_in_the_same_read(start);
    std::multimap<std::size_t, std::string> by_event;
    for (std::size_t place = start; place != start || by_event.empty();) {
      const std::size_t later = last_in_the_same_read(place);
      const std::size_t event = std::min(next.at(place).read, history_.trace().events().size() - 1);
      by_event.emplace(event,
                       fmt::format("{} is before {} after #{}", shown(places_[place].element),
                                   shown(places_[later].element), event));
      place = later;
    }
    std::string words;
    for (const auto& [event, step] : by_event) words += (words.empty() ? "" : ", and ") + step;
    return words;
  }

  const SequenceHistory& history_;
  std::map<std::pair<const SequenceHistory::Fate*, std::size_t>, std::size_t> numbers_;
  std::vector<Place> places_;
};

}  // namespace

std::string contradiction(const SequenceHistory& history, const Elements& read, WriteSet seen) {
  const Trace& trace = history.trace();
  Precedence precedence(history);
  for (std::size_t event = 0; event < trace.reads().size(); ++event) {
    const Trace::Read& earlier = trace.reads()[event];
    if (!trace.knowledge().is_gapless(earlier.seen)) continue;
    precedence.add(elements_of(history.form(), earlier.value).value_or(Elements()), earlier.seen,
                   event);
  }
  precedence.add(read, seen, trace.reads().size());
  const std::string cycle = precedence.cycle();
  return cycle.empty() ? "" : "no one order explains every read: " + cycle;
}

}  // namespace joinery::checker
