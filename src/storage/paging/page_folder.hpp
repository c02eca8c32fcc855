#pragma once

#include "keyspace/paging/page_store.hpp"

#include <filesystem>
#include <functional>

namespace joinery::storage {

struct PageFolderOptions {
  std::filesystem::path folder;  ///< It is emptied at once, and made only when a page comes.
  std::function<void()> wake;    ///< Is called, on any thread, when `poll` has news.
  /// Is told why a page cannot be read back, and must not return: the keyspace lacks cells, and
  /// only a new start, from the checkpoint and the journal, has them.
  std::function<void(const std::string& cause)> give_up;
};

/// A page store in a folder, for the one thread that runs commands.
///
/// It is a small log-structured merge tree: a buffer, and a stack of sorted tables with a filter
/// each. RocksDB can do this job too, but took more processor time for a page than all the rest of
/// a write.
std::unique_ptr<keyspace::PageStore> make_page_folder(PageFolderOptions options);

}  // namespace joinery::storage
