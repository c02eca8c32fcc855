#include "admin/stored_node.hpp"

#include "storage/error.hpp"

#include <fmt/core.h>

namespace joinery::admin {
namespace {

const std::filesystem::path& existing(const std::filesystem::path& folder) {
  if (exists(folder / "identity")) return folder;
  if (!exists(folder / "store" / "CURRENT"))
    throw std::invalid_argument(folder.string() + ": is not a Joinery data folder");
  throw storage::Corruption(
      fmt::format("data folder {}: it has data, but no file \"identity\"", folder.string()));
}

}  // namespace

StoredNode::StoredNode(const std::filesystem::path& folder)
    : storage_(existing(folder)),
      ledger_(keyspace_, *this, storage_.folder().identity()->name, 0) {}

void StoredNode::load(const BatchVisitor& see) {
  const std::string no_deltas = keyspace::DeltaWriter().take();
  storage_.load(
      {.header = [&](std::string_view note) { ledger_.restore(note); },
       .chunk = [&](std::string_view chunk) { keyspace_.merge(chunk); },
       .entry =
           [&](replication::Position position, std::string_view bytes, bool is_in_checkpoint) {
             replication::Entry entry = replication::read_entry(bytes);
             auto* batch = std::get_if<replication::Batch>(&entry);
             if (batch != nullptr && replication::home_note_of(bytes).is_copy)
               batch->deltas = {no_deltas};
             if (see && batch != nullptr)
               see(*batch, position >= storage_.loaded_checkpoint().replay_to);
             ledger_.replay(position, bytes, is_in_checkpoint);
           }});
  // The identity has no checksum, but a member is in its own roster.
  const replication::MemberState& state = ledger_.member_state();
  if (!state.is_joining && !state.roster.members.empty() &&
      state.roster.find(ledger_.name()) == nullptr) {
    throw storage::Corruption(fmt::format(
        "data folder {}: its file \"identity\" is corrupt: the data has no member named \"{}\"",
        folder().path().string(), ledger_.name()));
  }
}

}  // namespace joinery::admin
