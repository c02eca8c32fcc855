// Where the commands on each prefix's keys go, and how that looks to an operator.

#include "replication/homes/homes.hpp"
#include "replication/homes/prefix_text.hpp"

namespace joinery::replication {
namespace {

using keyspace::Route;

// For so long after a prefix has stopped being served, its commands wait. Then they fail.
constexpr Milliseconds kTimeToChangeHands = 2000;
constexpr Milliseconds kTimeToLinkAgain = 500;

constexpr Milliseconds kTroublesInterval = 500;

}  // namespace

void Homes::set_routes() {
  PrefixMap<Route> routes;
  for (const auto& [prefix, term] : table().terms()) routes[prefix] = route_of(prefix, term);

  // Even a former member's proposal holds, since its opening may yet arrive.
  for (const auto& [member, stance] : table().state().stances) {
    for (const auto& [proposed, proposal] : stance.proposals) {
      if (!table().stands(proposed, proposal)) continue;
      const std::string name = name_of_writer(member);
      const Route stopped{
          .home = name,
          .problem = fmt::format("{} is becoming the home of {}{}", name, text_of(proposed),
                                 core_.ledger.is_member(member)
                                     ? ""
                                     : ", but has left; give it another with CRDT.HOME SET"),
          .is_whole = !table().lacks(proposed)};
      if (const auto* outer = keyspace::find_longest(routes, proposed.db, proposed.text);
          outer == nullptr || outer->second.to == Route::To::anywhere)
        routes[proposed] = {};
      for (auto& [prefix, route] : routes) {
        if (proposed.covers(prefix) && route.to == Route::To::anywhere)
          wait_at_most(kTimeToChangeHands, prefix, route = stopped);
      }
    }
  }
  std::erase_if(unserved_since_, [&](const auto& entry) {
    const auto route = routes.find(entry.first);
    return route == routes.end() || route->second.to < Route::To::later;
  });
  core_.env.keyspace().set_routes(keyspace::Routes(std::move(routes)));
}

void Homes::wait_at_most(Milliseconds patience, const Prefix& prefix, Route& route) {
  const Milliseconds since = unserved_since_.try_emplace(prefix, core_.env.now()).first->second;
  route.to = core_.env.now() - since < patience ? Route::To::later : Route::To::nowhere;
}

Route Homes::route_of(const Prefix& prefix, const Term& term) {
  Route route{.term = term.id,
              .home = name_of_writer(term.id.writer),
              .has_home = term.has_home,
              .is_whole = !table().state().lacking.contains(prefix)};
  const auto unserved = [&](Milliseconds patience, std::string_view problem) {
    route.problem = fmt::format("{}, the {}home of {}, {}", route.home,
                                term.has_home ? "" : "last ", text_of(prefix), problem);
    wait_at_most(patience, prefix, route);
    return route;
  };
  if (!term.has_home) {
    if (!route.is_whole || core_.env.keyspace().is_dropping() ||
        !table().admits(term, core_.ledger.writer()))
      return unserved(kTimeToChangeHands, "has yet to give this node its keys");
    return {};
  }
  if (core_.self.is_halted()) return unserved(0, "is out of reach, since this node has halted");
  if (const Handover* handover = table().handover_of(prefix)) {
    return unserved(kTimeToChangeHands,
                    fmt::format("has handed over to {}, which does not serve yet",
                                name_of_writer(handover->successor)));
  }

  if (term.id.writer != core_.ledger.writer()) {
    if (!core_.ledger.is_member(term.id.writer))
      return unserved(0, "is not a member, or has rejoined; use CRDT.HOME SET with FORCE");
    if (!core_.tunnels.can_reach(term.id.writer))
      return unserved(kTimeToLinkAgain, "cannot be reached");
    route.to = Route::To::elsewhere;
    return route;
  }
  const Tenure* tenure = tenure_of(prefix);
  if (core_.env.is_disk_failing()) return unserved(0, "cannot write to its disk");
  if (tenure == nullptr) return unserved(kTimeToChangeHands, "is catching up");
  if (tenure->is_stopping()) return unserved(kTimeToChangeHands, "is handing over");
  if (!tenure->has_lease()) {
    return unserved(kTimeToLinkAgain,
                    core_.env.settings().has_arbiter ? "has no lease from etcd" : "needs --etcd");
  }
  route.to = Route::To::here;
  return route;
}

void Homes::tell_troubles() {
  if (core_.env.now() < next_troubles_) return;
  next_troubles_ = core_.env.now() + kTroublesInterval;
  Troubles troubles;
  for (const auto& [prefix, route] : core_.env.keyspace().routes().all()) {
    if (route.to == Route::To::nowhere && route.home == core_.env.name())
      troubles.problems[prefix] = route.problem;
  }
  if (troubles.problems.empty()) return;
  for (const Peer& peer : core_.ledger.peers()) core_.packets.send(peer.writer, troubles);
}

void Homes::take(const Packet& packet, Troubles troubles) {
  for (auto& [prefix, problem] : troubles.problems) {
    if (const Term* term = table().home_of(prefix);
        term != nullptr && term->id.writer == packet.from)
      troubles_[prefix] = {printable(std::move(problem)),
                           core_.env.now() + (3 * kTroublesInterval)};
  }
}

std::vector<HomeStatus> Homes::statuses() {
  std::vector<HomeStatus> all;
  for (const auto& [prefix, term] : table().terms()) {
    if (!term.has_home) continue;
    HomeStatus& status = all.emplace_back(HomeStatus{prefix, term, route_of(prefix, term)});
    if (const auto told = troubles_.find(prefix); told != troubles_.end() &&
                                                  core_.env.now() < told->second.second &&
                                                  status.route.to == Route::To::elsewhere) {
      status.route.to = Route::To::nowhere;
      status.route.problem = told->second.first;
    }
    if (term.standby.empty()) continue;
    if (const Tenure* tenure = tenure_of(prefix)) {
      status.is_standby_in_step = tenure->is_standby_in_step();
    } else if (term.is_leased && term.standby == core_.env.name()) {
      if (const std::optional<Arbiter::Reading> reading = arbiter_.reading_of(prefix))
        status.is_standby_in_step = reading->stored.title.in_step == core_.ledger.writer();
    }
  }
  return all;
}

}  // namespace joinery::replication
