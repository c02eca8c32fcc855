#include "keyspace/invariant.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <tuple>

namespace joinery {
namespace {

void print(std::string_view description) {
  std::ignore = std::fprintf(stderr, "joinery: %.*s\n", static_cast<int>(description.size()),
                             description.data());
}

InvariantHandler invariant_handler = print;

}  // namespace

void on_broken_invariant(InvariantHandler handler) { invariant_handler = handler; }

void report_broken_invariant(const char* rule, std::source_location place) {
  const std::string_view path = place.file_name();
  invariant_handler("an invariant is broken, which is a fault in Joinery: " + std::string(rule) +
                    " (" + std::string(path.substr(path.rfind('/') + 1)) + ':' +
                    std::to_string(place.line()) + ')');
  std::abort();
}

}  // namespace joinery
