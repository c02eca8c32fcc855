#include "server/clients/clients.hpp"

#include <algorithm>

namespace joinery::server {
namespace {

// Past the limit, this many more are told why. The rest are only closed.
constexpr std::size_t kMaxTurnedAway = 64;

}  // namespace

Clients::Clients(Loop& loop, Node& node, commands::Host& host, std::function<void()> request_turn)
    : node_(node), host_(host), request_turn_(std::move(request_turn)) {
  const Options& options = node.options();
  const Tls tls = load_tls(options.tls);
  for (const std::string& address : options.bind) {
    loop.listen({address, options.port}, tls,
                [this](Connection connection) { accept(std::move(connection)); });
  }
}

void Clients::accept(Connection connection) {
  const std::size_t limit = node_.options().max_clients;
  const bool is_one_too_many = size() >= limit && sessions().size() >= limit;
  if (is_one_too_many) ++rejected_;
  if (is_ending_ || size() >= limit + kMaxTurnedAway) return;

  Connected& connected = all_[++last_id_];
  connected.client = std::make_unique<Client>(std::move(connection), last_id_, node_, host_,
                                              [this, &connected](bool is_urgent) {
                                                attend(connected);
                                                if (is_urgent) request_turn_();
                                              });
  if (is_one_too_many) connected.client->turn_away("ERR max number of clients reached");
}

void Clients::attend(Connected& connected) {
  if (!std::exchange(connected.is_attended, true)) attended_.push_back(&connected);
}

void Clients::resume() {
  resumed_.swap(attended_);
  for (Connected* connected : resumed_) {
    Client& client = *connected->client;
    client.resume();
    connected->is_attended = false;
    if (client.is_closed()) {
      all_.erase(all_.find(client.session().id));
    } else if (client.is_waiting()) {
      attend(*connected);
    }
  }
  resumed_.clear();
}

void Clients::review() {
  for (auto& entry : all_) entry.second.client->review();
}

void Clients::fail_held_replies(std::string_view error) {
  for (Connected* connected : attended_) connected->client->fail_held_replies(error);
}

void Clients::end_all() {
  is_ending_ = true;
  for (commands::Session* session : sessions()) session->is_ending = true;
}

bool Clients::have_unsent_replies() const {
  return std::ranges::any_of(
      all_, [](const auto& entry) { return entry.second.client->has_unsent_replies(); });
}

std::vector<commands::Session*> Clients::sessions() {
  std::vector<commands::Session*> sessions;
  for (auto& entry : all_) {
    commands::Session& session = entry.second.client->session();
    if (!session.is_ending) sessions.push_back(&session);
  }
  return sessions;
}

}  // namespace joinery::server
