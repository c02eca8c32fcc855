#include "replication/membership/levels.hpp"

#include <fmt/ranges.h>

namespace joinery::replication {

bool Levels::seems_new() const {
  const auto says_so = [](const auto& heard) {
    const Ack& ack = *heard.second.report.ack;
    return traits_of(ack.run).is_in_new_cluster && is_of_new_cluster(ack.durable);
  };
  return !ledger_.member_state().is_joining && traits_of(ledger_.run()).is_in_new_cluster &&
         is_of_new_cluster(ledger_.applied()) && std::ranges::all_of(reports_.all(), says_so);
}

Level Levels::announced() const {
  return ledger_.level() < top() && seems_new() ? top() : ledger_.level();
}

std::optional<std::string> Levels::objection_of(const Peer& peer) const {
  const Ack* ack = reports_.ack_of(peer.writer);
  const RunId run = ack == nullptr ? head_in(ledger_.applied(), peer.writer).run : ack->run;
  if (run != 0 && traits_of(run).top_level < top()) return peer.name + " runs an older Joinery";
  if (ack == nullptr) return peer.name + " has not been heard from";
  if (reports_.agreeing_ack_of(peer.writer) == nullptr)
    return peer.name + " has yet to confirm the member list";
  // It would take this node for a stranger that began alone.
  if (!traits_of(run).is_in_new_cluster && is_of_new_cluster(ledger_.applied()))
    return peer.name + " has yet to send its writes";
  return std::nullopt;
}

std::optional<std::string> Levels::upgrade() {
  if (ledger_.level() == top()) return std::nullopt;
  std::vector<std::string> objections;
  for (const Peer& peer : ledger_.peers()) {
    if (auto objection = objection_of(peer)) objections.push_back(std::move(*objection));
  }
  if (!objections.empty()) return fmt::to_string(fmt::join(objections, "; "));
  ledger_.raise_level(top());
  ledger_.seal_always();
  return std::nullopt;
}

bool Levels::raise_for_command() {
  if (ledger_.level() < top() && (ledger_.peers().empty() || seems_new()))
    ledger_.raise_level_of_open_batch(top());
  return ledger_.level() == keyspace::kTopLevel;
}

void Levels::review() {
  if (ledger_.level() < announced() && reports_.is_roster_agreed()) ledger_.raise_level(top());
  if (std::exchange(logged_, ledger_.level()).value_or(top()) < ledger_.level()) {
    env_.inform(fmt::format("the cluster is now at level {}, which an older Joinery cannot open",
                            number_of(ledger_.level())));
  }
}

}  // namespace joinery::replication
