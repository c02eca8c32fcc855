#pragma once

// The handles of the registers, counters, flags and sets that lie in a document. Each has the reads
// and updates of its type, over writes that are in force until a later one retires them.

#include <joinery/detail/document_base.hpp>
#include <joinery/detail/generated.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace joinery::detail {

/// The values in force, in order of dot: all of them, or one writer's.
std::vector<std::string_view> written_values(View value, const ReplicaId* writer = nullptr);
std::size_t element_count(View set);
std::vector<std::string_view> element_names(View set);

enum class Retire : std::uint8_t { all, own };

void write_value(const LocalUpdate& update, const ReplicaId& self, std::string_view value,
                 Retire retire);

/// Retires the value's writes, and those of its elements.
void clear_value(const LocalUpdate& update);

template <class T>
std::vector<T> from_each(const std::vector<std::string_view>& encodings) {
  std::vector<T> values;
  values.reserve(encodings.size());
  for (const std::string_view bytes : encodings) values.push_back(from_bytes<T>(bytes));
  return values;
}

/// A counter or a last-writer-wins register is written as states of its own type, and reads as
/// their merge.
template <class State>
State merge_of(const std::vector<std::string_view>& messages) {
  State state;
  for (const std::string_view message : messages)
    merge_unclocked(state, read_message<State>(message));
  return state;
}

template <class State>
void check_message(std::string_view message) {
  (void)read_message<State>(message);
}

template <class Counter, class Root>
struct CounterHandle : DocumentPart<Root> {
  [[nodiscard]] auto value() const { return read().value(); }

  auto increment(const ReplicaId& self, Amount amount) {
    return count(self, read().increment(self, amount));
  }
  auto decrement(const ReplicaId& self, Amount amount)
    requires std::same_as<Counter, PnCounter>
  {
    return count(self, read().decrement(self, amount));
  }

 private:
  [[nodiscard]] Counter read(const ReplicaId* writer = nullptr) const {
    return merge_of<Counter>(written_values(this->view(), writer));
  }
  auto count(const ReplicaId& self, Counter own) {
    own.merge(read(&self));
    return this->update(write_value, self, Format<Counter>::write(own), Retire::own);
  }
};

template <class T, class Root>
struct LwwRegisterHandle : DocumentPart<Root> {
  [[nodiscard]] std::optional<T> value() const { return read().value(); }
  [[nodiscard]] Stamp stamp() const { return read().stamp(); }

  auto set(LamportClock& clock, T value) { return write(read().set(clock, std::move(value))); }
  auto clear(LamportClock& clock) { return write(read().clear(clock)); }

  /// A clock is needed only for its time source.
  auto set(const ReplicaId& self, T value) {
    LamportClock clock(self);
    return set(clock, std::move(value));
  }
  auto clear(const ReplicaId& self) {
    LamportClock clock(self);
    return clear(clock);
  }

 private:
  [[nodiscard]] auto read() const { return merge_of<LwwRegister<T>>(written_values(this->view())); }
  auto write(const LwwRegister<T>& written) {
    return this->update(write_value, written.stamp().writer, Format<LwwRegister<T>>::write(written),
                        Retire::all);
  }
};

template <class T, class Root>
struct MvRegisterHandle : DocumentPart<Root> {
  [[nodiscard]] std::vector<T> values() const {
    std::vector<std::string_view> distinct;
    for (const std::string_view value : written_values(this->view())) {
      if (std::ranges::find(distinct, value) == distinct.end()) distinct.push_back(value);
    }
    return from_each<T>(distinct);
  }

  auto set(const ReplicaId& self, const T& value) {
    refuse_nan(value, "a value");
    return this->update(write_value, self, to_bytes(value), Retire::all);
  }
  auto clear() { return this->update(clear_value); }
};

template <class Root>
struct EnableWinsHandle : DocumentPart<Root> {
  [[nodiscard]] bool value() const { return !written_values(this->view()).empty(); }

  auto enable(const ReplicaId& self) {
    return this->update(write_value, self, to_bytes(true), Retire::all);
  }
  auto disable() { return this->update(clear_value); }
};

template <class Root>
struct DisableWinsHandle : DocumentPart<Root> {
  [[nodiscard]] bool value() const {
    const std::vector<std::string_view> values = written_values(this->view());
    return !values.empty() && std::ranges::all_of(values, from_bytes<bool>);
  }

  auto enable(const ReplicaId& self) {
    return this->update(write_value, self, to_bytes(true), Retire::all);
  }
  auto disable(const ReplicaId& self) {
    return this->update(write_value, self, to_bytes(false), Retire::all);
  }
};

template <class T, class Root>
struct OrSetHandle : DocumentPart<Root> {
  [[nodiscard]] bool contains(const T& element) const {
    return !written_values(at(element).view()).empty();
  }
  [[nodiscard]] std::size_t size() const { return element_count(this->view()); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  [[nodiscard]] Generated<const T> begin() const {
    return generate_from<const T>(from_each<T>(element_names(this->view())),
                                  [](const T& element) { return std::optional(element); });
  }
  [[nodiscard]] Generated<const T> end() const { return {}; }

  auto add(const ReplicaId& self, const T& element) {
    refuse_nan(element, "an element");
    return at(element).update(write_value, self, std::string_view(), Retire::all);
  }
  auto remove(const T& element) { return at(element).update(clear_value); }
  auto clear() { return this->update(clear_value); }

 private:
  [[nodiscard]] DocumentPart<Root> at(const T& element) const {
    return this->under({Step::Kind::element, to_bytes(element)});
  }
};

template <Schema::Check kCheck>
struct WritesNesting {
  static const Schema& schema() {
    static constexpr Schema kSchema{.kind = Schema::Kind::writes, .check_value = kCheck};
    return kSchema;
  }
};

template <class Counter>
  requires std::same_as<Counter, GCounter> || std::same_as<Counter, PnCounter>
struct Nesting<Counter> : WritesNesting<check_message<Counter>> {
  template <class Root>
  using Handle = CounterHandle<Counter, Root>;
};

template <class T>
struct Nesting<LwwRegister<T>> : WritesNesting<check_message<LwwRegister<T>>> {
  template <class Root>
  using Handle = LwwRegisterHandle<T, Root>;
};

template <class T>
struct Nesting<MvRegister<T>> : WritesNesting<check_bytes<T>> {
  template <class Root>
  using Handle = MvRegisterHandle<T, Root>;
};

template <>
struct Nesting<joinery::EnableWinsFlag> : WritesNesting<check_bytes<bool>> {
  template <class Root>
  using Handle = EnableWinsHandle<Root>;
};

template <>
struct Nesting<joinery::DisableWinsFlag> : WritesNesting<check_bytes<bool>> {
  template <class Root>
  using Handle = DisableWinsHandle<Root>;
};

template <class T>
struct Nesting<OrSet<T>> {
  template <class Root>
  using Handle = OrSetHandle<T, Root>;
  static const Schema& schema() {
    static constexpr Schema kSchema{.kind = Schema::Kind::set, .check_name = check_bytes<T>};
    return kSchema;
  }
};

}  // namespace joinery::detail
