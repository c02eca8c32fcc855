#include "check/diagnosis.hpp"

#include "check/interrupt.hpp"
#include "check/message.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::checker {
namespace {

using Read = Finding::Read;
using Pair = std::array<Read, 2>;

Event sync_of(std::size_t source, std::size_t target) {
  return {.kind = Event::Kind::sync,
          .replica = static_cast<std::uint16_t>(target),
          .operand = static_cast<std::uint32_t>(source)};
}

Event delivery_of(const Write& write, std::size_t target) {
  return {.kind = Event::Kind::deliver,
          .replica = static_cast<std::uint16_t>(target),
          .operand = write.name};
}

History operator+(History events, const Event& event) {
  events.push_back(event);
  return events;
}

// Each law is a function that returns two reads which break it. The *spare* is a replica that has
// had no part in the counterexample, so that it can hold a copy of a state, or merge some afresh.
class Prober {
 public:
  Prober(const Search& search, const Failure& failure)
      : search_(search),
        failure_(failure),
        events_(failure.events()),
        knowledge_(failure.trace.knowledge()),
        own_setting_(std::make_shared<Setting>(search.rules.setting)),
        setting_(std::make_shared<Setting>(search.rules.setting)) {
    for (std::size_t replica = 0; replica < setting_->replicas.size(); ++replica) {
      if (takes_part(events_, replica)) {
        active_.push_back(replica);
      } else if (!spare_) {
        spare_ = replica;
      }
    }
    if (!spare_) add_spare();
  }

  std::vector<Finding> findings() {
    const bool syncs = search_.rules.delivery == Delivery::state;
    try_law("restart", "A restart loses or changes something.", &Prober::restart);
    try_law("clock", "The wall clock decides the outcome.", &Prober::clock);
    try_law("twice", "Merging twice changes the value.", &Prober::twice);
    if (syncs) {
      try_law("update", "An update does not advance the state: an older copy does not take it.",
              &Prober::advance);
      try_law("order", "The order of merges matters.", &Prober::order_of_states);
      if (findings_.empty())
        try_law("grouping", "The grouping of merges matters.", &Prober::grouping);
    } else {
      try_law("update", "An update's delta does not do what the update did.", &Prober::delta);
      try_law("order", "The order of deliveries matters.", &Prober::order_of_deltas);
    }
    return std::move(findings_);
  }

 private:
  using Law = std::optional<Pair> (Prober::*)();

  void add_spare() {
    std::vector<Value>& names = setting_->replicas;
    std::string name(1, static_cast<char>('a' + (names.size() % 26)));
    while (std::ranges::count(names, Value::string(name)) > 0) name += name.back();
    spare_ = names.size();
    names.push_back(Value::string(name));
  }

  // An adapter need not take a replica more, or an event that the search never sent it.
  std::optional<Pair> breach_of(Law law) try { return (this->*law)(); } catch (const InputError&) {
    return std::nullopt;
  }

  void try_law(std::string_view cause, std::string_view claim, Law law) {
    deadline_ = seconds_from_now(1);
    if (std::optional<Pair> reads = breach_of(law))
      findings_.push_back({cause, claim, std::move(*reads)});
  }

  [[nodiscard]] History before(std::size_t index) const {
    return {events_.begin(), events_.begin() + static_cast<std::ptrdiff_t>(index)};
  }
  [[nodiscard]] std::size_t spare() const { return spare_.value(); }

  // Nothing if the subject gives no value, or has more to send, or time is up.
  std::optional<Read> read(History events, std::size_t replica) {
    stop_if_interrupted();
    if (Clock::now() > deadline_ || events.size() > kMaxHistory) return std::nullopt;
    const bool needs_spare =
        std::ranges::count(events, spare(), &Event::replica) > 0 || replica == spare();
    const std::shared_ptr<const Setting> setting = needs_spare ? setting_ : own_setting_;
    Answer answer = search_.panel.answer_in(*setting, events);
    if (!answer.has_values() || answer.has_further) return std::nullopt;
    return Read{.setting = setting,
                .events = std::move(events),
                .replica = replica,
                .value = search_.rules.comparable(std::move(answer.values[replica]))};
  }

