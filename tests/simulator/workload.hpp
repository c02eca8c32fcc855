#pragma once

#include "simulator/machine.hpp"
#include "simulator/model.hpp"

#include <fmt/core.h>

namespace joinery::simulator {

/// A property does not hold.
class Violation : public std::runtime_error {
 public:
  template <class... Values>
  explicit Violation(fmt::format_string<Values...> format, Values&&... values)
      : runtime_error(fmt::format(format, std::forward<Values>(values)...)) {}
};

/// The clients. They write to a few keys, and hold what the elements read to the model.
class Workload {
 public:
  explicit Workload(keyspace::Random& random) : random_(random) {}

  /// Makes one write, which the model follows, and says what it was.
  std::string write(Machine& machine);

  /// Makes one to a key that takes any type, and deadlines. Such keys only have to converge.
  std::string write_wildly(Machine& machine);

  /// Throws `Violation` unless it reads as the batches that it claims to hold say that it should.
  void check(Machine& machine);

  /// Call it after anything that may have made a machine begin a run.
  void note_run(Machine& machine);

  [[nodiscard]] const Model& model() const { return model_; }

 private:
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

  keyspace::Random& random_;
  Model model_;
};

}  // namespace joinery::simulator
