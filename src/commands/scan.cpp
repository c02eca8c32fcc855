#include "commands/scan.hpp"

#include <charconv>

namespace joinery::commands {

keyspace::Cursor cursor_from(const Call& call, std::size_t at) {
  keyspace::Cursor cursor = 0;
  const auto [end, error] = std::from_chars(call[at].begin(), call[at].end(), cursor);
  require(error == std::errc() && end == call[at].end(), "ERR invalid cursor");
  return cursor;
}

ScanOptions scan_options(const Call& call, std::size_t from) {
  ScanOptions options;
  for (std::size_t at = from; at < call.size(); at += 2) {
    if (call.is_option(at, "count")) {
      require(call.integer(at + 1) > 0, kSyntaxError);
      options.count = static_cast<std::size_t>(call.integer(at + 1));
    } else if (call.is_option(at, "match")) {
      options.pattern = call[at + 1];
    } else if (call.is_option(at, "type") && call.is(0, "scan")) {
      options.type = lower_case(call[at + 1]);
    } else {
      throw Error(kSyntaxError);
    }
  }
  return options;
}

}  // namespace joinery::commands