  static std::optional<Pair> if_different(std::optional<Read> one, std::optional<Read> other) {
    if (!one || !other || one->value == other->value) return std::nullopt;
    return Pair{std::move(*one), std::move(*other)};
  }

  static bool are_equal(const std::optional<Read>& one, const std::optional<Read>& other) {
    return one && other && one->value == other->value;
  }

  // The reads with and without the events of that kind, if without them nothing fails.
  std::optional<Pair> blame(Event::Kind kind) {
    History rest;
    std::vector<std::uint32_t> moved_to;
    for (Event event : events_) {
      moved_to.push_back(static_cast<std::uint32_t>(rest.size()));
      if (event.kind == Event::Kind::deliver) event.operand = moved_to[event.operand];
      if (event.kind != kind) rest.push_back(event);
    }
    if (rest.size() == events_.size()) return std::nullopt;
    Search search = search_;
    search.deadline = deadline_;
    const Replay replay = replay_history(search, rest);
    if (replay.failure || replay.steps.size() < rest.size()) return std::nullopt;
    for (const std::size_t replica : failure_.replicas.empty() ? active_ : failure_.replicas) {
      if (auto reads = if_different(read(events_, replica), read(rest, replica))) return reads;
    }
    return std::nullopt;
  }

  std::optional<Pair> restart() {
    for (std::size_t index = 0; index < events_.size(); ++index) {
      const std::size_t replica = events_[index].replica;
      if (events_[index].kind != Event::Kind::restart) continue;
      if (auto reads = if_different(read(before(index), replica), read(before(index + 1), replica)))
        return reads;
    }
    return blame(Event::Kind::restart);
  }

  std::optional<Pair> clock() { return blame(Event::Kind::clock); }

  // Only `any` owes a delta that can be repeated.
  std::optional<Pair> twice() {
    for (std::size_t index = 0; index < events_.size(); ++index) {
      const Event& event = events_[index];
      const bool may_repeat = event.kind == Event::Kind::sync ||
                              (event.is_message() && search_.rules.delivery == Delivery::any);
      if (!may_repeat) continue;
      const History once = before(index + 1);
      if (auto reads = if_different(read(once, event.replica), read(once + event, event.replica)))
        return reads;
    }
    return std::nullopt;
  }

  // A copy from before an update merges the replica after it, and must then read the same.
  std::optional<Pair> advance() {
    for (std::size_t index = 0; index < events_.size(); ++index) {
      const Event& update = events_[index];
      if (update.kind != Event::Kind::update) continue;
      const Event copy = sync_of(update.replica, spare());
      const History copied = before(index) + copy;
      const std::optional<Read> old = read(copied, update.replica);
      if (!are_equal(old, read(copied, spare())) || !are_equal(old, read(copied + copy, spare())))
        continue;
      const History merged = copied + update + copy;
      auto reads = if_different(read(merged, update.replica), read(merged, spare()));
      if (reads && old && reads->back().value == old->value) return reads;
    }
    return std::nullopt;
  }

  std::optional<Pair> order_of_states() {
    for (std::size_t length = 1; length <= events_.size(); ++length) {
      const History start = before(length);
      const std::size_t one = start.back().replica;  // No other pair is new.
      for (const std::size_t other : active_) {
        if (other == one) continue;
        auto reads = if_different(read(start + sync_of(one, other), other),
                                  read(start + sync_of(other, one), one));
        if (reads) return reads;
        const Event first = sync_of(one, spare());
        const Event second = sync_of(other, spare());
        reads = if_different(read(start + first + second, spare()),
                             read(start + second + first, spare()));
        if (reads) return reads;
      }
    }
    return std::nullopt;
  }

