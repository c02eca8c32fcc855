#pragma once

#include "commands/command.hpp"

namespace joinery::commands {

/// Visits the keys that the words name, each with its database.
void for_each_named_key(const Command& command, Words words, keyspace::Db db,
                        absl::FunctionRef<void(keyspace::Db, std::string_view)> visit);

/// Visits a transaction's steps, each with the database that it will run in.
void for_each_step(const Transaction& transaction, keyspace::Db db,
                   absl::FunctionRef<void(const Command&, Words, keyspace::Db)> visit);

}  // namespace joinery::commands
