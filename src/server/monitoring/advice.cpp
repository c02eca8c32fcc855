#include "server/monitoring/advice.hpp"

#include <fmt/core.h>

#include <optional>

namespace joinery::server {
namespace {

std::optional<std::string> advice_on_self(Status::Fields& self) {
  const std::string& name = self["name"];
  if (self["state"] == "halted") {
    return fmt::format(
        "{} has stopped replicating: {}. Stop it, and run `joinery rejoin` on its folder.", name,
        self["halted_by"]);
  }
  if (self["data_damaged"] == "1") {
    return name +
           " has found a damaged file in its data folder, so it takes no writes and does not "
           "replicate. Its log names the file. Run `joinery backup` before you stop it, since its "
           "memory is whole.";
  }
  if (self["aof_last_write_status"] != "ok") {
    return name +
           " cannot write to its disk, so it takes no writes and does not replicate. Its log has "
           "the cause.";
  }
  if (self["state"] == "joining") {
    return fmt::format(
        "{0} is waiting to join. It needs `CRDT.ADD {0}` on a member, a link, and every member "
        "running or retired. Its log has any refusal.",
        name);
  }
  if (self["state"] == "loading") return name + " is loading a snapshot. Wait for it.";
  return std::nullopt;
}

// On what waiting may not mend.
std::optional<std::string> advice_on_link(Status::Fields& peer, Status::Fields& own) {
  const std::string& name = peer["name"];
  const std::string& self = own["name"];
  const std::string held_up = peer["holds_up_forgetting"] == "1"
                                  ? " It holds up " + own["tombstones"] + " tombstones."
                                  : "";
  if (peer["trouble"].find("stopped replicating") != std::string::npos) {
    return peer["trouble"] + ". Stop it, and run `joinery rejoin` on its folder.";
  }
  if (peer["trouble"].starts_with("no link to NATS"))
    return fmt::format("{} has {}. Start NATS, or repair the route to it.", self, peer["trouble"]);
  if (peer["trouble"].find("program knows only level") != std::string::npos)
    return peer["trouble"] + ".";
  if (peer["never_heard"] == "1") {
    return fmt::format(
        "{0} has never been heard from{1}{2}. Start it or repair the link. If the name is a "
        "mistake, take it out of every site's --peer or --members, and run `CRDT.RETIRE {0}`.{3}",
        name, peer["trouble"].empty() ? "" : ": ", peer["trouble"], held_up);
  }
  if (peer["link"] == "down") {
    return fmt::format(
        "{0} is not heard{1}{2}. Start it or repair the link; if it is gone for good, run "
        "`CRDT.RETIRE {0}`.{3}",
        name, peer["trouble"].empty() ? "" : ": ", peer["trouble"], held_up);
  }
  if (!peer["trouble"].empty()) return fmt::format("{}: {}.", name, peer["trouble"]);
  if (peer["snapshot"] == "1")
    return fmt::format("A snapshot is on its way between {} and {}. Wait for it.", self, name);
  if (peer["lag_batches"] != "0" && peer["paused"] == "1") {
    return fmt::format("Sending to {0} is paused. Run `CRDT.RESUME {0}` on {1}.", name, self);
  }
  return std::nullopt;
}

std::optional<std::string> advice_on_lag(Status::Fields& peer, const std::string& self) {
  const std::string& name = peer["name"];
  if (peer["lag_batches"] != "0") {
    return fmt::format("{0} is behind. If that does not shrink, run `joinery status` on {0}.",
                       name);
  }
  if (peer["ahead_batches"] != "0")
    return fmt::format(
        "{0} has writes that {1} lacks. If they do not come, see whether {0} is paused.", name,
        self);
  return std::nullopt;
}

std::optional<std::string> advice_on_home(Status::Fields& home, const std::string& self) {
  if (home["served"] == "0" && home["home"] == self) return home["trouble"] + ".";
  if (home["served"] == "0") {
    return fmt::format(
        "{}. If it is gone for good, run `CRDT.HOME SET` with another member and FORCE.",
        home["trouble"]);
  }
  if (home["standby_in_step"] == "0")
    return fmt::format("{}, the standby for \"{}\", is out of step.", home["standby"],
                       home["prefix"]);
  if (home["whole_copy"] == "0")
    return fmt::format("{} is fetching the keys of \"{}\". Wait for it.", self, home["prefix"]);
  return std::nullopt;
}

}  // namespace

Advice::Advice(Status status) {
  Status::Fields& self = status.self;
  if (const auto own = advice_on_self(self)) on_members.push_back(*own);
  // Either cuts its links, which is then no fault of the others.
  if (self["state"] == "halted" || self["aof_last_write_status"] != "ok") status.peers.clear();
  for (Status::Fields& peer : status.peers) {
    if (const auto line = advice_on_link(peer, self)) {
      if (on_members.empty() || on_members.back() != *line) on_members.push_back(*line);
    } else if (const auto lag = advice_on_lag(peer, self["name"])) {
      on_lag.push_back(*lag);
    }
  }
  if (const std::string& files = self["homes_lost_backups"]; !files.empty() && files != "0") {
    on_homes.push_back(
        fmt::format("A forced take-over has lost writes of {}'s. They are in its data folder's "
                    "lost/; move those files away once you have what you need.",
                    self["name"]));
  }
  for (Status::Fields& home : status.homes) {
    if (const auto line = advice_on_home(home, self["name"])) on_homes.push_back(*line);
  }
}

}  // namespace joinery::server
