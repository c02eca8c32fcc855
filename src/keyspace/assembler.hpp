#pragma once

#include <joinery/epoch.hpp>
#include <joinery/lww_register.hpp>

namespace joinery::detail {

/// Puts states together from their parts, for the server, which keeps them packed in its own way.
struct Assembler {
  template <class T>
  static LwwRegister<T> lww(Stamp stamp, std::optional<T> value) {
    LwwRegister<T> made;
    made.stamp_ = std::move(stamp);
    made.value_ = std::move(value);
    return made;
  }

  template <class T>
  static Stamp& stamp(LwwRegister<T>& written) {
    return written.stamp_;
  }

  template <class T>
  static std::optional<T>& value(LwwRegister<T>& written) {
    return written.value_;
  }

  template <class State>
  static void renumber(Epoch<State>& epoch, std::uint64_t number) {
    epoch.number_ = number;
  }

  template <class State>
  static State& inside(Epoch<State>& epoch) {
    return epoch.state_;
  }
};

}  // namespace joinery::detail
