#pragma once

#include "commands/library.hpp"

#include <chrono>

namespace joinery::commands {

inline constexpr const char* kNoSuchScript = "NOSCRIPT No matching script. Please use EVAL.";
inline constexpr const char* kNoSuchFunction = "ERR Function not found";

/// A node's Lua scripts and functions. One runs at a time, and its writes go into the open batch
/// like any others.
///
/// After half its time, the host is asked to answer its other clients meanwhile. At the end of that
/// time it is stopped, and as after any error, what it has written stays.
class Scripts {
 public:
  struct Request {
    bool is_read_only;
    Words keys;
    Words arguments;

    /// Of a call whose third word counts its keys. Throws `Error`.
    static Request of(const Call& call, bool is_read_only, const char* bad_count = kNotAnInteger);
  };

  /// A function that is running.
  struct Running {
    Words words;
    std::chrono::milliseconds time;
  };

  Scripts();
  ~Scripts();

  void set_max_time(std::chrono::milliseconds time) { max_time_ = time; }

  /// Runs the script that the call's second word gives, and replies.
  void run(const Call& call, const Request& request, bool is_by_sha);

  /// The scripts that run during this have one limit on time, and one end.
  void run_together(absl::FunctionRef<void()> steps);

  /// Returns its SHA-1. One that is not `lasting` is kept as `EVAL` would keep it.
  std::string load(Host& host, std::string_view source, bool is_lasting = true);
  bool has(std::string_view sha) { return source_of(sha) != nullptr; }
  const std::string* source_of(std::string_view sha);
  void flush();
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t bytes() const;

  // Libraries are stored in the keyspace, and so replicate. Each member compiles them when it first
  // needs them. All that this returns is valid until the next call.

  /// The same as `run`, for a function that `has_function` has just found.
  void call_function(const Call& call, const Request& request);
  [[nodiscard]] bool has_function(const Call& call, std::string_view name);

  /// Those that are stored. While a script is busy, those that were when it began.
  const Libraries& libraries(const Call& call);

  /// Compiles them, and throws `Error` unless all would go together with the stored ones that
  /// `stay`.
  void check_libraries(const Call& call, Words codes,
                       absl::FunctionRef<bool(const std::string& name)> stays);

  [[nodiscard]] std::optional<Running> running_function() const;

  /// Stops the one that is running, unless it has written.
  void kill();

 private:
  struct Lua;
  class Run;

  void compile_stored_libraries(const Call& call);

  struct Allowance {
    std::chrono::steady_clock::time_point began;
    std::optional<std::string> ended_by;
  };

  std::chrono::milliseconds max_time_{};
  std::unique_ptr<Lua> lua_;
  Run* running_ = nullptr;
  std::optional<Allowance> shared_;
};

}  // namespace joinery::commands
