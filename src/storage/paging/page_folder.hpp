#pragma once

#include "keyspace/paging/page_store.hpp"

#include <filesystem>
#include <functional>

namespace rocksdb {
class Env;
}

namespace joinery::storage {

struct PageFolderOptions {
  std::filesystem::path folder;  ///< It is emptied at once, and made only when a page comes.
  rocksdb::Env* env = nullptr;   ///< The file system, if not the real one.
  std::function<void()> wake;    ///< Is called, on any thread, when `poll` has news.
  /// Is told why a page cannot be read back, and must not return: the keyspace lacks cells, and
  /// only a new start, from the checkpoint and the journal, has them.
  std::function<void(const std::string& cause)> give_up;
};

/// A page store in a folder, for the one thread that runs commands.
std::unique_ptr<keyspace::PageStore> make_page_folder(PageFolderOptions options);

}  // namespace joinery::storage
