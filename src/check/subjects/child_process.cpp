#include "check/subjects/child_process.hpp"

#include "check/deadline.hpp"
#include "check/interrupt.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace joinery::checker {
namespace {

constexpr std::size_t kKeptErrors = 2000;

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot open a pipe to the adapter");
    }
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }

  Descriptor reading;
  Descriptor writing;
};

Descriptor nonblocking(Descriptor end) {
  fcntl(end.number(), F_SETFL, O_NONBLOCK);
  return end;
}

// Starts `sh -c command` in the process group, or as the leader of a new one for 0. A stream of -1
// is closed.
pid_t spawn_shell(std::string command, pid_t group, std::array<int, 3> streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; const int stream : streams) {
    if (stream < 0) {
      posix_spawn_file_actions_addclose(&actions, target++);
    } else {
      posix_spawn_file_actions_adddup2(&actions, stream, target++);
    }
  }
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setsigdefault(&attributes, &restored);

  std::string name = "sh";
  std::string flag = "-c";
  const std::array<char*, 4> arguments{name.data(), flag.data(), command.data(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawn(&child, "/bin/sh", &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start /bin/sh");
  return child;
}

// Closes the descriptor at the end of its stream.
void read_available(Descriptor& from, std::string& into) {
  std::array<char, 1U << 16U> block;  // NOLINT(*-member-init): read fills what is used.
  const ssize_t size = read(from.number(), block.data(), block.size());
  if (size > 0) {
    into.append(block.data(), static_cast<std::size_t>(size));
  } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
    from = Descriptor();
  }
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

ChildProcess::ChildProcess(const std::string& command) {
  (void)std::signal(SIGPIPE, SIG_IGN);
  Pipe lifeline;
  Pipe input;
  Pipe output;
  Pipe errors;
  // The group's leader only waits for the lifeline to close, which even SIGKILL of this process
  // does.
  group_ = spawn_shell("read line; kill -KILL 0", 0, {lifeline.reading.number(), -1, -1});
  shell_ = spawn_shell(command, group_,
                       {input.reading.number(), output.writing.number(), errors.writing.number()});
  lifeline_ = std::move(lifeline.writing);
  stdin_ = nonblocking(std::move(input.writing));
  stdout_ = nonblocking(std::move(output.reading));
  stderr_ = nonblocking(std::move(errors.reading));
}

ChildProcess::~ChildProcess() {
  const bool ended = finish(std::chrono::milliseconds(200)).has_value();
  kill(-group_, SIGKILL);
  if (!ended) kill(shell_, SIGKILL);  // It may have left the group.
  while (!ended && waitpid(shell_, nullptr, 0) < 0 && errno == EINTR) {
  }
  while (waitpid(group_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void ChildProcess::write_line(std::string_view line) { unsent_.append(line).push_back('\n'); }

void ChildProcess::flush() {
  if (unsent_.empty()) return;
  const ssize_t size = write(stdin_.number(), unsent_.data(), unsent_.size());
  if (size >= 0) {
    unsent_.erase(0, static_cast<std::size_t>(size));
    sent_ += static_cast<std::size_t>(size);
  } else if (errno != EAGAIN && errno != EINTR) {
    unsent_.clear();  // It has stopped reading. Its output, or the lack of any, will say why.
  }
}

bool ChildProcess::has_read() const {
  int unread = 0;
  return ioctl(stdin_.number(), FIONREAD, &unread) != 0 || std::cmp_less(unread, sent_);
}

bool ChildProcess::has_line() {
  scanned_ = std::min(output_.find('\n', scanned_), output_.size());
  return scanned_ < output_.size();
}

ChildProcess::Status ChildProcess::wait_for_line(std::chrono::duration<double> timeout) {
  if (has_line()) return Status::line;
  scanned_ -= taken_;
  output_.erase(0, std::exchange(taken_, 0));
  for (const auto start = Clock::now();;) {
    exchange(std::chrono::milliseconds(20));
    if (has_line()) return Status::line;
    stop_if_interrupted();
    if (output_.size() > kMaxLine) return Status::line_too_long;
    if (stdout_.number() < 0) return Status::ended;
    if (Clock::now() - start > timeout) return Status::timed_out;
  }
}

std::string ChildProcess::take_line() {
  const bool is_whole = has_line();
  std::string line = output_.substr(taken_, scanned_ - taken_);
  taken_ = scanned_ += is_whole ? 1 : 0;
  return line;
}

std::optional<int> ChildProcess::finish(std::chrono::milliseconds patience) {
  unsent_.clear();
  stdin_ = Descriptor();
  for (const auto start = Clock::now(); !status_ && Clock::now() - start < patience;) {
    if (int status = 0; waitpid(shell_, &status, WNOHANG) == shell_) status_ = status;
    exchange(std::chrono::milliseconds(status_ ? 0 : 1));
    output_.resize(scanned_);
  }
  return status_;
}

void ChildProcess::exchange(std::chrono::milliseconds patience) {
  flush();
  std::array<pollfd, 3> watched{{
      {.fd = stdout_.number(), .events = POLLIN, .revents = 0},
      {.fd = stderr_.number(), .events = POLLIN, .revents = 0},
      {.fd = unsent_.empty() ? -1 : stdin_.number(), .events = POLLOUT, .revents = 0},
  }};
  poll(watched.data(), watched.size(), static_cast<int>(patience.count()));
  if (watched[0].revents != 0) read_available(stdout_, output_);
  if (watched[1].revents != 0) read_available(stderr_, errors_);
  if (errors_.size() > kKeptErrors) errors_.erase(0, errors_.size() - kKeptErrors);
}

}  // namespace joinery::checker
