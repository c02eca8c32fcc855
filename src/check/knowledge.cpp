#include "check/knowledge.hpp"

#include <algorithm>

namespace joinery::checker {

Knowledge::Knowledge(std::size_t replicas, std::span<const Event> history) : seen(replicas) {
  writes.reserve(history.size());
  for (std::size_t index = 0; index < history.size(); ++index) apply(history[index], index);
}

void Knowledge::apply(const Event& event, std::size_t index) {
  WriteSet& ours = seen[event.replica];
  switch (event.kind) {
    case Event::Kind::update:
      writes.push_back({.name = static_cast<std::uint32_t>(index),
                        .origin = event.replica,
                        .update = event.operand,
                        .past = ours});
      ours |= only_write(writes.size() - 1);
      break;
    case Event::Kind::sync:
      ours |= seen[event.operand];
      break;
    case Event::Kind::deliver:
      ours |= only_write(place_of(event.operand));
      break;
    case Event::Kind::restart:
      break;
  }
}

std::size_t Knowledge::place_of(std::uint32_t name) const {
  return static_cast<std::size_t>(std::ranges::find(writes, name, &Write::name) - writes.begin());
}

bool Knowledge::may_deliver(Delivery delivery, std::size_t write, std::size_t replica) const {
  if (delivery == Delivery::state || delivery == Delivery::any) return delivery == Delivery::any;
  if ((seen[replica] & only_write(write)) != 0) return false;
  const WriteSet lacking = writes[write].past & ~seen[replica];
  if (delivery == Delivery::causal) return lacking == 0;
  for (std::size_t earlier = 0; earlier < write; ++earlier) {
    const bool is_lacking = (lacking & only_write(earlier)) != 0;
    if (is_lacking && writes[earlier].origin == writes[write].origin) return false;
  }
  return true;
}

}  // namespace joinery::checker
