#include "commands/call.hpp"
#include "commands/command.hpp"

#include "commands/numbers.hpp"
#include "commands/routing.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace joinery::commands {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), lower);
  return lowered;
}

std::string upper_case(std::string_view text) {
  std::string raised(text);
  for (char& c : raised) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return raised;
}

bool Call::is(std::size_t at, std::string_view keyword) const {
  return at < size() && std::ranges::equal(words[at], keyword, {}, lower);
}

std::int64_t Call::integer(std::size_t at, const char* otherwise) const {
  const std::optional<std::int64_t> value = to_integer(words[at]);
  if (!value) throw Error(otherwise);
  return *value;
}

std::size_t Call::at_least(std::int64_t least, std::size_t at, const char* otherwise) const {
  const std::int64_t value = integer(at, otherwise);
  require(value >= least, otherwise);
  return static_cast<std::size_t>(value);
}

std::int64_t Call::between(std::int64_t least, std::int64_t most, std::size_t at,
                           const char* otherwise) const {
  const std::int64_t value = integer(at, otherwise == nullptr ? kNotAnInteger : otherwise);
  if (value >= least && value <= most) return value;
  if (otherwise != nullptr) throw Error(otherwise);
  throw Error(fmt::format("ERR value is out of range, value must between {} and {}", least, most));
}

double Call::score(std::size_t at, const char* otherwise) const {
  const std::optional<double> value = to_score(words[at]);
  if (!value) throw Error(otherwise);
  return *value;
}

keyspace::Db Call::db(std::size_t at) const {
  const std::int64_t number = between(INT32_MIN, INT32_MAX, at);
  require(number >= 0 && number < keyspace::kClientDatabases, "ERR DB index is out of range");
  return static_cast<keyspace::Db>(number);
}

Key Call::key(std::size_t at) const {
  // Where options name a key, routing may have read them otherwise than the command does.
  if (at > 1 && (traits & kWrites) != 0 && !keyspace.routes().empty())
    require_local(*this, words[at]);
  Key found = keyspace.key(session.db, words[at]);
  if ((traits & (kReads | kWrites)) == kReads)
    keyspace.note_read(session.db, found, (traits & kPeeks) != kPeeks && session.counts_use);
  return found;
}

void Call::require_pairs(std::size_t from) const {
  if ((size() - from) % 2 != 0) throw wrong_arity(lower_case(words[0]));
}

Error wrong_subcommand_words(const Call& call) {
  return Error(
      fmt::format("ERR unknown subcommand or wrong number of arguments for '{}'. Try {} HELP.",
                  call[1], upper_case(call[0])));
}

WrongArity wrong_arity(std::string_view command) {
  return WrongArity(fmt::format("ERR wrong number of arguments for '{}' command", command));
}

}  // namespace joinery::commands
