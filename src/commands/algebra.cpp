#include "commands/algebra.hpp"

#include <algorithm>
#include <unordered_set>

namespace joinery::commands {
namespace {

using Names = std::vector<std::string_view>;

Names union_of(const std::vector<Operand>& operands) {
  Names names;
  std::unordered_set<std::string_view> seen;
  for (const Operand& operand : operands) {
    operand.elements().for_each([&](Element element) {
      if (seen.insert(element.name()).second) names.push_back(element.name());
    });
  }
  return names;
}

// Those elements of one operand that are in all the others, or in none.
Names filtered(const Operand& source, const std::vector<Operand>& operands, bool are_in,
               std::size_t limit) {
  Names names;
  keyspace::Cursor cursor = 0;
  do {
    cursor = source.elements().scan(cursor, limit, [&](Element element) {
      const auto admits = [&](const Operand& other) {
        return &other == &source || other.elements().find(element.name()).has_value() == are_in;
      };
      if (names.size() < limit && std::ranges::all_of(operands, admits))
        names.push_back(element.name());
    });
  } while (cursor != 0 && names.size() < limit);
  return names;
}

}  // namespace

std::vector<Operand> operands(const Call& call, std::size_t first, std::size_t count, Kind other) {
  std::vector<Operand> found;
  for (std::size_t at = first; at < first + count; ++at) {
    const Key& key = found.emplace_back(call.key(at)).key;
    if (key.kind() != other) Call::require_kind(key, Kind::set);
  }
  return found;
}

Names combine(Operation operation, const std::vector<Operand>& operands, std::size_t limit) {
  if (operation == Operation::unite) return union_of(operands);
  if (operation == Operation::subtract) return filtered(operands[0], operands, false, limit);
  const auto size_of = [](const Operand& operand) { return operand.elements().size(); };
  return filtered(*std::ranges::min_element(operands, {}, size_of), operands, true, limit);
}

std::size_t cardinality_limit(const Call& call, std::size_t from) {
  std::size_t limit = 0;
  for (std::size_t at = from; at < call.size(); at += 2) {
    require(call.is_option(at, "limit"), kSyntaxError);
    limit = call.at_least(0, at + 1, "ERR LIMIT can't be negative");
  }
  return limit == 0 ? SIZE_MAX : limit;
}

}  // namespace joinery::commands
