#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace joinery::checker {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// A command under `sh -c`, spoken to in lines. Nothing blocks on a full pipe. The command and its
/// own children end with this object, or with this process, however that ends.
class ChildProcess {
 public:
  static constexpr std::size_t kMaxLine = std::size_t{64} << 20U;

  enum class Status : std::uint8_t { line, ended, timed_out, line_too_long };

  explicit ChildProcess(const std::string& command);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Queues a line. It is sent by `flush`, or while waiting for output.
  void write_line(std::string_view line);
  void flush();
  /// Whether it has read any of what was sent.
  [[nodiscard]] bool has_read() const;

  [[nodiscard]] bool has_line();
  /// Throws `Interrupted` on Ctrl-C.
  Status wait_for_line(std::chrono::duration<double> timeout);
  /// The line that is waiting, or else whatever has come of it.
  std::string take_line();

  /// Closes its input, and gives it a moment to end. Returns its wait status if it did.
  std::optional<int> finish(std::chrono::milliseconds patience);

  /// The end of what it wrote to stderr.
  [[nodiscard]] const std::string& errors() const { return errors_; }

 private:
  void exchange(std::chrono::milliseconds patience);

  pid_t group_ = 0;
  pid_t shell_ = 0;
  std::optional<int> status_;
  Descriptor lifeline_;
  Descriptor stdin_;
  Descriptor stdout_;
  Descriptor stderr_;
  std::string unsent_;
  std::size_t sent_ = 0;
  std::string output_;
  std::size_t taken_ = 0;    // Output before this has been taken.
  std::size_t scanned_ = 0;  // From there to here, it has no line's end.
  std::string errors_;
};

}  // namespace joinery::checker
