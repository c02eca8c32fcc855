#include "check/message.hpp"
#include "cli/operations.hpp"
#include "report/text_table.hpp"

#include <fmt/core.h>

#include <iostream>

namespace joinery::cli {
namespace {

using Fields = std::map<std::string, std::string>;

// How long writes may be on their way in a cluster that has converged.
constexpr const char* kSettleMilliseconds = "3000";

Fields shown(Fields fields) {
  for (auto& field : fields) field.second = checker::printable(field.second, 600);
  return fields;
}

std::optional<std::string> advice_on_self(Fields& self) {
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
std::optional<std::string> advice_on_link(Fields& peer, Fields& own) {
  const std::string& name = peer["name"];
  const std::string& self = own["name"];
  const std::string held_up = peer["holds_up_forgetting"] == "1"
                                  ? " It holds up " + own["tombstones"] + " tombstones."
                                  : "";
  if (peer["trouble"].find("stopped replicating") != std::string::npos) {
    return peer["trouble"] + ". Stop it, and run `joinery rejoin` on its folder.";
  }
  if (peer["trouble"].starts_with("no link to NATS"))
    return fmt::format("{} has {}. Start NATS, or mend the way to it.", self, peer["trouble"]);
  if (peer["trouble"].find("program knows only level") != std::string::npos)
    return peer["trouble"] + ".";
  if (peer["never_heard"] == "1") {
    return fmt::format(
        "{0} has never been heard from{1}{2}. Start it or mend the link. If the name is a mistake, "
        "take it out of every site's --peer or --members, and run `CRDT.RETIRE {0}`.{3}",
        name, peer["trouble"].empty() ? "" : ": ", peer["trouble"], held_up);
  }
  if (peer["link"] == "down") {
    return fmt::format(
        "{0} is not heard{1}{2}. Start it or mend the link; if it is gone for good, run "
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

std::optional<std::string> advice_on_lag(Fields& peer, const std::string& self) {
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

std::optional<std::string> advice_on_home(Fields& home, const std::string& self) {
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

// Returns what needs attention. An older Joinery has no homes.
std::vector<std::string> show_homes(admin::RedisClient& node, Fields& self) {
  std::vector<std::string> advice;
  if (const std::string& files = self["homes_lost_backups"]; !files.empty() && files != "0") {
    advice.push_back(
        fmt::format("A forced take-over has lost writes of {}'s. They are in its data folder's "
                    "lost/; move those "
                    "files away once you have what you need.",
                    self["name"]));
  }
  const std::vector<admin::Answer> homes = node.attempt({"CRDT.HOME", "LIST"}).elements;
  if (homes.empty()) return advice;
  std::cout << '\n';
  report::TextTable table(std::cout, "");
  table.add({"db", "prefix", "home", "standby", "failover", "served"});
  for (const admin::Answer& answer : homes) {
    Fields home = shown(answer.fields());
    table.add({home["db"], '"' + home["prefix"] + '"', home["home"],
               home["standby"].empty() ? "none" : home["standby"], home["failover"],
               home["served"] == "1" ? "yes" : "no"});
    if (const auto line = advice_on_home(home, self["name"])) advice.push_back(*line);
  }
  table.flush();
  return advice;
}

// Returns whether they have converged.
bool show_convergence(admin::RedisClient& node, std::vector<std::string> advice,
                      const std::vector<std::string>& lags) {
  if (!lags.empty() && advice.empty() &&
      !node.attempt({"CRDT.SETTLE", kSettleMilliseconds}).error) {
    std::cout << "\nConverged: those batches have arrived, and any later are on their way.\n";
    return true;
  }
  advice.insert(advice.end(), lags.begin(), lags.end());
  std::cout << (advice.empty() ? "\nConverged: every member holds the same writes.\n"
                               : "\nNot converged.\n");
  for (const std::string& line : advice) std::cout << "- " << line << '\n';
  return advice.empty();
}

}  // namespace

Exit show_status(const admin::Target& target) {
  admin::RedisClient node(target);
  Fields self = shown(node.member_info());
  // Either cuts its links, which is then no fault of the others.
  const bool is_out = self["state"] == "halted" || self["aof_last_write_status"] != "ok";
  std::vector<std::string> advice;
  std::vector<std::string> lags;
  if (const auto own = advice_on_self(self)) advice.push_back(*own);

  report::TextTable table(std::cout, "");
  table.add({"member", "link", "batches behind", "seconds behind", "batches ahead", "clock skew"});
  table.add({self["name"], "this one, " + self["state"]});
  for (const admin::Answer& answer : node.call({"CRDT.PEERS"}).elements) {
    Fields peer = shown(answer.fields());
    table.add({peer["name"], peer["link"] + (peer["paused"] == "1" ? ", paused" : ""),
               peer["lag_batches"], peer["lag_seconds"], peer["ahead_batches"],
               peer["silent_seconds"] == "-1" ? "?" : peer["clock_skew_seconds"] + " s"});
    if (is_out) continue;
    if (const auto line = advice_on_link(peer, self)) {
      if (advice.empty() || advice.back() != *line) advice.push_back(*line);
    } else if (const auto lag = advice_on_lag(peer, self["name"])) {
      lags.push_back(*lag);
    }
  }
  table.flush();

  const std::vector<std::string> on_homes = show_homes(node, self);
  const bool has_converged = show_convergence(node, std::move(advice), lags);
  if (!on_homes.empty()) std::cout << "\nHomes need attention.\n";
  for (const std::string& line : on_homes) std::cout << "- " << line << '\n';
  return has_converged && on_homes.empty() ? Exit::holds : Exit::failed;
}

}  // namespace joinery::cli
