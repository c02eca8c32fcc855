#pragma once

// Each command's arguments, and the function that carries it out. Bad input is an `InputError`.

#include "check/subjects/adapter.hpp"

#include <joinery/check_options.hpp>

#include <optional>
#include <string>
#include <vector>

namespace joinery::cli {

enum class Exit : std::uint8_t { holds = 0, failed = 1, bad_input = 2, unfinished = 3 };

/// How programs are run as subjects.
struct AdapterArguments {
  std::string exec;
  double timeout = checker::kDefaultTimeoutSeconds;
  bool allow_exec = false;
};

struct RunArguments {
  std::string file;
  bool trace = false;
  std::string html;
  AdapterArguments adapter;
};

struct VerifyArguments {
  std::vector<std::string> cases;
  std::string stage;
  std::optional<std::uint64_t> variant;
  bool json = false;
  std::string html;
  std::string bundle;
  AdapterArguments adapter;
};

struct CheckArguments {
  std::string type_or_case;
  std::string stage;
  CheckOptions options;
  std::string save;
  std::string html;
  std::string test;
  bool json = false;
  AdapterArguments adapter;
};

Exit run(const RunArguments& arguments);
Exit verify(const VerifyArguments& arguments);
Exit check(const CheckArguments& arguments);

/// Reads the command line, and carries it out.
Exit dispatch(int argc, const char* const* argv);

}  // namespace joinery::cli
