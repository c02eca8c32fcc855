#include "server/peers/peers.hpp"

#include "server/exposure.hpp"

namespace joinery::server {
namespace {

constexpr std::ptrdiff_t kMaxStrangers = 128;

}  // namespace

Peers::Peers(Loop& loop, Node& node, std::function<void()> request_turn)
    : loop_(loop),
      node_(node),
      request_turn_(std::move(request_turn)),
      tls_(node.certificates().for_listening("peer-tls", node.options().peer_tls)) {
  const Options& options = node.options();
  if (options.peer_port == 0) return;
  for (const std::string& address : options.peer_bind) {
    loop.listen({address, options.peer_port}, tls_,
                [this](Connection connection) { accept(std::move(connection)); });
  }
}

// The longest-waiting stranger makes room, so that idle connections cannot keep members out.
void Peers::accept(Connection connection) {
  if (node_.storage().failure()) return;
  if (std::ranges::count_if(connections_, &PeerConnection::is_stranger) >= kMaxStrangers) {
    connections_.erase(std::ranges::find_if(connections_, &PeerConnection::is_stranger));
  }
  connections_.emplace_back(std::move(connection), "", node_, traffic, request_turn_);
}

void Peers::resume() {
  for (PeerConnection& connection : connections_) connection.resume();
  std::erase_if(connections_,
                [](const PeerConnection& connection) { return connection.is_closed(); });
}

// A flag's address is this node's own way there, and so overrides the roster's.
std::map<std::string, std::string> Peers::addresses() const {
  const replication::Roster& roster = node_.replica().ledger().member_state().roster;
  std::map<std::string, std::string> addresses(node_.options().peers.begin(),
                                               node_.options().peers.end());
  for (const auto& [name, member] : roster.members) {
    if (member.is_retired || name == node_.options().name) {
      addresses.erase(name);
    } else if (addresses[name].empty()) {
      addresses[name] = member.address;
    }
  }
  return addresses;
}

// A silent link may be dead, so another is dialed beside it.
bool Peers::is_dialing(const std::string& name) const {
  return std::ranges::any_of(connections_, [&](const PeerConnection& connection) {
    return connection.dialed() == name && !connection.is_silent();
  });
}

void Peers::dial() {
  if (node_.storage().failure() || node_.replica().is_halted()) return;
  for (const auto& [name, text] : addresses()) {
    Backoff& backoff = backoffs_[name];
    const std::optional<Address> address = Address::parse(text);
    if (node_.replica().has_link_to(name)) {
      backoff.reset();
    } else if (address && !is_dialing(name) &&
               backoff.try_now(node_.steady_time(), node_.keyspace().random())) {
      dial(name, *address);
    }
  }
}

void Peers::dial(const std::string& name, const Address& address) {
  if (const auto problem = exposure(node_.options(), address.host)) {
    node_.replica().note_problem(name, *problem);
  } else {
    connections_.emplace_back(loop_.dial(address, tls_), name, node_, traffic, request_turn_);
    if (node_.replica().has_silent_link_to(name)) connections_.back().stand_by();
  }
}

}  // namespace joinery::server
