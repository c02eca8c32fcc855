#pragma once

#include "commands/lua/api.hpp"
#include "commands/reply.hpp"

namespace joinery::commands::lua {

// Replies as Lua values, and the reverse, by Redis's rules.

/// Takes one of this server's own replies off the front, and pushes it.
void push_reply(lua_State* state, std::string_view& reply);

/// Pushes `{err = text}` or the like.
void push_tagged(lua_State* state, const char* tag, std::string_view text);

/// Replies with the value on top, and pops it. `protocol` is the one that the script has chosen.
/// Throws `Error` for one that is too large or too deep.
void reply_with_value(lua_State* state, Reply& reply, Protocol protocol);

}  // namespace joinery::commands::lua
