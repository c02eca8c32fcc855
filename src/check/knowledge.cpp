#include "check/knowledge.hpp"

#include <algorithm>

namespace joinery::checker {

Knowledge::Knowledge(std::size_t replicas, std::span<const Event> history) : seen(replicas) {
  writes.reserve(history.size());
  for (std::size_t index = 0; index < history.size(); ++index) apply(history[index], index);
}

void Knowledge::apply(const Event& event, std::size_t index) {
  if (event.kind == Event::Kind::update) {
    add_write(event.replica, index, event.operand);
  } else if (event.kind == Event::Kind::sync) {
    seen[event.replica] |= seen[event.operand];
  } else if (event.kind == Event::Kind::deliver) {
    // A scenario may name a further delta that this subject does not make.
    const std::size_t write = place_of(event.operand);
    if (write < writes.size()) seen[event.replica] |= only_write(write);
  }
  if (event.has_further) add_further(event, index);
}

void Knowledge::add_further(const Event& event, std::size_t index) {
  const WriteSet received =
      event.kind == Event::Kind::sync ? seen[event.operand] : only_write(place_of(event.operand));
  std::uint8_t generation = 0;
  for (std::size_t write = 0; write < writes.size(); ++write) {
    if (has_write(received, write)) generation = std::max(generation, writes[write].generation);
  }
  add_write(event.replica, index, Write::kFurther);
  writes.back().generation = generation + 1;
}

void Knowledge::add_write(std::uint16_t origin, std::size_t index, std::uint32_t update) {
  writes.push_back({.name = static_cast<std::uint32_t>(index),
                    .origin = origin,
                    .update = update,
                    .past = seen[origin]});
  seen[origin] |= only_write(writes.size() - 1);
}

std::size_t Knowledge::place_of(std::uint32_t name) const {
  return static_cast<std::size_t>(std::ranges::find(writes, name, &Write::name) - writes.begin());
}

bool Knowledge::may_deliver(Delivery delivery, std::size_t write, std::size_t replica) const {
  if (delivery == Delivery::state || delivery == Delivery::any) return delivery == Delivery::any;
  if (has_write(seen[replica], write)) return false;
  const WriteSet lacking = writes[write].past & ~seen[replica];
  if (delivery == Delivery::causal) return lacking == 0;
  for (std::size_t earlier = 0; earlier < write; ++earlier) {
    if (has_write(lacking, earlier) && writes[earlier].origin == writes[write].origin) return false;
  }
  return true;
}

bool Knowledge::is_gapless(WriteSet members) const {
  for (std::size_t index = 0; index < writes.size(); ++index) {
    const WriteSet past = writes[index].past;
    if (has_write(members, index) && ((past & ~members) != 0 || with_pasts(past) != past))
      return false;
  }
  return true;
}

WriteSet Knowledge::updates() const {
  WriteSet members = 0;
  for (std::size_t index = 0; index < writes.size(); ++index) {
    if (writes[index].is_update()) members |= only_write(index);
  }
  return members;
}

WriteSet Knowledge::with_pasts(WriteSet members) const {
  for (std::size_t index = writes.size(); index-- > 0;) {
    if (has_write(members, index)) members |= writes[index].past;
  }
  return members;
}

}  // namespace joinery::checker
