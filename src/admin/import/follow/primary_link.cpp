#include "admin/import/follow/primary_link.hpp"

namespace joinery::admin {
namespace {

using LinkClock = std::chrono::steady_clock;

// A primary that has nothing to send pings every ten seconds.
constexpr std::chrono::seconds kLongestSilence{60};

}  // namespace

PrimaryLink::PrimaryLink(const Target& primary, const FollowPosition& from) : client_(primary) {
  client_.explain("NOPERM", "to be followed, the source's user needs +psync +replconf");
  client_.explain("ERR",
                  "the source does not allow replicas, as on many hosted services; stop its "
                  "writes, and import without --follow, or from a dump");
  client_.call({"REPLCONF", "capa", "eof", "capa", "psync2"});
  // Valkey sends a replica only what that one's version could read.
  client_.attempt({"REPLCONF", "version", "9.1.0"});
  client_.tell({"PSYNC", from.history, from.has_copy() ? std::to_string(from.offset + 1) : "-1"});
  receiver_ = std::jthread([this](const std::stop_token& stop) { receive(stop); });
}

PrimaryLink::~PrimaryLink() {
  receiver_.request_stop();
  client_.wake();
}

void PrimaryLink::acknowledge(std::uint64_t offset) {
  if (applied_.exchange(offset) != offset) client_.wake();
}

void PrimaryLink::refuse(std::string_view line) const {
  if (line.starts_with('-')) client_.checked({.error = std::string(line.substr(1))});
  client_.fail("it does not answer as a primary does");
}

void PrimaryLink::receive(const std::stop_token& stop) try {
  LinkClock::time_point heard_at = LinkClock::now();
  LinkClock::time_point told_at = heard_at;
  bool has_answer = false;
  for (std::uint64_t told = 0; !stop.stop_requested();) {
    const std::string bytes = client_.take_bytes();
    const LinkClock::time_point now = LinkClock::now();
    if (!bytes.empty()) {
      spool_.write(bytes);
      heard_at = now;
    }
    if (now - heard_at > kLongestSilence) client_.fail("it has sent nothing for 60 seconds");
    // A primary begins its dump only once the replica has been silent for some seconds.
    has_answer |= bytes.find_first_not_of('\n') != std::string::npos;
    if (!has_answer) continue;
    if (told == applied_ && now - told_at < std::chrono::milliseconds(500)) continue;
    told = applied_;
    told_at = now;
    client_.tell({"REPLCONF", "ACK", std::to_string(told)});
  }
} catch (const std::runtime_error&) {
  spool_.fail(std::current_exception());
}

}  // namespace joinery::admin
