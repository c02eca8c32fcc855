#include "cli/progress_line.hpp"

#include "check/interrupt.hpp"
#include "check/message.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <iostream>

namespace joinery::cli {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

void paint(const std::stop_token& stop, const checker::Progress& progress) {
  const auto start = checker::Clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  while (!alarm.wait_for(lock, stop, std::chrono::milliseconds(200),
                         [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> elapsed = checker::Clock::now() - start;
    std::cerr << fmt::format("{}{:.0f} s: depth {} holds, {}, {}", kClearLine, elapsed.count(),
                             progress.depth.load(), checker::counted(progress.states, "state"),
                             checker::counted(progress.runs, "random history", "random histories"));
  }
  std::cerr << kClearLine;
}

}  // namespace

ProgressLine::ProgressLine(const checker::Progress& progress) {
  (void)std::signal(SIGINT, [](int) {
    checker::interrupt_requested = true;
    (void)std::signal(SIGINT, SIG_DFL);  // A second one does not wait.
  });
  if (isatty(STDERR_FILENO) != 0) painter_ = std::jthread(paint, std::cref(progress));
}

ProgressLine::~ProgressLine() { (void)std::signal(SIGINT, SIG_DFL); }

}  // namespace joinery::cli
