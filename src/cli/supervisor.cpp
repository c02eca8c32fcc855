#include "cli/supervisor.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <map>
#include <set>
#include <utility>

// jemalloc's, unless a sanitizer has taken its place.
extern "C" [[gnu::weak]] int mallctl(const char*, void*, std::size_t*, void*, std::size_t);

namespace joinery::cli {
namespace {

// jemalloc's thread, which gives freed memory back, does not survive a fork.
void restart_allocators_thread() {
  bool is_on = true;
  if (mallctl != nullptr) mallctl("background_thread", nullptr, nullptr, &is_on, sizeof(is_on));
}

class Supervisor {
 public:
  explicit Supervisor(std::uint64_t count) {
    for (std::uint64_t number = 1; number <= count; ++number) due_.insert(number);
    sigemptyset(&signals_);
    for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGCHLD, SIGALRM})
      sigaddset(&signals_, signal);
    sigprocmask(SIG_BLOCK, &signals_, nullptr);
  }

  std::variant<Exit, std::uint64_t> run() {
    for (int signal = SIGALRM;; sigwait(&signals_, &signal)) {
      if (signal == SIGALRM && !is_stopping_) {
        if (const std::uint64_t number = start_due(); number != 0) return number;
      }
      if (signal == SIGHUP) signal_all(SIGHUP);
      if (signal == SIGTERM || signal == SIGINT) stop();
      reap();
      if (is_stopping_ && running_.empty()) return status_;
    }
  }

 private:
  // Returns 0 in the first process.
  std::uint64_t start_due() {
    const pid_t parent = getpid();
    for (const std::uint64_t number : std::exchange(due_, {})) {
      const pid_t child = fork();
      if (child < 0)
        throw std::system_error(errno, std::generic_category(), "cannot start a shard");
      if (child > 0) {
        running_[child] = number;
        continue;
      }
      prctl(PR_SET_PDEATHSIG, SIGTERM);
      if (getppid() != parent) _exit(0);
      sigprocmask(SIG_UNBLOCK, &signals_, nullptr);
      restart_allocators_thread();
      return number;
    }
    return 0;
  }

  void signal_all(int signal) const {
    for (const auto& child : running_) kill(child.first, signal);
  }

  void stop() {
    if (!std::exchange(is_stopping_, true)) signal_all(SIGTERM);
  }

  void reap() {
    int ending = 0;
    for (pid_t child = 0; (child = waitpid(-1, &ending, WNOHANG)) > 0;) {
      const auto ended = running_.extract(child);
      if (!ended) continue;  // As process 1, it is given orphans too.
      const std::uint64_t number = ended.mapped();
      const bool is_first_end = have_ended_.insert(number).second;
      if (is_first_end && WIFEXITED(ending) &&
          WEXITSTATUS(ending) == static_cast<int>(Exit::bad_input)) {
        std::cerr << "joinery: shard s" << number << " cannot run, so all are stopped\n";
        status_ = Exit::bad_input;
        stop();
      } else if (!is_stopping_) {
        std::cerr << "joinery: shard s" << number << " has ended, and starts again in a second\n";
        due_.insert(number);
        alarm(1);
      }
    }
  }

  sigset_t signals_{};
  std::set<std::uint64_t> due_;
  std::set<std::uint64_t> have_ended_;
  std::map<pid_t, std::uint64_t> running_;
  bool is_stopping_ = false;
  Exit status_ = Exit::holds;
};

}  // namespace

std::variant<Exit, std::uint64_t> supervise(std::uint64_t count) { return Supervisor(count).run(); }

}  // namespace joinery::cli
