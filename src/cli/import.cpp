#include "check/message.hpp"
#include "cli/operations.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <iostream>

namespace joinery::cli {
namespace {

using admin::Import;
using checker::counted;
using checker::printable;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kLongKey = 1000;
constexpr std::uint64_t kListedForEachFlaw = 10;

std::atomic<bool> is_import_told_to_stop = false;  // NOLINT(*-non-const-global-variables)

// A second signal ends the process, as a crash would.
void stop_at_first_signal() {
  struct sigaction action{};
  action.sa_handler = [](int) { is_import_told_to_stop = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

// Findings go to stdout, and progress and warnings to stderr.
class ImportOutput {
 public:
  explicit ImportOutput(Import::Mode mode) : mode_(mode) {}

  void progress(const Import::Totals& totals) {
    const Clock::time_point now = Clock::now();
    if (now < next_progress_ && totals.stage == shown_.stage) return;
    next_progress_ = now + std::chrono::milliseconds(is_terminal_ ? 200 : 5000);
    clear_progress();
    std::cerr << describe(totals, std::chrono::duration<double>(now - shown_at_).count())
              << (is_terminal_ ? "" : "\n");
    shown_ = totals;
    shown_at_ = now;
  }

  void warn(std::string_view warning) const {
    clear_progress();
    std::cerr << "warning: " << printable(warning, kLongKey) << '\n';
  }

  void print(std::string_view finding) const {
    clear_progress();
    std::cout << printable(finding, 2 * kLongKey) << '\n' << std::flush;
  }

  // A dry run shows them at its end, cause by cause.
  void flaw(int db, std::string_view key, std::string_view flaw) {
    std::string line =
        fmt::format("database {}, key \"{}\": {}", db, printable(key, kLongKey), flaw);
    if (mode_ != Import::Mode::dry_run) {
      print(line);
    } else if (Group& group = groups_[std::string(flaw)]; ++group.count <= kListedForEachFlaw) {
      group.lines.push_back(std::move(line));
    }
  }

  void finish(const Import::Totals& totals) const {
    if (totals.keys + totals.writes + totals.flaws == 0 && totals.passed_over > 0)
      warn("no key was chosen, of " + counted(totals.passed_over, "key"));
    for (const auto& [flaw, group] : groups_) {
      for (const std::string& line : group.lines) print(line);
      if (group.count > kListedForEachFlaw)
        print(fmt::format("and {}: {}", counted(group.count - kListedForEachFlaw, "more", "more"),
                          flaw));
    }
    clear_progress();
    std::cout << verdict(totals)
              << (totals.flaws == 0 ? ".\n"
                                    : "; " + counted(totals.flaws, "problem") + " listed above.\n");
  }

  void clear_progress() const { std::cerr << (is_terminal_ ? "\r\033[K" : ""); }

 private:
  struct Group {
    std::uint64_t count = 0;
    std::vector<std::string> lines;
  };

  [[nodiscard]] std::string describe(const Import::Totals& totals, double seconds) const {
    if (totals.stage == Import::Totals::Stage::connecting)
      return "connecting, or waiting for the source's dump";
    if (totals.stage == Import::Totals::Stage::copying) {
      return fmt::format("{} of {}", totals.keys + totals.passed_over + totals.flaws,
                         counted(totals.expected, "key"));
    }
    return fmt::format("following: {}, {:.0f} a second, {} behind", counted(totals.writes, "write"),
                       static_cast<double>(totals.writes - shown_.writes) / std::max(seconds, 0.2),
                       counted(totals.lag, "byte"));
  }

  [[nodiscard]] std::string verdict(const Import::Totals& totals) const {
    const std::string keys = counted(totals.keys, "key");
    switch (mode_) {
      case Import::Mode::copy:
        return fmt::format("Copied {} in {:.1f} s", keys,
                           std::chrono::duration<double>(Clock::now() - began_).count());
      case Import::Mode::dry_run:
        return fmt::format("Would copy {}, of about {:.1f} MiB", keys,
                           static_cast<double>(totals.bytes) / (1U << 20U));
      case Import::Mode::follow:
        return fmt::format(
            "Copied {} and {}{}", keys, counted(totals.writes, "write"),
            totals.flaws == 0 ? ", which is all that the source had when told to stop" : "");
      default:
        return (totals.flaws == 0 ? "The same on both: " : "They differ. Alike: ") + keys;
    }
  }

  Import::Mode mode_;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  Clock::time_point began_ = Clock::now();
  Clock::time_point next_progress_ = began_;
  Clock::time_point shown_at_ = began_;
  Import::Totals shown_;
  std::map<std::string, Group, std::less<>> groups_;
};

}  // namespace

Exit run_import(Import import) {
  ImportOutput output(import.mode);
  import.on_progress = std::bind_front(&ImportOutput::progress, &output);
  import.on_warning = std::bind_front(&ImportOutput::warn, &output);
  import.on_general_flaw = std::bind_front(&ImportOutput::print, &output);
  import.on_flaw = std::bind_front(&ImportOutput::flaw, &output);
  import.is_told_to_stop = &is_import_told_to_stop;
  if (import.mode == Import::Mode::follow) stop_at_first_signal();
  try {
    const Import::Totals totals = import.run();
    output.finish(totals);
    return totals.flaws == 0 ? Exit::holds : Exit::failed;
  } catch (...) {
    output.clear_progress();
    throw;
  }
}

}  // namespace joinery::cli
