#pragma once

#include "admin/import/source_key.hpp"
#include "rdb/dump_reader.hpp"

namespace joinery::admin {

using DumpKeyTest = absl::FunctionRef<bool(const rdb::DumpReader::Key&)>;

/// Gives the sink those of a dump's keys that are wanted. It holds only some megabytes at a time,
/// besides the longest string. Throws `rdb::Damage`.
void read_dump_keys(rdb::DumpReader& dump, DumpKeyTest is_wanted, KeySink& sink);

}  // namespace joinery::admin
