#pragma once

#include <joinery/replica_id.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace joinery::replication {

inline constexpr std::size_t kMaxMembers = 1000;

/// Whether a member may be called this: 1 to 64 letters, digits, `_`, `-` and `.`.
bool is_member_name(std::string_view name);

/// The id under which a member writes: its name, and after the first generation "name~2" and so on.
ReplicaId writer_for(std::string_view name, std::uint64_t generation);

inline std::string name_of_writer(const ReplicaId& writer) {
  return std::string(writer.name().substr(0, writer.name().find('~')));
}

/// A name's place in the cluster. When two are merged, the greater wins.
struct Membership {
  std::uint64_t generation = 1;  ///< One more each time that the name is given to a new node.
  bool is_retired = false;
  std::string address;  ///< Where to dial it, if that was given when it was added.

  /// Whether a node that rejoins from that generation gets the next. A retired one does not.
  [[nodiscard]] bool is_renewed_for(std::uint64_t replaced) const {
    return !is_retired && generation <= replaced;
  }

  friend auto operator<=>(const Membership&, const Membership&) = default;
};

/// The member list, with those who have left. It merges as a map of maxima.
struct Roster {
  std::map<std::string, Membership> members;

  /// Null if the name has never been a member's.
  [[nodiscard]] const Membership* find(const std::string& name) const;

  /// Whether this generation of the name has been retired or replaced.
  [[nodiscard]] bool has_dismissed(const std::string& name, std::uint64_t generation) const;

  /// Equal for equal rosters.
  [[nodiscard]] std::uint64_t digest() const;

  void merge(const Roster& other);

  friend bool operator==(const Roster&, const Roster&) = default;
};

/// A member other than this node.
struct Peer {
  std::string name;
  ReplicaId writer;
};

std::vector<Peer> peers_in(const Roster& roster, std::string_view own_name);

}  // namespace joinery::replication
