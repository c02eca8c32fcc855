#pragma once

#include <stdexcept>

namespace joinery::commands {

/// Ends a command with an error reply, in place of all that it had replied. The text begins with
/// Redis's code, such as `ERR`. A command throws it before it writes, or not at all.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Redis words these two differently in a script.
class UnknownCommand : public Error {
 public:
  using Error::Error;
};
class WrongArity : public Error {
 public:
  using Error::Error;
};

inline constexpr const char* kSyntaxError = "ERR syntax error";
inline constexpr const char* kNotAnInteger = "ERR value is not an integer or out of range";
inline constexpr const char* kNotAFloat = "ERR value is not a valid float";
inline constexpr const char* kNotPositive = "ERR value is out of range, must be positive";

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw Error(otherwise);
}

}  // namespace joinery::commands
