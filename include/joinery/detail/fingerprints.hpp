#pragma once

#include <joinery/replica_id.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace joinery::detail {

/// For each writer, a hash of those of its updates that two replicas both hold. The two compute the
/// same, unless some dot was given to different updates.
using Fingerprints = std::map<ReplicaId, std::uint64_t>;

std::string write_fingerprints(const Fingerprints& fingerprints, const ReplicaId& self = {});

/// Given the peer's as it wrote them: a writer whose fingerprints differ, or an id that both use.
std::optional<ReplicaId> find_reused(const Fingerprints& ours, const ReplicaId& self,
                                     std::string_view theirs);

}  // namespace joinery::detail
