#include "admin/scratch_pages.hpp"

#include "storage/error.hpp"
#include "storage/paging/page_folder.hpp"

#include <cstdlib>

namespace joinery::admin {
namespace {

std::unique_ptr<keyspace::PageStore> scratch_store(const std::filesystem::path& folder) {
  return storage::make_page_folder(
      {.folder = folder,
       .wake = [] {},
       .give_up = [](const std::string& cause) { throw storage::StorageError(cause); }});
}

}  // namespace

ScratchPages::ScratchPages(keyspace::Keyspace& keys) : keys_(keys) {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "joinery-XXXXXX";
  if (error || ::mkdtemp(name.data()) == nullptr) return;
  folder_ = name;
  tombstones_ = scratch_store(folder_ / "tombstones");
  expired_ = scratch_store(folder_ / "expired");
  keys_.pager().use({tombstones_.get(), expired_.get()});
  keys_.between_slices([this] { make_room(); });
}

ScratchPages::~ScratchPages() {
  tombstones_.reset();
  expired_.reset();
  std::error_code ignored;
  remove_all(folder_, ignored);
}

void ScratchPages::make_room() {
  using keyspace::PageOut;
  keys_.pager().work(keys_.now());
  while (keys_.page_out().is_behind()) {
    const PageOut::Outcome outcome = keys_.page_out().step(PageOut::Which::all, keys_.now());
    if (outcome == PageOut::Outcome::none) return;
    if (outcome == PageOut::Outcome::later) keys_.pager().wait();
  }
}

}  // namespace joinery::admin
