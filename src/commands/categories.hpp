#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace joinery::commands {

struct Command;

/// Redis's ACL categories, in its order.
enum class Category : std::uint8_t {
  keyspace,
  read,
  write,
  set,
  sortedset,
  list,
  hash,
  string,
  bitmap,
  hyperloglog,
  geo,
  stream,
  pubsub,
  admin,
  fast,
  slow,
  blocking,
  dangerous,
  connection,
  transaction,
  scripting,
};

inline constexpr auto kCategoryNames = std::to_array<std::string_view>(
    {"keyspace", "read",   "write",       "set",       "sortedset",  "list",        "hash",
     "string",   "bitmap", "hyperloglog", "geo",       "stream",     "pubsub",      "admin",
     "fast",     "slow",   "blocking",    "dangerous", "connection", "transaction", "scripting"});

/// By its name in any case.
std::optional<Category> category_named(std::string_view name);

/// The command's row in the table names one category at most. The others follow from its traits.
bool is_in_category(const Command& command, Category category);

}  // namespace joinery::commands
