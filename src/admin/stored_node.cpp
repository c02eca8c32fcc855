#include "admin/stored_node.hpp"

namespace joinery::admin {
namespace {

const std::filesystem::path& existing(const std::filesystem::path& folder) {
  if (!exists(folder / "identity"))
    throw std::invalid_argument(folder.string() + ": is not a Joinery data folder");
  return folder;
}

}  // namespace

StoredNode::StoredNode(const std::filesystem::path& folder)
    : storage_(existing(folder)),
      ledger_(keyspace_, *this, storage_.folder().identity()->name, 0) {}

void StoredNode::load(const std::function<void(const replication::Batch&)>& see) {
  storage_.load(
      {.header = [&](std::string_view note) { ledger_.restore(note); },
       .chunk = [&](std::string_view chunk) { keyspace_.merge(chunk); },
       .entry =
           [&](replication::Position position, std::string_view bytes, bool is_in_checkpoint) {
             const replication::Entry entry = replication::read_entry(bytes);
             const auto* batch = std::get_if<replication::Batch>(&entry);
             if (see && batch != nullptr) see(*batch);
             ledger_.replay(position, bytes, is_in_checkpoint);
           }});
}

}  // namespace joinery::admin
