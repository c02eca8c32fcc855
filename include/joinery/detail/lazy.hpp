#pragma once

#include <atomic>
#include <memory>

namespace joinery::detail {

/// Owns something that is made at its first use, which may be by several readers at once.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete find(); }

  /// Null if it has not been made.
  [[nodiscard]] T* find() const { return made_.load(std::memory_order_acquire); }

  /// `make` returns a `unique_ptr`. If two threads both call it, one's result is kept.
  template <class Make>
  T& get(Make make) const {
    T* found = find();
    if (found != nullptr) return *found;
    std::unique_ptr<T> made = make();
    return made_.compare_exchange_strong(found, made.get()) ? *made.release() : *found;
  }

  /// Needs exclusive access to both.
  void swap(Lazy& other) noexcept {
    T* ours = find();
    made_.store(other.find(), std::memory_order_relaxed);
    other.made_.store(ours, std::memory_order_relaxed);
  }

 private:
  mutable std::atomic<T*> made_ = nullptr;
};

}  // namespace joinery::detail
