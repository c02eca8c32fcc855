#pragma once

#include "check/specs/seen.hpp"
#include "check/wall_clock.hpp"

#include <any>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace joinery::checker {

/// One replica of an implementation that runs in this process.
class Replica {
 public:
  virtual ~Replica() = default;

  /// Returns the delta.
  virtual std::any update(const Update& update) = 0;
  /// `other` is of the same class, and may be this replica.
  virtual void merge(const Replica& other) = 0;
  /// Returns a further delta, if it makes one.
  virtual std::any deliver(const std::any& delta) = 0;
  virtual void restart() = 0;
  /// Comes before each of its events and reads. Returns whether it has a wall clock to set.
  virtual bool set_clock(Milliseconds /*since_1970*/) { return false; }

  [[nodiscard]] virtual Value read() const = 0;
  /// What the type also reports, if anything.
  [[nodiscard]] virtual std::optional<Value> report() const { return std::nullopt; }
  /// Bytes that capture everything that the replica's future depends on, if it can give them.
  [[nodiscard]] virtual std::optional<std::string> state() const = 0;

  /// Whether the user's own rules for it go by what it has seen.
  [[nodiscard]] virtual bool has_own_spec() const { return false; }
  /// Which of those rules it breaks, or empty. `seen` is null without such a spec, or past a gap.
  [[nodiscard]] virtual std::string violation(const Seen* /*seen*/) const { return ""; }
};

using ReplicaFactory = std::function<std::unique_ptr<Replica>(const std::string& name)>;

template <class Implementation>
std::unique_ptr<Replica> make_replica(const std::string& name) {
  return std::make_unique<Implementation>(name);
}

}  // namespace joinery::checker
