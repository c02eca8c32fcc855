#pragma once

#include <joinery/detail/generated.hpp>
#include <joinery/detail/nan.hpp>
#include <joinery/lww_register.hpp>

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace joinery {

/// A last-writer-wins register per key. Of concurrent puts and removes of one key, the one with the
/// larger stamp wins. Each removed key is kept for good, as a tombstone.
///
/// An update throws `std::invalid_argument` for a key that is NaN.
template <Ordered Key, std::copyable T>
class LwwMap {
 public:
  /// Null if the key has no value. Valid until that key changes.
  [[nodiscard]] const T* find(const Key& key) const {
    const auto found = registers_.find(key);
    if (found == registers_.end()) return nullptr;
    const std::optional<T>& value = found->second.value();
    return value ? &*value : nullptr;
  }

  [[nodiscard]] bool contains(const Key& key) const { return find(key) != nullptr; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// The keys that have a value, in order.
  [[nodiscard]] std::vector<Key> keys() const {
    std::vector<Key> keys;
    for (const auto& [key, entry] : registers_) {
      if (entry.value()) keys.push_back(key);
    }
    return keys;
  }

  /// Visits pairs of a key and its value, in order of key. The iterators stay valid, and each pair
  /// is valid until its key changes.
  [[nodiscard]] auto begin() const {
    using Entry = std::pair<const Key&, const T&>;
    return detail::Generated<Entry>(
        [next = registers_.begin(), end = registers_.end()]() mutable -> std::optional<Entry> {
          while (next != end) {
            const auto& [key, entry] = *next++;
            if (entry.value()) return Entry(key, *entry.value());
          }
          return std::nullopt;
        });
  }
  [[nodiscard]] auto end() const { return decltype(begin())(); }

  /// Returns the delta.
  LwwMap put(LamportClock& clock, const Key& key, T value) {
    return write(clock, key, [&](Register& entry) { entry.set(clock, std::move(value)); });
  }

  /// Returns the delta. It competes with concurrent puts even if the key has no value here.
  LwwMap remove(LamportClock& clock, const Key& key) {
    return write(clock, key, [&](Register& entry) { entry.clear(clock); });
  }

  bool merge(const LwwMap& other, LamportClock& clock) {
    bool changed = false;
    for (const auto& [key, entry] : other.registers_) changed |= merge_key(key, entry, clock);
    return changed;
  }

  /// As `merge`, and appends each key whose put or remove won to `changed`, in order.
  bool merge_and_report(const LwwMap& other, LamportClock& clock, std::vector<Key>& changed) {
    const std::size_t before = changed.size();
    for (const auto& [key, entry] : other.registers_) {
      if (merge_key(key, entry, clock)) changed.push_back(key);
    }
    return changed.size() > before;
  }

  friend bool operator==(const LwwMap& a, const LwwMap& b)
    requires std::equality_comparable<T>
  {
    return detail::same_entries(a.registers_, b.registers_);
  }

 private:
  friend detail::Format<LwwMap>;
  using Register = LwwRegister<T>;

  // Writes to a copy, so that a clock that overflows leaves no empty register behind.
  LwwMap write(LamportClock& clock, const Key& key, auto change) {
    detail::refuse_nan(key, "a key");
    const auto found = registers_.find(key);
    Register entry = found == registers_.end() ? Register() : found->second;
    change(entry);
    LwwMap delta;
    delta.merge_key(key, entry, clock);
    merge_key(key, entry, clock);
    return delta;
  }

  bool merge_key(const Key& key, const Register& theirs, LamportClock& clock) {
    Register& ours = registers_[key];
    if (ours.value()) --size_;
    const bool changed = ours.merge(theirs, clock);
    if (ours.value()) ++size_;
    return changed;
  }

  detail::KeyMap<Key, Register> registers_;
  std::size_t size_ = 0;  // The registers that hold a value.
};

}  // namespace joinery
