#include "commands/categories.hpp"

#include "commands/table.hpp"

#include <algorithm>

namespace joinery::commands {

static_assert(kCategoryNames.size() == static_cast<std::size_t>(Category::scripting) + 1);

std::optional<Category> category_named(std::string_view name) {
  const auto* found = std::ranges::find(kCategoryNames, lower_case(name));
  if (found == kCategoryNames.end()) return std::nullopt;
  return static_cast<Category>(found - kCategoryNames.begin());
}

bool is_in_category(const Command& command, Category category) {
  if (only_has_subcommands(command)) return category == Category::slow;
  if (command.category == category) return true;
  switch (category) {
    case Category::read:
      return command.is_read_only() && !command.has(kEvaluates);
    case Category::write:
      return command.writes_keys();
    case Category::admin:
      return command.has(kAdmin);
    case Category::dangerous:
      return command.has(kDangerous);
    case Category::blocking:
      return command.has(kBlocks);
    case Category::pubsub:
      return command.has(kPubSub);
    case Category::list:
    case Category::set:
    case Category::sortedset:
      return command.has(kSorts);
    case Category::fast:
      return command.has(kFast);
    case Category::slow:
      return !command.has(kFast);
    default:
      return false;
  }
}

}  // namespace joinery::commands
