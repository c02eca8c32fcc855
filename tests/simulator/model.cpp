#include "simulator/model.hpp"

#include <algorithm>

namespace joinery::simulator {

using enum Write::Verb;

void Write::apply_to(Reading& reading) const {
  if (verb == put) reading[element] = number;
  if (verb == add) reading[element] += number;
  if (verb == Verb::remove) reading.erase(element);
  if (verb == erase || verb == reset) reading.clear();
}

bool Model::includes(Head last, Head batch) const {
  while (last.run != batch.run && last.number != 0) last = parents_.at(last.run);
  return last.run == batch.run && batch.number <= last.number;
}

std::vector<const Write*> Model::current(std::size_t key, const VersionVector& seen) const {
  std::vector<const Write*> writes;
  if (!writes_.contains(key)) return writes;
  std::uint64_t epoch = 0;
  for (const Write& write : writes_.at(key)) {
    if (!includes(replication::head_in(seen, write.stamp.writer), write.batch)) continue;
    writes.push_back(&write);
    epoch = std::max(epoch, write.epoch);
  }
  std::erase_if(writes, [&](const Write* write) { return write->epoch != epoch; });
  std::ranges::sort(writes, [](const Write* a, const Write* b) { return a->stamp < b->stamp; });
  return writes;
}

void Model::record(Write write, const VersionVector& seen) {
  const std::vector<const Write*> earlier = current(write.key, seen);
  write.epoch = (earlier.empty() ? 0 : earlier[0]->epoch) + (write.verb == reset ? 1 : 0);
  if (write.verb == reset) write.stamp.time = 0;  // It comes first in its epoch.

  std::optional<Stamp> first_increment;
  for (const Write* other : earlier) {
    if (other->verb != erase && other->element != write.element) continue;
    if (other->verb != add) first_increment.reset();
    if (other->verb == add && other->stamp.writer == write.stamp.writer)
      first_increment = other->stamp;
  }
  if (write.verb == add && first_increment) write.stamp = *first_increment;
  writes_[write.key].push_back(std::move(write));
}

Reading Model::read(std::size_t key, const VersionVector& seen) const {
  const std::vector<const Write*> writes = current(key, seen);
  Reading reading;
  for (const Write* write : writes) {
    // A site counts afresh only after an overwrite, which may still be on its way here.
    const auto counts_afresh = [&](const Write* other) {
      return other->verb == add && other->element == write->element &&
             other->stamp.writer == write->stamp.writer && other->stamp > write->stamp;
    };
    if (write->verb != add || std::ranges::none_of(writes, counts_afresh)) write->apply_to(reading);
  }
  return reading;
}

}  // namespace joinery::simulator
