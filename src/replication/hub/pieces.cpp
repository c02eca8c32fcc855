#include "replication/hub/pieces.hpp"

namespace joinery::replication::hub {
namespace {

constexpr Milliseconds kPatience = 60'000;

}  // namespace

std::optional<std::string_view> Reassembler::add(std::string_view piece, Milliseconds now) {
  std::string().swap(whole_);
  keyspace::ByteReader in(piece);
  const auto head = wire::take<PieceHead>(in);
  const std::string_view bytes = in.rest();
  if (head.size > kMaxMessage || head.offset > head.size || bytes.size() > head.size - head.offset)
    keyspace::ByteReader::refuse("a post is too long");
  if (bytes.size() == head.size) return bytes;

  if (head.offset == 0 && partials_.size() < 2 * kMaxMembers) partials_[head.run] = {head.post};
  const auto found = partials_.find(head.run);
  if (found == partials_.end() || found->second.post != head.post ||
      found->second.bytes.size() != head.offset)
    return std::nullopt;
  found->second.bytes += bytes;
  found->second.at = now;
  if (found->second.bytes.size() < head.size) return std::nullopt;
  return whole_ = std::move(partials_.extract(found).mapped().bytes);
}

void Reassembler::review(Milliseconds now) {
  std::string().swap(whole_);
  std::erase_if(partials_, [&](const auto& entry) { return now - entry.second.at > kPatience; });
}

}  // namespace joinery::replication::hub
