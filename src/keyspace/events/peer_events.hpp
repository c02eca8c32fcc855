#pragma once

#include "keyspace/key.hpp"

namespace joinery::keyspace {

/// Gives a peer's writes their events. A delta does not say which command made it, so each gets the
/// event of the plainest command that has its effect.
class PeerEvents {
 public:
  explicit PeerEvents(const Events& events) : events_(events) {}

  /// A new list of deltas shares no event with the last.
  void begin_list() { last_ = {}; }

  /// Call these around the merge of each delta; the second only if that changed something.
  void look_before(const Delta& delta, const Key& key);
  void tell_after(const Delta& delta, const Key& key);

 private:
  void tell_of_key(const Delta& delta, const Key& key);
  void tell_of_element(const Delta& delta, const Key& key);

  const Events& events_;
  bool existed_ = false;
  std::optional<Milliseconds> old_deadline_;
  std::optional<Event> element_event_;

  // One command's elements come one after another, and get one event.
  std::tuple<std::optional<Event>, Db, std::string> last_;
};

}  // namespace joinery::keyspace
