#include "check/message.hpp"
#include "cli/operations.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <iostream>

namespace joinery::cli {
namespace {

using admin::Import;
using checker::counted;
using checker::printable;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kLongKey = 1000;

}  // namespace

Exit run_import(Import import) {
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  const Clock::time_point began = Clock::now();
  Clock::time_point next_progress = began;
  const auto clear_progress = [&] { std::cerr << (is_terminal ? "\r\033[K" : ""); };

  import.on_progress = [&](const Import::Totals& totals) {
    if (Clock::now() < next_progress) return;
    next_progress = Clock::now() + std::chrono::milliseconds(is_terminal ? 200 : 5000);
    clear_progress();
    std::cerr << fmt::format("{} of {}{}", totals.keys + totals.flaws,
                             counted(totals.expected, "key"), is_terminal ? "" : "\n");
  };
  import.on_general_flaw = [&](std::string_view flaw) {
    clear_progress();
    std::cout << printable(flaw, 2 * kLongKey) << '\n';
  };
  import.on_flaw = [&](int db, std::string_view key, std::string_view flaw) {
    import.on_general_flaw(
        fmt::format("database {}, key \"{}\": {}", db, printable(key, kLongKey), flaw));
  };

  const Import::Totals totals = import.run();
  clear_progress();
  const std::string keys = counted(totals.keys, "key");
  if (import.mode == Import::Mode::copy) {
    std::cout << fmt::format("Copied {} in {:.1f} s", keys,
                             std::chrono::duration<double>(Clock::now() - began).count());
  } else if (import.mode == Import::Mode::dry_run) {
    std::cout << fmt::format("Would copy {}, of about {:.1f} MiB", keys,
                             static_cast<double>(totals.bytes) / (1U << 20U));
  } else {
    std::cout << (totals.flaws == 0 ? "The same on both: " : "They differ. Alike: ") + keys;
  }
  std::cout << (totals.flaws == 0 ? ".\n"
                                  : "; " + counted(totals.flaws, "problem") + " listed above.\n");
  return totals.flaws == 0 ? Exit::holds : Exit::failed;
}

}  // namespace joinery::cli
