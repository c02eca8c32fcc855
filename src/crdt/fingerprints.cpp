#include <joinery/detail/fingerprints.hpp>

#include <joinery/detail/wire.hpp>

#include <vector>

namespace joinery::detail {

std::string write_fingerprints(const Fingerprints& fingerprints, const ReplicaId& self) {
  Writer writer;
  std::vector<std::uint64_t> hashes;
  for (const auto& [replica, hash] : fingerprints) {
    writer.bytes(1, replica.name());
    hashes.push_back(hash);
  }
  writer.numbers(2, hashes);
  if (self != ReplicaId()) writer.bytes(3, self.name());
  return writer.take();
}

std::optional<ReplicaId> find_reused(const Fingerprints& ours, const ReplicaId& self,
                                     std::string_view theirs) {
  Reader reader(theirs);
  std::vector<ReplicaId> writers;
  while (const auto name = reader.optional_bytes(1)) writers.emplace_back(*name);
  const std::vector<std::uint64_t> hashes = reader.numbers(2);
  if (reader.optional_bytes(3) == self.name()) return self;
  reader.finish();
  require(hashes.size() == writers.size(), "a writer has no fingerprint");

  Fingerprints differences = ours;
  for (std::size_t index = 0; index < writers.size(); ++index)
    differences[writers[index]] -= hashes[index];
  for (const auto& [replica, difference] : differences) {
    if (difference != 0) return replica;
  }
  return std::nullopt;
}

}  // namespace joinery::detail
