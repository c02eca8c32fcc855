#include "keyspace/events/peer_events.hpp"

#include "keyspace/edits/splice.hpp"
#include "keyspace/types/list_cells.hpp"
#include "keyspace/types/stream_cells.hpp"

namespace joinery::keyspace {
namespace {

std::string_view list_event(std::string_view position, const Cell& cell, const Key& before) {
  if (const auto& value = cell.base.value()) {
    if (!list_cells::is_first(*value)) return "lset";
    const std::optional<Side> side = list_cells::pushed_side(position);
    if (!side) return "linsert";
    return side == Side::left ? "lpush" : "rpush";
  }
  const Elements items = before.elements(Kind::list);
  if (items.name_at(0) == position) return "lpop";
  return items.name_at(items.size() - 1) == position ? "rpop" : "lrem";
}

std::optional<Event> stream_event(std::string_view name, bool exists, bool existed) {
  const auto event = [&](std::string_view made, std::string_view removed) {
    return Event{EventClass::stream, exists ? made : removed};
  };
  switch (stream_cells::part_named(name)) {
    case stream_cells::Part::entry:
      return event("xadd", "xdel");
    case stream_cells::Part::group:
      return event("xgroup-create", "xgroup-destroy");
    case stream_cells::Part::restart:
      return exists ? std::optional(event("xgroup-setid", "")) : std::nullopt;
    case stream_cells::Part::consumer:
      if (exists != existed) return event("xgroup-createconsumer", "xgroup-delconsumer");
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

std::optional<Event> event_for_element(const Delta& delta, const Key& before) {
  const auto [kind, name] = delta.place;
  const Cell& cell = delta.state.state().cell;
  const bool existed = before.cell(delta.place).exists();
  if (!cell.exists() && !existed) return std::nullopt;
  const auto by_verb = [&](std::string_view put, std::string_view added, std::string_view removed) {
    if (!cell.exists()) return removed;
    return cell.slots.empty() ? put : added;
  };
  switch (kind) {
    case Kind::bit:
      return Event{EventClass::string, "setbit"};
    case Kind::sketch:
      return Event{EventClass::string, "pfadd"};
    case Kind::hash:
      return Event{EventClass::hash, by_verb("hset", "hincrby", "hdel")};
    case Kind::set:
      if (existed && cell.exists()) return std::nullopt;
      return Event{EventClass::set, by_verb("sadd", "sadd", "srem")};
    case Kind::zset:
      return Event{EventClass::zset, by_verb("zadd", "zincr", "zrem")};
    case Kind::list:
      return Event{EventClass::list, list_event(name, cell, before)};
    case Kind::stream:
      return stream_event(name, cell.exists(), existed);
    case Kind::splice:
      return Event{EventClass::string,
                   Splice::named(name).offset == before.text_size() ? "append" : "setrange"};
    default:
      return std::nullopt;
  }
}

}  // namespace

void PeerEvents::look_before(const Delta& delta, const Key& key) {
  existed_ = key.exists();
  old_deadline_ = key.deadline();
  if (!delta.place.is_own()) element_event_ = event_for_element(delta, key);
}

void PeerEvents::tell_after(const Delta& delta, const Key& key) {
  delta.place.is_own() ? tell_of_key(delta, key) : tell_of_element(delta, key);
}

void PeerEvents::tell_of_key(const Delta& delta, const Key& key) {
  const auto tell = [&](Event event) { events_.tell(event, delta.db, delta.key); };
  const auto& [cell, deadline] = delta.state.state();
  last_ = {};
  if (!key.exists()) {
    if (!existed_) return;
    if (key.unwritten_expiry()) {
      tell(kExpired);
    } else {
      tell(deadline.is_blank() && !cell.is_blank() ? kEvicted : kDeleted);
    }
    return;
  }
  const bool is_set = cell.base.value() && cell.base.stamp() == key.own().cell.base.stamp();
  if (is_set) tell({EventClass::string, "set"});
  if (!cell.slots.empty()) tell({EventClass::string, "incrby"});
  if (key.deadline() && (key.deadline() != old_deadline_ || (is_set && deadline.written.value())))
    tell(kDeadlineSet);
  if (!key.deadline() && old_deadline_ && cell.is_blank()) tell(kDeadlineCleared);
}

void PeerEvents::tell_of_element(const Delta& delta, const Key& key) {
  if (element_event_ && (existed_ || key.exists()) &&
      (delta.place.kind == Kind::stream ||
       last_ != std::tie(element_event_, delta.db, delta.key))) {
    last_ = {element_event_, delta.db, std::string(delta.key)};
    events_.tell(*element_event_, delta.db, delta.key);
  }
  if (existed_ && !key.exists()) events_.tell(kDeleted, delta.db, delta.key);
}

}  // namespace joinery::keyspace
