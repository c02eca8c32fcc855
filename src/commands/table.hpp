#pragma once

#include "commands/command.hpp"

#include <vector>

namespace joinery::commands {

// Each is in its own file in `families`.
Family acl_commands();
Family bitfield_commands();
Family bitmap_commands();
Family client_commands();
Family cluster_commands();
Family connection_commands();
Family crdt_commands();
Family deadline_commands();
Family dump_commands();
Family flush_commands();
Family function_commands();
Family geo_commands();
Family geo_search_commands();
Family hash_commands();
Family home_commands();
Family hyperloglog_commands();
Family import_commands();
Family introspection_commands();
Family key_commands();
Family latency_commands();
Family lcs_commands();
Family list_commands();
Family list_pop_commands();
Family memory_commands();
Family pubsub_commands();
Family scripting_commands();
Family server_commands();
Family set_commands();
Family shard_commands();
Family slot_commands();
Family sort_commands();
Family sorted_set_algebra_commands();
Family sorted_set_commands();
Family sorted_set_range_commands();
Family stream_commands();
Family stream_claim_commands();
Family stream_group_commands();
Family stream_info_commands();
Family stream_read_commands();
Family string_commands();
Family tracking_commands();
Family transaction_commands();

/// With the subcommands, in order of name.
const std::vector<const Command*>& all_commands();

/// By its name in any case; null if there is none.
const Command* command_named(std::string_view name);

/// The command or subcommand that these words call; null if there is none.
const Command* find_command(Words words);

/// The same. Throws `Error` if there is none, or if it takes another number of words.
const Command& command_for(Words words);

/// What `HELP` runs. It also stands in the row of a command that only has subcommands.
void list_subcommands(Call& call);
bool has_subcommands(const Command& command);
bool only_has_subcommands(const Command& command);

}  // namespace joinery::commands
