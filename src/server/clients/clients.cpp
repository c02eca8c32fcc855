#include "server/clients/clients.hpp"

#include "server/log.hpp"
#include "server/tunnels/circuit_socket.hpp"

#include <algorithm>

namespace joinery::server {
namespace {

// Past the limit, this many more are told why. The rest are only closed.
constexpr std::size_t kMaxTurnedAway = 64;

}  // namespace

Clients::Clients(Loop& loop, Node& node, commands::Host& host, std::function<void()> request_turn)
    : loop_(loop),
      node_(node),
      host_(host),
      request_turn_(std::move(request_turn)),
      budget_(client_memory_limit(node.options())) {
  const Options& options = node.options();
  const Tls tls = node.certificates().for_listening("tls", options.tls);
  for (const std::string& address : options.bind) {
    loop.listen({address, options.port}, tls,
                [this](Connection connection) { accept(std::move(connection)); });
  }
}

void Clients::accept(Connection connection) {
  const std::size_t limit = node_.options().max_clients;
  const bool is_one_too_many = size() - guests_ - ending_ >= limit;
  if (is_one_too_many) ++rejected_;
  if (is_ending_ || size() - guests_ >= limit + kMaxTurnedAway) return;
  Client& client = add(std::move(connection), /*is_guest=*/false);
  if (is_one_too_many) client.turn_away("ERR max number of clients reached");
}

void Clients::accept_guest(const std::string& caller,
                           std::shared_ptr<replication::Circuit> circuit) {
  const auto socket =
      std::make_shared<CircuitSocket>(loop_, caller, std::move(circuit), request_turn_);
  Connection connection(socket);
  if (is_ending_) return;
  ++guests_;
  const std::uint64_t id = add(std::move(connection), /*is_guest=*/true).session().id;
  socket->on_interruption = [this, id](const std::string& error) {
    unblock(id, error.empty() ? std::nullopt : std::optional<std::string_view>(error));
  };
  socket->look();
}

Client& Clients::add(Connection connection, bool is_guest) {
  const auto connected = idle_.insert(idle_.end(), {.list = &idle_, .is_guest = is_guest});
  all_.emplace(++last_id_, connected);
  connected->client = std::make_unique<Client>(
      std::move(connection), last_id_, node_, host_, budget_,
      Client::Owner{.attend = [this, connected](bool is_urgent) { attend(connected, is_urgent); },
                    .review_blocked = [this, connected] { review_blocked(*connected->client); }},
      is_guest);
  return *connected->client;
}

void Clients::take_options() {
  budget_.set_limit(client_memory_limit(node_.options()));
  for (auto& entry : all_) entry.second->client->take_options();
}

void Clients::attend(List::iterator connected, bool is_urgent) {
  if (connected->client->session().is_ending && !connected->is_guest &&
      !std::exchange(connected->is_ending, true))
    ++ending_;
  if (connected->list != &ready_ && connected->list != &resuming_) move_to(ready_, connected);
  if (is_urgent) request_turn_();
}

void Clients::move_to(List& list, List::iterator connected) {
  list.splice(list.end(), *std::exchange(connected->list, &list), connected);
}

void Clients::move_all_to(List& list, List& from) {
  for (Connected& connected : from) connected.list = &list;
  list.splice(list.end(), from);
}

void Clients::resume() {
  const Position durable = node_.durable_extent();
  const bool is_relieved = was_congested_ && !node_.is_congested();
  if (is_relieved) was_congested_ = false;
  const std::uint64_t clearances = node_.replica().homes().clearances();
  const bool has_clearances = std::exchange(clearances_seen_, clearances) != clearances;
  if (std::exchange(durable_seen_, durable) != durable || is_relieved || has_clearances)
    move_all_to(resuming_, syncing_);
  end_displaced();
  while (!closing_.empty() && closing_.front().client->closing_time() < node_.steady_time()) {
    closing_.front().client->close();  // Which makes it ready.
  }
  budget_.wake_next();
  serve_blocked();
  while (const auto id = blocked_.overdue(node_.steady_time())) unblock(*id, std::nullopt);
  move_all_to(resuming_, ready_);
  resume_listed();
  // Only now have the commands that began to wait in this turn joined their queues.
  serve_waiters();
  resume_listed();
  if (budget_.has_waiters() && !budget_.is_exhausted()) request_turn_();
}

void Clients::end_displaced() {
  const std::uint64_t changes = node_.keyspace().route_changes();
  if (std::exchange(route_changes_seen_, changes) == changes) return;
  for (const auto& [id, connected] : all_) {
    if (blocked_.contains(id) && connected->client->end_if_displaced()) blocked_.remove(id);
  }
}

void Clients::review_slots() {
  for (const auto& [id, connected] : all_) {
    if (!blocked_.contains(id)) continue;
    for (const auto& awaited : connected->client->session().block.value().awaited)
      node_.keyspace().awaited().touch(node_.keyspace().token_of(0, awaited.key));
  }
}

void Clients::resume_listed() {
  while (!resuming_.empty()) {
    const auto connected = resuming_.begin();
    Client& client = *connected->client;
    client.resume();
    const commands::Session& session = client.session();
    if (client.is_closed()) {
      drop(connected);
      continue;
    }
    if (session.wait && !std::exchange(connected->is_queued, true))
      waiters_.add(session.id, session.wait->obstacle, deadline_after(session.wait->patience));
    if (client.closing_time()) {
      move_to(closing_, connected);
    } else if (client.has_yielded() && !client.waits_to_write()) {
      move_to(ready_, connected);
      request_turn_();
    } else {
      was_congested_ |= client.has_yielded();
      move_to(client.has_yielded() || client.holds_replies() ? syncing_ : idle_, connected);
    }
  }
}

void Clients::drop_closed() {
  for (auto next = ready_.begin(); next != ready_.end();) {
    if (const auto connected = next++; connected->client->is_closed()) drop(connected);
  }
}

void Clients::drop(List::iterator connected) {
  const std::uint64_t id = connected->client->session().id;
  waiters_.remove(id);
  blocked_.remove(id);
  host_.stop_pushing_to(connected->client->session());
  if (connected->client->has_overflowed()) ++overflowed_;
  all_.erase(id);
  --(connected->is_guest ? guests_ : ending_);
  connected->list->erase(connected);
}

void Clients::serve_waiters() {
  const std::uint64_t releases = host_.release_count();
  if (std::exchange(releases_seen_, releases) != releases) {
    waiters_.signal(commands::QueueName::Cause::held_key);
    waiters_.signal(commands::QueueName::Cause::paged_key);
    waiters_.signal(commands::QueueName::Cause::held_database);
    waiters_.signal(commands::QueueName::Cause::moving_home);
    waiters_.signal(commands::QueueName::Cause::moving_slot);
    waiters_.signal(commands::QueueName::Cause::paused);
    waiters_.signal(commands::QueueName::Cause::unprepared);
  }
  waiters_.serve(node_.steady_time(), [this](std::uint64_t id, bool is_last) {
    const auto connected = all_.at(id);
    std::optional<commands::Obstacle> obstacle = connected->client->retry(is_last);
    if (!obstacle) {
      connected->is_queued = false;
      move_to(resuming_, connected);
    }
    return obstacle;
  });
}

Milliseconds Clients::deadline_after(Milliseconds patience) const {
  const Milliseconds now = node_.steady_time();
  return patience == 0 || patience > INT64_MAX - now ? INT64_MAX : now + patience;
}

// At once, so that the client's next command cannot take what another has been waiting for.
void Clients::review_blocked(Client& client) {
  serve_blocked();
  const commands::Session& session = client.session();
  if (session.block)
    blocked_.add(session.id, session.db, *session.block, deadline_after(session.block->patience));
}

void Clients::serve_blocked() {
  if (!node_.keyspace().awaited().have_changed() || node_.refusal(engine::Access::probe)) return;
  blocked_.serve([this](std::uint64_t id, std::size_t index) {
    return all_.at(id)->client->serve_blocked(index);
  });
  node_.after_write();
}

bool Clients::unblock(std::uint64_t id, std::optional<std::string_view> error) {
  const auto found = all_.find(id);
  if (found == all_.end()) return false;
  Client& client = *found->second->client;
  if (blocked_.contains(id)) {
    blocked_.remove(id);
    client.unblock(error);
    return true;
  }
  if (client.unblock_elsewhere(error)) return true;
  std::optional<commands::Wait>& wait = client.session().wait;
  if (!wait || !wait->attempt) return false;
  if (error)
    wait->attempt = [text = std::string(*error)](commands::Reply&,
                                                 bool) -> std::optional<commands::Obstacle> {
      throw commands::Error(text);
    };
  waiters_.remove(id);
  found->second->is_queued = false;
  client.retry(/*is_last=*/true);
  attend(found->second, /*is_urgent=*/true);
  return true;
}

void Clients::review() {
  for (auto& entry : all_) entry.second->client->review();
  if (budget_.is_exhausted()) evict_hoarders();
}

// The largest first, until the client that has waited longest for room can go on.
void Clients::evict_hoarders() {
  std::vector<Client*> hoarders;
  for (auto& entry : all_) {
    if (entry.second->client->is_hoarding()) hoarders.push_back(entry.second->client.get());
  }
  std::ranges::sort(hoarders, std::greater(), &Client::buffered_bytes);
  for (Client* client : hoarders) {
    if (!budget_.is_exhausted()) return;
    log::warn(
        "closing client {}: it is stalled with {} bytes of --max-client-memory, which others need",
        client->session().address, client->buffered_bytes());
    client->close();
    ++evicted_;
  }
}

void Clients::fail_held_replies(std::string_view error) {
  move_all_to(ready_, syncing_);
  for (Connected& connected : ready_) connected.client->fail_held_replies(error);
}

void Clients::end_all() {
  is_ending_ = true;
  for (auto& entry : all_) entry.second->client->end();
}

bool Clients::have_unsent_replies() const {
  return std::ranges::any_of(
      all_, [](const auto& entry) { return entry.second->client->has_unsent_replies(); });
}

std::vector<commands::Session*> Clients::sessions() {
  std::vector<commands::Session*> sessions;
  for (auto& entry : all_) {
    commands::Session& session = entry.second->client->session();
    if (!session.is_ending) sessions.push_back(&session);
  }
  return sessions;
}

}  // namespace joinery::server
