#pragma once

#include <joinery/check_options.hpp>

#include <nlohmann/json.hpp>

#include <any>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

namespace joinery {

using Json = nlohmann::json;
struct Verdict;

/// An update that a replica has seen.
struct SeenUpdate {
  /// Whether this update's replica had seen the other when it made this one.
  [[nodiscard]] bool saw(const SeenUpdate& other) const { return (past & other.id) != 0; }

  Json update;  ///< As `update` got it, such as `["inc", 2]`.
  std::string replica;
  std::uint64_t id = 0;    ///< One bit.
  std::uint64_t past = 0;  ///< The ids of those that it saw.
};

namespace detail {

/// A replica of a user's type, with the type erased.
class Candidate {
 public:
  virtual ~Candidate() = default;
  virtual std::any update(const Json& update) = 0;
  virtual void merge(const Candidate& other) = 0;
  virtual std::any deliver(const std::any& delta) = 0;
  virtual void restart() = 0;
  virtual void set_clock(std::chrono::system_clock::time_point now) = 0;
  [[nodiscard]] virtual Json read() const = 0;
  [[nodiscard]] virtual std::optional<Json> state() const = 0;
  [[nodiscard]] virtual bool keeps_invariant() = 0;
  [[nodiscard]] virtual bool is_allowed(const std::vector<SeenUpdate>& seen) = 0;
};

struct CandidateKind {
  const char* mangled_name;
  std::unique_ptr<Candidate> (*make)(const std::string& name);
  bool delivers;
  bool restarts;
  bool has_clock;
  bool has_own_spec;
};

/// Fits a parameter of type `Json`, and not one such as `int`, to which a `Json` would convert.
struct OnlyJson {
  operator const Json&() const;  // NOLINT(*-explicit-*)
};

Verdict check(const CandidateKind& kind, const CheckOptions& options);

template <class T>
class CandidateOf final : public Candidate {
  using Delta = std::decay_t<decltype(std::declval<T&>().update(std::declval<const Json&>()))>;
  static constexpr bool kDelivers =
      requires(T& replica, const Delta& delta) { replica.deliver(delta); };
  static constexpr bool kRestarts = requires(T& replica) { replica.restart(); };
  static constexpr bool kHasClock =
      requires(T& replica, std::chrono::system_clock::time_point now) { replica.set_clock(now); };
  static constexpr bool kHasInvariant = requires(T& replica, OnlyJson value) {
    { replica.invariant(value) } -> std::convertible_to<bool>;
  };
  static constexpr bool kHasOwnSpec =
      requires(T& replica, const std::vector<SeenUpdate>& seen, const Json& value) {
        { replica.allows(seen, value) } -> std::convertible_to<bool>;
      };

 public:
  static CandidateKind kind() {
    const auto make = [](const std::string& name) -> std::unique_ptr<Candidate> {
      return std::make_unique<CandidateOf>(name);
    };
    return {typeid(T).name(), make, kDelivers, kRestarts, kHasClock, kHasOwnSpec};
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

  std::any deliver([[maybe_unused]] const std::any& delta) override {
    if constexpr (kDelivers) {
      const auto& sent = std::any_cast<const Delta&>(delta);
      if constexpr (std::same_as<decltype(replica_.deliver(sent)), std::optional<Delta>>) {
        if (auto further = replica_.deliver(sent)) return std::make_any<Delta>(std::move(*further));
      } else {
        (void)replica_.deliver(sent);
      }
    }
    return {};
  }

  void set_clock([[maybe_unused]] std::chrono::system_clock::time_point now) override {
    if constexpr (kHasClock) replica_.set_clock(now);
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

  [[nodiscard]] bool keeps_invariant() override {
    if constexpr (kHasInvariant) return replica_.invariant(read());
    return true;
  }

  [[nodiscard]] bool is_allowed([[maybe_unused]] const std::vector<SeenUpdate>& seen) override {
    if constexpr (kHasOwnSpec) return replica_.allows(seen, read());
    return true;
  }

 private:
  T replica_;
};

}  // namespace detail
}  // namespace joinery
