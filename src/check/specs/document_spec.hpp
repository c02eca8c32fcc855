#pragma once

#include "check/specs/seen.hpp"
#include "check/trace.hpp"

#include <optional>
#include <string>
#include <vector>

namespace joinery::checker {

/// How a read breaks a spec.
struct Breach {
  std::string message;            ///< To follow "a reads [1, 2], but".
  std::optional<Value> expected;  ///< If only one value would do.
};

/// One replica's read, at the end of a trace whose earlier reads all held.
struct Reading {
  const Setting& setting;
  const Trace& trace;
  std::size_t replica;
  const Value& value;
  bool no_interleaving;
};

/// The spec of a list, a text or a tree. What `delete 0` deletes depends on how its replica had
/// ordered concurrent inserts, so these go by what the replicas have read, as well as by the
/// updates. Each function takes any value as a read, however malformed.
class DocumentSpec {
 public:
  virtual ~DocumentSpec() = default;

  /// What a "$any" may stand for at a replica that reads so.
  [[nodiscard]] virtual std::vector<Value> places(const Value& read) const = 0;

  /// Why a replica that reads so, and has seen these, cannot make the update. Empty if it can.
  [[nodiscard]] virtual std::string misfit(const Update& update, const Value& read,
                                           const Seen& seen) const = 0;

  /// Whether an update that fits would leave the read as it is.
  [[nodiscard]] virtual bool is_idle(const Update& update, const Value& read) const = 0;

  /// The update that does at the read `now` what this one did at the read `then`, as nearly as any.
  /// It may not fit. Nothing if what it was about has gone.
  [[nodiscard]] virtual std::optional<Update> refitted(Update update, const Value& then,
                                                       const Value& now) const = 0;

  [[nodiscard]] virtual std::optional<Breach> judge(const Reading& reading) const = 0;
};

}  // namespace joinery::checker
