#pragma once

// While a file system frees a large file, above all one that is mounted with `discard`, a sync of
// the journal waits. So large files are freed a little at a time.

#include "storage/descriptor.hpp"

#include <memory>

namespace rocksdb {
class Env;
}

namespace joinery::storage {

/// The file has been unlinked. Frees most of it, unless it has another name.
void free_gradually(const Descriptor& file);

/// The same file system, but it does that for each file that it deletes.
std::unique_ptr<rocksdb::Env> with_gradual_deletion(rocksdb::Env& env);

}  // namespace joinery::storage
