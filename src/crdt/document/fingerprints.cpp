// Two replicas that hold the same id must hold the same thing under it. Each hashes what it holds
// of the ids that the other holds too, in a way that does not depend on how text is cut into
// fragments.

#include "crdt/document/patches.hpp"
#include "crdt/document/utf8.hpp"

#include <joinery/detail/wire.hpp>

namespace joinery::detail {
namespace {

class Fingerprinter {
 public:
  Fingerprinter(const Patch& patch, const Summary& peer) : patch_(patch), peer_(peer) {
    for (const ReplicaId& replica : patch.replicas) names_.push_back(checksum(replica.name()));
  }

  Fingerprints run() {
    std::vector<std::uint64_t> paths;
    for (const Section& section : patch_.sections) {
      paths.resize(section.depth);
      const Edge& edge = section.edge;
      paths.push_back(mix({paths.empty() ? 0 : paths.back(), checksum(edge.name),
                           edge.kind == Step::Kind::item ? hash(edge.number) : edge.number}));
      add(section, paths.back());
    }
    return std::move(sums_);
  }

 private:
  [[nodiscard]] std::uint64_t hash(Id id) const {
    return id == 0 ? 0 : mix({names_[replica_of(id)], counter_of(id)});
  }
  [[nodiscard]] std::uint64_t hash(Anchor anchor) const {
    return hash(anchor.id) + (anchor.is_left ? 1 : 0);
  }

  [[nodiscard]] bool has(const CausalContext& context, Id id) const {
    return context.of(patch_.replicas[replica_of(id)]).contains(counter_of(id));
  }
  [[nodiscard]] bool is_held(Id id) const {
    return has(SummaryParts::seen(peer_), id) && !has(SummaryParts::removed(peer_), id);
  }
  [[nodiscard]] bool is_alive(Id id) const {
    return is_held(id) && !has(SummaryParts::deleted(peer_), id);
  }

  void count(Id id, std::uint64_t path, std::uint64_t what) {
    sums_[patch_.replicas[replica_of(id)]] += mix({counter_of(id), path, what});
  }

  void add(const Section& section, std::uint64_t path) {
    for (const Write& write : section.writes) {
      if (is_held(write.id)) count(write.id, path, checksum(write.value));
    }
    for (const Placement& placement : section.placements) {
      if (!is_held(placement.id)) continue;
      count(placement.id, path,
            mix({hash(placement.anchor), hash(placement.parent), hash(placement.moved),
                 placement.time}));
      if (!placement.is_deleted && is_alive(placement.id))
        count(placement.id, path, checksum(placement.value));
    }
    for (const Fragment& fragment : section.fragments) {
      const bool continues = fragment.anchor.id != 0 && fragment.anchor == Anchor{fragment.id - 1};
      if (!continues && is_held(fragment.id)) count(fragment.id, path, hash(fragment.anchor));
      std::string_view rest = section.content_of(fragment);
      for (Id id = fragment.id; !rest.empty(); ++id) {
        const std::string_view character = rest.substr(0, leading(rest, 1).bytes);
        if (is_alive(id)) count(id, path, checksum(character));
        rest.remove_prefix(character.size());
      }
    }
  }

  const Patch& patch_;
  const Summary& peer_;
  std::vector<std::uint64_t> names_;
  Fingerprints sums_;
};

}  // namespace

Fingerprints fingerprints_of(const Patch& patch, const Summary& peer) {
  return Fingerprinter(patch, peer).run();
}

}  // namespace joinery::detail
