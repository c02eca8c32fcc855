#include "simulator/model.hpp"

#include <algorithm>
#include <ranges>

namespace joinery::simulator {

using enum Write::Verb;

namespace {

constexpr std::uint64_t kNanosecondsPerMillisecond = 1'000'000;

// Of two with one stamp, the one that takes away comes later.
void sort_by_stamp(std::vector<Write>& writes) {
  std::ranges::stable_sort(writes, {}, [](const Write& write) {
    return std::tuple(
        write.stamp,
        write.verb == erase || write.verb == evict || write.verb == Write::Verb::remove,
        write.version, !write.deadline, write.deadline, write.yields);
  });
}

const Write* winning_deadline(const std::vector<Write>& writes) {
  const Write* carried = nullptr;
  const Write* written = nullptr;
  Stamp cleared;
  for (const Write& write : writes) {
    if (write.verb == carry) carried = &write;
    if (!write.sets_deadline()) continue;
    written = &write;
    cleared = std::max(cleared, write.seen.value_or(write.stamp));
  }
  if (written == nullptr) return nullptr;
  const auto yields = [&](const Write& other) {
    return other.yields && other.stamp == written->stamp;
  };
  const bool is_carried =
      carried != nullptr && carried->stamp > cleared && std::ranges::any_of(writes, yields);
  const Write* winner = is_carried ? carried : written;
  return winner->deadline ? winner : nullptr;
}

}  // namespace

Write Write::expiry() const {
  const auto time = static_cast<std::uint64_t>(deadline.value()) * kNanosecondsPerMillisecond;
  return {.verb = erase,
          .key = key,
          .stamp = {std::max(time, stamp.time), stamp.writer},
          .epoch = epoch,
          .yields = true};
}

void Write::apply_to(Reading& reading) const {
  if (replaces_key() || verb == evict) reading.clear();
  if (verb == put) reading[element] = number;
  if (verb == add)
    reading[element] = is_union ? reading[element] | number : reading[element] + number;
  if (verb == Verb::remove) reading.erase(element);
}

bool Model::includes(Head last, Head batch) const {
  while (last.run != batch.run && last.number != 0) last = parents_.at(last.run);
  return last.run == batch.run && batch.number <= last.number;
}

std::vector<Write> Model::current(std::size_t key, const View& view) const {
  std::vector<Write> writes;
  if (!writes_.contains(key)) return writes;
  std::uint64_t epoch = 0;
  for (const Write& write : writes_.at(key)) {
    if (!includes(view.seen, write)) continue;
    writes.push_back(write);
    epoch = std::max(epoch, write.epoch);
  }
  std::erase_if(writes, [&](const Write& write) { return write.epoch != epoch; });
  sort_by_stamp(writes);
  for (const Write* timed = winning_deadline(writes);
       timed != nullptr && timed->deadline < view.now; timed = winning_deadline(writes)) {
    writes.push_back(timed->expiry());
    sort_by_stamp(writes);
  }
  return writes;
}

void Model::record(Write write, const View& view) {
  write.yields = write.verb == erase && view.level > keyspace::Level::one;
  if (!write.replaces_key()) record_side_effects(write, view);
  const std::vector<Write> earlier = current(write.key, view);
  write.epoch = (earlier.empty() ? 0 : earlier[0].epoch) + (write.verb == reset ? 1 : 0);
  if (write.verb == reset) write.stamp.time = 0;  // It comes first in its epoch.

  std::optional<Stamp> first_increment;
  for (const Write& other : earlier) {
    if (other.verb == expire || other.verb == carry ||
        (other.verb != erase && other.verb != evict && other.element != write.element))
      continue;
    if (other.verb != add) first_increment.reset();
    if (other.verb == add && other.stamp.writer == write.stamp.writer)
      first_increment = other.stamp;
  }
  if (write.verb == add && first_increment) write.stamp = *first_increment;
  if (write.born) {
    write.version = std::exchange(write.stamp, *write.born);
    for (const Write& other : earlier) {
      if (other.element == write.element)
        write.version.time = std::max(write.version.time, other.version.time + 1);
    }
  }
  if (!write.replaces_key()) record_carried(write, view);
  append(std::move(write));
}

void Model::record_carried(const Write& write, const View& view) {
  const std::vector<Write> earlier = current(write.key, view);
  const Write* timed = winning_deadline(earlier);
  if (view.level == keyspace::Level::one || (write.verb != put && write.verb != add) ||
      timed == nullptr || write.stamp <= timed->stamp)
    return;
  Write carried = write;
  carried.verb = carry;
  carried.deadline = timed->deadline;
  append(std::move(carried));
}

// A write to part of a key has three rules about the key's deadline. Each tick of a clock within
// one command is one later than the last.
void Model::record_side_effects(Write& write, const View& view) {
  const std::vector<Write> stored = current(write.key, {view.seen, 0});
  const Write* timed = winning_deadline(stored);
  if (timed == nullptr) return;
  Write effect{.verb = expire, .key = write.key, .stamp = write.stamp, .epoch = timed->epoch};
  const bool has_passed = timed->deadline < view.now;
  if (has_passed) {
    effect = timed->expiry();  // The expiry is written, so no renewal undoes it now.
    effect.yields = view.level > keyspace::Level::one;
  } else if (write.verb != Write::Verb::remove && read(write.key, view).empty()) {
    effect.yields = view.level > keyspace::Level::one;
    for (const Write& other : stored) {
      if (effect.yields && (other.verb == carry || &other == timed)) effect.seen = other.stamp;
    }
    --effect.stamp.time;  // The deadline was for the key's last life.
  } else if ((write.verb == put || write.verb == add) &&
             std::cmp_greater_equal(write.stamp.time / kNanosecondsPerMillisecond,
                                    *timed->deadline)) {
    effect.deadline = timed->deadline;  // A write stamped past the deadline still expires.
    --write.stamp.time;
  } else {
    return;
  }
  effect.author = write.author;
  effect.batch = write.batch;
  append(std::move(effect));
  if (has_passed) record_side_effects(write, view);  // That may have left a carried deadline.
}

Reading Model::read(std::size_t key, const View& view) const {
  const std::vector<Write> writes = current(key, view);
  Reading reading;
  for (const Write& write : writes) {
    // A site counts afresh only after an overwrite, which may still be on its way here.
    const auto counts_afresh = [&](const Write& other) {
      return other.verb == add && other.element == write.element &&
             other.stamp.writer == write.stamp.writer && other.stamp > write.stamp;
    };
    if (write.verb != add || std::ranges::none_of(writes, counts_afresh)) write.apply_to(reading);
  }
  return reading;
}

std::optional<Milliseconds> Model::deadline(std::size_t key, const View& view) const {
  const std::vector<Write> writes = current(key, view);
  const Write* timed = winning_deadline(writes);
  return timed == nullptr || read(key, view).empty() ? std::nullopt : timed->deadline;
}

}  // namespace joinery::simulator
