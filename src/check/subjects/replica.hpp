#pragma once

#include "check/scenario.hpp"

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
  virtual void deliver(const std::any& delta) = 0;
  virtual void restart() = 0;

  [[nodiscard]] virtual Value read() const = 0;
  /// What the type also reports, if anything.
  [[nodiscard]] virtual std::optional<Value> report() const { return std::nullopt; }
  /// Bytes that capture everything that the replica's future depends on, if it can give them.
  [[nodiscard]] virtual std::optional<std::string> state() const = 0;
};

using ReplicaFactory = std::function<std::unique_ptr<Replica>(const std::string& name)>;

template <class Implementation>
std::unique_ptr<Replica> make_replica(const std::string& name) {
  return std::make_unique<Implementation>(name);
}

}  // namespace joinery::checker
