#pragma once

#include <joinery/check_options.hpp>
#include <joinery/detail/candidate.hpp>

#include <concepts>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

namespace joinery {

/// One replica of a type that `check` can try.
///
///     explicit T(const std::string& name);
///     void update(const Json& update);  // Such as ["inc", 2].
///     void merge(const T& other);
///     Json read() const;
///
/// These are optional:
///
///     Json state() const;           // All of the state. Lets the search go much deeper.
///     Delta update(const Json&);    // With `deliver`, for the other delivery modes.
///     void deliver(const Delta&);   // Or returns std::optional<Delta>: a further delta.
///     void restart();               // Saves the replica to bytes, and loads it again.
///     void set_clock(std::chrono::system_clock::time_point now);  // Before events and reads.
///
/// So are rules of your own, which may be static. Each must hold of every value that is read:
///
///     bool invariant(const Json& value) const;
///     bool allows(const std::vector<SeenUpdate>& seen, const Json& value) const;
///
/// An exception is reported as a failure. A crash or a hang takes the process with it.
template <class T>
concept Checkable = std::constructible_from<T, const std::string&> &&
                    requires(T& replica, const T& other, const Json& update) {
                      replica.update(update);
                      replica.merge(other);
                      { other.read() } -> std::convertible_to<Json>;
                    };

/// What `check` found. The first members are those of `joinery check --json`.
struct Verdict {
  bool ok = true;        ///< Nothing that was tried failed.
  std::string property;  ///< "convergence", "spec", "invariant" or "error"; empty if `ok`.
  std::string message;
  std::string scenario;  ///< The counterexample as JSON; empty if `ok`.
  unsigned depth = 0;    ///< Every history of up to this many events held.
  std::uint64_t states = 0;
  bool exhaustive = false;  ///< No limit cut the search short.

  bool passed = false;  ///< `ok`, and not stopped before it had tried enough.
  std::string report;   ///< For a person: the history and a regression test, or what was covered.
  std::vector<std::string>
      diagnosis;  ///< Each law that probing showed to be broken, with its events.

  explicit operator bool() const { return passed; }

  /// Lets GoogleTest's `EXPECT_TRUE` print the report.
  template <class AssertionResult>
    requires requires(AssertionResult result) { result.failure_message(); }
  operator AssertionResult() const {  // NOLINT(*-explicit-*)
    return AssertionResult(passed) << "\n" << report;
  }

  friend std::ostream& operator<<(std::ostream& out, const Verdict& verdict) {
    return out << verdict.report;
  }
};

/// Searches for the shortest history that breaks `T`:
///
///     EXPECT_TRUE(joinery::check<MySet>({.like = "or-set", .depth = 6, .runs = 1000}));
///
/// Throws `std::invalid_argument` for options that make no sense, for a `T` whose failures do not
/// repeat, and for one that converges only because no update changes what it reads.
template <Checkable T>
[[nodiscard]] Verdict check(const CheckOptions& options) {
  return detail::check(detail::CandidateOf<T>::kind(), options);
}

}  // namespace joinery
