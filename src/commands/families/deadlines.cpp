#include "commands/deadline.hpp"
#include "commands/table.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

struct Conditions {
  explicit Conditions(const Call& call) {
    for (std::size_t at = 3; at < call.size(); ++at) {
      const auto taken = [&](std::string_view keyword, bool& option) {
        return call.is(at, keyword) && (option = true);
      };
      if (!taken("nx", if_none) && !taken("xx", if_any) && !taken("gt", if_later) &&
          !taken("lt", if_sooner)) {
        throw Error(fmt::format("ERR Unsupported option {}", call[at].substr(0, 128)));
      }
    }
    require(!if_none || (!if_any && !if_later && !if_sooner),
            "ERR NX and XX, GT or LT options at the same time are not compatible");
    require(!if_later || !if_sooner, "ERR GT and LT options at the same time are not compatible");
  }

  [[nodiscard]] bool allow(std::optional<Milliseconds> old, Milliseconds deadline) const {
    if (!old) return !if_any && !if_later;
    return !if_none && (!if_later || deadline > *old) && (!if_sooner || deadline < *old);
  }

  bool if_none = false;
  bool if_any = false;
  bool if_later = false;
  bool if_sooner = false;
};

template <TimeForm Form>
void expire(Call& call) {
  const Conditions conditions(call);
  const Milliseconds deadline = deadline_from(call, 2, Form);
  Key key = call.key(1);
  const bool applies = key.exists() && conditions.allow(key.deadline(), deadline);
  if (applies) expire_at(call, key, deadline);
  call.reply.integer(applies);
}

template <TimeForm Form>
void get_deadline(Call& call) {
  const Key key = call.key(1);
  if (const std::optional<Milliseconds> deadline = key.deadline()) {
    const auto time =
        static_cast<std::uint64_t>(*deadline - (Form.is_from_now ? call.keyspace.now() : 0));
    call.reply.integer((time + (Form.unit / 2)) / Form.unit);
  } else {
    call.reply.integer(key.exists() ? -1 : -2);
  }
}

void persist(Call& call) {
  Key key = call.key(1);
  call.reply.integer(clear_deadline(call, key));
}

}  // namespace

Family deadline_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"expire", -3, expire<kInSeconds>, kWrites | kFast, one_key(kRW | kUpdate)},
      {"expireat", -3, expire<kAtSecond>, kWrites | kFast, one_key(kRW | kUpdate)},
      {"expiretime", 2, get_deadline<kAtSecond>, kPeeks | kFast, one_key(kRO | kAccess)},
      {"persist", 2, persist, kWrites | kFast, one_key(kRW | kUpdate)},
      {"pexpire", -3, expire<kInMilliseconds>, kWrites | kFast, one_key(kRW | kUpdate)},
      {"pexpireat", -3, expire<kAtMillisecond>, kWrites | kFast, one_key(kRW | kUpdate)},
      {"pexpiretime", 2, get_deadline<kAtMillisecond>, kPeeks | kFast, one_key(kRO | kAccess)},
      {"pttl", 2, get_deadline<kInMilliseconds>, kPeeks | kFast, one_key(kRO | kAccess)},
      {"ttl", 2, get_deadline<kInSeconds>, kPeeks | kFast, one_key(kRO | kAccess)},
  });
  return {kCommands, Category::keyspace};
}

}  // namespace joinery::commands
