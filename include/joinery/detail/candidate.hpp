#pragma once

#include <joinery/check_options.hpp>

#include <nlohmann/json.hpp>

#include <any>
#include <memory>
#include <optional>
#include <string>
#include <typeinfo>
#include <utility>

namespace joinery {

using Json = nlohmann::json;
struct Verdict;

namespace detail {

/// A replica of a user's type, with the type erased.
class Candidate {
 public:
  virtual ~Candidate() = default;
  virtual std::any update(const Json& update) = 0;
  virtual void merge(const Candidate& other) = 0;
  virtual void deliver(const std::any& delta) = 0;
  virtual void restart() = 0;
  [[nodiscard]] virtual Json read() const = 0;
  [[nodiscard]] virtual std::optional<Json> state() const = 0;
};

struct CandidateKind {
  const char* mangled_name;
  std::unique_ptr<Candidate> (*make)(const std::string& name);
  bool delivers;
  bool restarts;
};

Verdict check(const CandidateKind& kind, const CheckOptions& options);

template <class T>
class CandidateOf final : public Candidate {
  using Delta = std::decay_t<decltype(std::declval<T&>().update(std::declval<const Json&>()))>;
  static constexpr bool kDelivers =
      requires(T& replica, const Delta& delta) { replica.deliver(delta); };
  static constexpr bool kRestarts = requires(T& replica) { replica.restart(); };

 public:
  static CandidateKind kind() {
    const auto make = [](const std::string& name) -> std::unique_ptr<Candidate> {
      return std::make_unique<CandidateOf>(name);
    };
    return {typeid(T).name(), make, kDelivers, kRestarts};
  }

  explicit CandidateOf(const std::string& name) : replica_(name) {}

  std::any update(const Json& update) override {
    if constexpr (kDelivers) {
      return std::make_any<Delta>(replica_.update(update));
    } else {
      (void)replica_.update(update);
      return {};
    }
  }

  void merge(const Candidate& other) override {
    if constexpr (std::copy_constructible<T>) {
      // A replica's own state would come back to it as a copy, never as the same object.
      if (&other == this) {
        (void)replica_.merge(T(replica_));
        return;
      }
    }
    (void)replica_.merge(static_cast<const CandidateOf&>(other).replica_);
  }

  void deliver([[maybe_unused]] const std::any& delta) override {
    if constexpr (kDelivers) (void)replica_.deliver(std::any_cast<const Delta&>(delta));
  }

  void restart() override {
    if constexpr (kRestarts) replica_.restart();
  }

  [[nodiscard]] Json read() const override { return replica_.read(); }

  [[nodiscard]] std::optional<Json> state() const override {
    if constexpr (requires { replica_.state(); }) {
      return std::make_optional<Json>(replica_.state());
    } else {
      return std::nullopt;
    }
  }

 private:
  T replica_;
};

}  // namespace detail
}  // namespace joinery
