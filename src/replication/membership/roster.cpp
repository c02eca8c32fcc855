#include "replication/membership/roster.hpp"

#include "keyspace/digest.hpp"
#include "replication/format/wire.hpp"

#include <algorithm>

namespace joinery::replication {

bool is_member_name(std::string_view name) {
  return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-' || c == '.';
  });
}

ReplicaId writer_for(std::string_view name, std::uint64_t generation) {
  if (generation <= 1) return name;
  return std::string(name) + '~' + std::to_string(generation);
}

const Membership* Roster::find(const std::string& name) const {
  const auto found = members.find(name);
  return found == members.end() ? nullptr : &found->second;
}

bool Roster::has_dismissed(const std::string& name, std::uint64_t generation) const {
  const Membership* member = find(name);
  return member != nullptr &&
         std::pair(member->generation, member->is_retired) > std::pair(generation, false);
}

std::uint64_t Roster::digest() const { return keyspace::checksum(wire::bytes_of(*this)); }

void Roster::merge(const Roster& other) {
  for (const auto& [name, theirs] : other.members) {
    Membership& ours = members.try_emplace(name, theirs).first->second;
    if (ours < theirs) ours = theirs;
  }
}

std::vector<Peer> peers_in(const Roster& roster, std::string_view own_name) {
  std::vector<Peer> peers;
  for (const auto& [name, member] : roster.members) {
    if (!member.is_retired && name != own_name)
      peers.push_back({name, writer_for(name, member.generation)});
  }
  return peers;
}

}  // namespace joinery::replication
