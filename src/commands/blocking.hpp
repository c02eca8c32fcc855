#pragma once

// What the commands that pop from one of several keys have in common, whether or not they block.

#include "commands/call.hpp"

namespace joinery::commands {

/// The keys to pop from, by their words.
struct Sources {
  Kind kind;
  std::size_t first = 1;
  std::size_t count = 1;
  std::optional<Milliseconds> patience = {};  ///< With none, it does not block. 0 is no limit.
};

/// Pops from a key that exists, and replies. The call may have no words.
using Take = std::function<void(Call&, Key&)>;

/// Takes from the first of them that exists. If none does it blocks, or else replies a null array.
void take_or_block(Call& call, const Sources& sources, Take take);

Milliseconds patience_in_seconds(const Call& call, std::size_t at);
Milliseconds patience_in_milliseconds(const Call& call, std::size_t at);

/// The words of `LMPOP`, `ZMPOP` and their blocking forms.
struct MultiPop {
  MultiPop(const Call& call, bool blocks, Kind kind, std::string_view first_end,
           std::string_view second_end);

  Sources sources;
  bool is_second_end = false;
  std::size_t count = 1;
};

}  // namespace joinery::commands
