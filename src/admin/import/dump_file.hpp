#pragma once

#include "rdb/dump_reader.hpp"

#include <absl/functional/function_ref.h>

namespace joinery::admin {

/// Lets `read` go through the dump in a file, to its end. Throws `std::runtime_error` with the path
/// if that cannot be read or is damaged.
void read_dump_file(const std::string& path, absl::FunctionRef<void(rdb::DumpReader&)> read);

}  // namespace joinery::admin