  std::optional<Pair> grouping() {
    for (std::size_t length = 1; length <= events_.size(); ++length) {
      const History start = before(length);
      for (const std::size_t a : active_) {
        for (const std::size_t b : active_) {
          for (const std::size_t c : active_) {
            if (a == b || b == c || a == c) continue;
            auto reads = if_different(read(start + sync_of(b, a) + sync_of(c, a), a),
                                      read(start + sync_of(c, b) + sync_of(b, a), a));
            if (reads) return reads;
          }
        }
      }
    }
    return std::nullopt;
  }

  // The history up to that write, and then these delivered to the spare in the order of their
  // making.
  [[nodiscard]] History with_delivered(const Write& last, WriteSet members) const {
    History events = before(last.name + 1);
    for (std::size_t index = 0; index < knowledge_.writes.size(); ++index) {
      if (has_write(members, index))
        events.push_back(delivery_of(knowledge_.writes[index], spare()));
    }
    return events;
  }

  std::optional<Pair> delta() {
    for (const Write& write : knowledge_.writes) {
      if (!write.is_update() || !knowledge_.is_gapless(write.past)) continue;
      const History ready = with_delivered(write, write.past);
      if (!are_equal(read(before(write.name), write.origin), read(ready, spare()))) continue;
      const History delivered = ready + delivery_of(write, spare());
      if (auto reads = if_different(read(delivered, write.origin), read(delivered, spare())))
        return reads;
    }
    return std::nullopt;
  }

  // Under `any`, any two; otherwise two that are concurrent.
  std::optional<Pair> order_of_deltas() {
    const Delivery mode = search_.rules.delivery;
    const std::vector<Write>& writes = knowledge_.writes;
    for (std::size_t later = 0; later < writes.size(); ++later) {
      for (std::size_t earlier = 0; earlier < later; ++earlier) {
        const WriteSet past = knowledge_.with_pasts(writes[earlier].past | writes[later].past);
        if (mode != Delivery::any && has_write(past, earlier)) continue;
        const History ready = with_delivered(writes[later], past & ~only_write(earlier));
        const Event first = delivery_of(writes[earlier], spare());
        const Event second = delivery_of(writes[later], spare());
        auto reads = if_different(read(ready + first + second, spare()),
                                  read(ready + second + first, spare()));
        if (reads) return reads;
      }
    }
    return std::nullopt;
  }

  const Search& search_;
  const Failure& failure_;
  const History& events_;
  const Knowledge& knowledge_;
  std::shared_ptr<const Setting> own_setting_;
  std::shared_ptr<Setting> setting_;  // With the spare.
  std::vector<std::size_t> active_;
  std::optional<std::size_t> spare_;
  Deadline deadline_;
  std::vector<Finding> findings_;
};

}  // namespace

std::string Finding::in_words(const Read& read, const History& counterexample) const {
  const auto shared = static_cast<std::size_t>(
      std::ranges::mismatch(read.events, counterexample).in1 - read.events.begin());
  std::vector<std::string> rest;
  for (const Event& event : std::span(read.events).subspan(shared))
    rest.push_back(describe(*read.setting, event));
  std::string words =
      shared > 1 ? fmt::format("#0 to #{}", shared - 1) : std::string(shared == 1 ? "#0" : "");
  if (!rest.empty())
    words += fmt::format("{}{}", words.empty() ? "" : ", then ", fmt::join(rest, "; "));
  const Value& other = (&read == reads.data() ? reads.back() : reads.front()).value;
  return fmt::format("{} reads {} {}", name_of(*read.setting, read.replica),
                     shown_beside(read.value, other),
                     words.empty() ? "at first" : "after " + words);
}

std::vector<Finding> diagnose(const Search& search, const Failure& failure) try {
  return Prober(search, failure).findings();
} catch (const Interrupted&) {
  return {};
}

}  // namespace joinery::checker
