#include "commands/write_limit.hpp"

#include "keyspace/types/copy.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

// A batch is one record of the journal, whose length has 32 bits. The margin is for its head.
constexpr std::size_t kMaxBatchBytes = (std::size_t{4096} - 64) << 20U;

// A counter's digits and an element's overhead can take more bytes in a batch than in memory.
constexpr std::size_t kMostGrowth = 128;

std::size_t room_in_batch(const Call& call) {
  return kMaxBatchBytes - std::min(kMaxBatchBytes, call.keyspace.batch().size());
}

}  // namespace

void require_writable(const Call& call, std::size_t bytes) {
  if (bytes > room_in_batch(call)) {
    throw Error(fmt::format(
        "ERR the command would write {} MiB, and a batch has room for {} MiB; do it in parts",
        bytes >> 20U, room_in_batch(call) >> 20U));
  }
  if (bytes > call.max_write) {
    throw Error(fmt::format(
        "ERR the command would write {} MiB, and --max-script-millis leaves time for {} MiB; run "
        "it outside the script, or raise that",
        bytes >> 20U, call.max_write >> 20U));
  }
}

void require_copy_writable(const Call& call, const Key& source) {
  const Kind kind = source.kind().value_or(Kind::string);
  const std::size_t at_most =
      call.keyspace.statistics().bytes + (source.elements(kind).size() * kMostGrowth);
  if (kind != Kind::string && at_most <= std::min(room_in_batch(call), call.max_write)) return;

  const auto [bytes, cells] = keyspace::copy_size(source);
  require_writable(call, bytes + (cells * kElementOverhead));
}

void require_length(const Call& call, std::size_t length) {
  require(length <= std::min<std::size_t>(call.host.max_request(), keyspace::Splice::kMaxEnd),
          "ERR string exceeds maximum allowed size (proto-max-bulk-len)");
}

void require_names_writable(const Call& call, const std::vector<std::string>& names) {
  std::size_t bytes = 0;
  for (const std::string& name : names) bytes += kElementOverhead + name.size();
  require_writable(call, bytes);
}

}  // namespace joinery::commands
