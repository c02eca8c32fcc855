#include "commands/tracking.hpp"

namespace joinery::commands {

void Tracking::start(Session& session, TrackingMode mode) {
  if (session.tracking) mode.prefixes.merge(session.tracking->prefixes);
  for (const std::string& prefix : mode.prefixes) {
    const auto [entry, is_new] = prefixes_.try_emplace(prefix);
    entry->second.insert(session.id);
    if (is_new) ++prefix_lengths_[prefix.size()];
  }
  session.tracking = std::make_unique<TrackingMode>(std::move(mode));
  sessions_.emplace(session.id, &session);
  events_.listen_to_changes(
      [this](std::optional<std::string_view> key) { key ? note_change(*key) : invalidate_all(); });
}

// Its keys stay until they change, or make room, or nobody tracks.
void Tracking::stop(Session& session) {
  if (!session.tracking) return;
  for (const std::string& prefix : session.tracking->prefixes) {
    const auto entry = prefixes_.find(prefix);
    entry->second.erase(session.id);
    if (!entry->second.empty()) continue;
    prefixes_.erase(entry);
    if (--prefix_lengths_[prefix.size()] == 0) prefix_lengths_.erase(prefix.size());
  }
  session.tracking.reset();
  sessions_.erase(session.id);
  if (!sessions_.empty()) return;
  events_.listen_to_changes({});
  readers_.clear();
}

bool Tracking::remembers(const Session& session) {
  const TrackingMode& mode = *session.tracking;
  return mode.prefixes.empty() && mode.is_opt_in == mode.is_exception;
}

void Tracking::remember(const Session& session, std::string_view key) {
  auto readers = readers_.find(key);
  if (readers == readers_.end()) {
    // Two at a time, so that a lowered limit is reached.
    for (int dropped = 0; dropped < 2 && limit_ != 0 && readers_.size() >= limit_; ++dropped) {
      const auto next = readers_.upper_bound(last_dropped_);
      last_dropped_ = (next == readers_.end() ? readers_.begin() : next)->first;
      tell_readers(last_dropped_, 0);
    }
    readers = readers_.try_emplace(std::string(key)).first;
  }
  readers->second.insert(session.id);
}

void Tracking::note_change(std::string_view key) {
  tell_readers(key, deaf_writer);
  for (const auto& [length, count] : prefix_lengths_) {
    if (length > key.size()) break;
    const auto prefix = prefixes_.find(key.substr(0, length));
    if (prefix == prefixes_.end()) continue;
    for (const std::uint64_t client : prefix->second) {
      if (client != deaf_writer) gathered_[client].emplace(key);
    }
  }
}

void Tracking::tell_readers(std::string_view key, std::uint64_t except) {
  const auto found = readers_.find(key);
  if (found == readers_.end()) return;
  const auto readers = readers_.extract(found);
  for (const std::uint64_t client : readers.mapped()) {
    if (client != except) send(client, std::vector{key});
  }
}

void Tracking::invalidate_all() {
  readers_.clear();
  for (const auto& [id, session] : sessions_) send(id, std::nullopt);
}

void Tracking::broadcast() {
  for (const auto& [client, keys] : std::exchange(gathered_, {})) {
    send(client, std::vector<std::string_view>(keys.begin(), keys.end()));
  }
}

void Tracking::send(std::uint64_t client, const Keys& keys) {
  const auto found = sessions_.find(client);
  if (found == sessions_.end()) return;
  Session& session = *found->second;
  TrackingMode& mode = *session.tracking;
  Session* target = mode.redirect == 0 ? &session : host_.find_session(mode.redirect);
  mode.is_redirect_broken |= target == nullptr;
  Session& listener = target == nullptr ? session : *target;

  std::string bytes;
  Reply message(bytes, listener.protocol, SIZE_MAX);
  if (message.is_resp3()) {
    message.push(2);
    message.bulk(target == nullptr ? "tracking-redir-broken" : "invalidate");
  } else if (target != nullptr && mode.redirect != 0 && !target->subscriptions.empty()) {
    message.push(3);
    message.bulk("message");
    message.bulk("__redis__:invalidate");
  } else {
    return;
  }
  if (target == nullptr) {
    message.integer(mode.redirect);
  } else {
    keys ? message.list(*keys) : message.null();
  }
  listener.mailbox->deliver(bytes);
}

}  // namespace joinery::commands
