#pragma once

#include "simulator/expiry_audit.hpp"
#include "simulator/group_audit.hpp"
#include "simulator/typed_keys.hpp"
#include "simulator/violation.hpp"

namespace joinery::simulator {

/// The clients. They write to a few keys, and hold what the members read to the model. Like real
/// ones, they leave a key alone while it is held.
class Workload {
 public:
  explicit Workload(keyspace::Random& random);

  /// Whether it prefers the types of level 2, where it can.
  bool uses_typed_keys = false;

  /// Makes one write, which the model follows, and says what it was.
  std::string write(Machine& machine);

  /// Makes one to a key that takes any type, or flushes those keys. They only have to converge.
  std::string write_wildly(Machine& machine);

  /// Throws `Violation` unless it reads as the batches that it claims to hold say that it should.
  void check(Machine& machine);

  /// Call it after anything that may have made a machine begin a run, or write by itself. Returns
  /// how many writes of that kind there were.
  std::size_t observe(Machine& machine);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const ExpiryAudit& audit() const { return audit_; }

 private:
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
  Write random_write(Machine& machine, std::size_t number, const keyspace::Key& key,
                     keyspace::Kind kind);

  std::string write_typed(Machine& machine);
  void record(Machine& machine, Write write, std::uint64_t ticks_ago = 0);
  void check_key(Machine& machine, std::size_t number, const View& view);

  keyspace::Random& random_;
  Model model_;
  ExpiryAudit audit_;
  GroupAudit groups_{model_, random_};
};

}  // namespace joinery::simulator
