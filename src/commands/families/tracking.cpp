#include "commands/tracking.hpp"

#include "commands/table.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

constexpr std::size_t kMaxPrefixes = 1000;
constexpr std::size_t kMaxPrefixBytes = 65'536;

const std::string* overlapping(const std::string& prefix, const auto& others) {
  const auto found = std::ranges::find_if(others, [&](const std::string& other) {
    return &other != &prefix && (other.starts_with(prefix) || prefix.starts_with(other));
  });
  return found == others.end() ? nullptr : &*found;
}

void require_apart(const std::vector<std::string>& prefixes,
                   const std::set<std::string>& existing) {
  require(prefixes.size() + existing.size() <= kMaxPrefixes,
          "ERR a client can track at most 1000 prefixes");
  for (const std::string& prefix : prefixes) {
    require(prefix.size() <= kMaxPrefixBytes, "ERR a prefix has at most 65536 bytes");
    const std::string* old = overlapping(prefix, existing);
    const std::string* other = old == nullptr ? overlapping(prefix, prefixes) : old;
    if (other == nullptr) continue;
    throw Error(
        fmt::format("ERR Prefix '{}' overlaps with {} prefix '{}'. Prefixes for a single client "
                    "must not overlap.",
                    prefix, old == nullptr ? "another provided" : "an existing", *other));
  }
}

struct TrackingOptions {
  explicit TrackingOptions(const Call& call) {
    for (std::size_t at = 3; at < call.size(); ++at) {
      if (call.is_option(at, "redirect")) {
        require(mode.redirect == 0, "ERR A client can only redirect to a single other client");
        mode.redirect = static_cast<std::uint64_t>(call.integer(++at));
        require(call.host.find_session(mode.redirect) != nullptr,
                "ERR The client ID you want redirect to does not exist");
      } else if (call.is_option(at, "prefix")) {
        prefixes.emplace_back(call[++at]);
      } else {
        take_flag(call, at);
      }
    }
  }

  void take_flag(const Call& call, std::size_t at) {
    require(call.is(at, "bcast") || call.is(at, "optin") || call.is(at, "optout") ||
                call.is(at, "noloop"),
            kSyntaxError);
    broadcasts |= call.is(at, "bcast");
    mode.is_opt_in |= call.is(at, "optin");
    mode.is_opt_out |= call.is(at, "optout");
    mode.hears_own_writes &= !call.is(at, "noloop");
  }

  void require_sense(const TrackingMode* before) const {
    require(broadcasts || prefixes.empty(), "ERR PREFIX option requires BCAST mode to be enabled");
    require(before == nullptr || before->prefixes.empty() != broadcasts,
            "ERR You can't switch BCAST mode on/off before disabling tracking for this client, and "
            "then re-enabling it with a different mode.");
    require(!broadcasts || (!mode.is_opt_in && !mode.is_opt_out),
            "ERR OPTIN and OPTOUT are not compatible with BCAST");
    require(!mode.is_opt_in || !mode.is_opt_out,
            "ERR You can't specify both OPTIN mode and OPTOUT mode");
    require(before == nullptr || ((!mode.is_opt_in || !before->is_opt_out) &&
                                  (!mode.is_opt_out || !before->is_opt_in)),
            "ERR You can't switch OPTIN/OPTOUT mode before disabling tracking for this client, and "
            "then re-enabling it with a different mode.");
    require_apart(prefixes, before == nullptr ? std::set<std::string>() : before->prefixes);
  }

  TrackingMode mode;
  std::vector<std::string> prefixes;
  bool broadcasts = false;
};

void set_tracking(Call& call) {
  TrackingOptions options(call);
  require(call.is(2, "on") || call.is(2, "off"), kSyntaxError);
  if (call.is(2, "off")) {
    call.host.tracking().stop(call.session);
  } else {
    options.require_sense(call.session.tracking.get());
    options.mode.prefixes.insert(options.prefixes.begin(), options.prefixes.end());
    if (options.broadcasts && options.prefixes.empty()) options.mode.prefixes.emplace();
    call.host.tracking().start(call.session, std::move(options.mode));
  }
  call.reply.ok();
}

void make_exception(Call& call) {
  TrackingMode* mode = call.session.tracking.get();
  if (mode == nullptr) {
    throw Error(
        "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or "
        "OPTOUT mode enabled");
  }
  require(call.is(2, "yes") || call.is(2, "no"), kSyntaxError);
  require(call.is(2, "no") || mode->is_opt_in,
          "ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.");
  require(call.is(2, "yes") || mode->is_opt_out,
          "ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.");
  mode->is_exception = true;
  call.reply.ok();
}

void get_redirect(Call& call) {
  const TrackingMode* mode = call.session.tracking.get();
  mode == nullptr ? call.reply.integer(-1) : call.reply.integer(mode->redirect);
}

void describe_tracking(Call& call) {
  const TrackingMode mode = call.session.tracking ? *call.session.tracking : TrackingMode();
  std::vector<std::string_view> flags{call.session.tracking ? "on" : "off"};
  for (const auto& [flag, applies] : {std::pair("bcast", !mode.prefixes.empty()),
                                      {"optin", mode.is_opt_in},
                                      {"caching-yes", mode.is_opt_in && mode.is_exception},
                                      {"optout", mode.is_opt_out},
                                      {"caching-no", mode.is_opt_out && mode.is_exception},
                                      {"noloop", !mode.hears_own_writes},
                                      {"broken_redirect", mode.is_redirect_broken}}) {
    if (applies) flags.emplace_back(flag);
  }
  call.reply.map(3);
  call.reply.bulk("flags");
  call.reply.set(flags.size());
  for (const std::string_view flag : flags) call.reply.bulk(flag);
  call.reply.bulk("redirect");
  get_redirect(call);
  call.reply.bulk("prefixes");
  call.reply.list(mode.prefixes);
}

}  // namespace

Family tracking_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"client|caching", 3, make_exception, kNoScript},
      {"client|getredir", 2, get_redirect, kNoScript},
      {"client|tracking", -3, set_tracking, kNoScript},
      {"client|trackinginfo", 2, describe_tracking, kNoScript},
  });
  return {kCommands, Category::connection};
}

}  // namespace joinery::commands
