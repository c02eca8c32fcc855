#include "check/message.hpp"
#include "cli/operations.hpp"
#include "report/text_table.hpp"

#include <fmt/core.h>

#include <iostream>

namespace joinery::cli {
namespace {

using Fields = std::map<std::string, std::string>;

// Lag under this is writes on their way.
constexpr double kUsualLag = 5;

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
  if (self["state"] == "joining") {
    return fmt::format(
        "{0} is waiting to join. It needs `CRDT.ADD {0}` on a member, a link, and every member "
        "running or retired.",
        name);
  }
  if (self["state"] == "loading") return name + " is loading a snapshot. Wait for it.";
  return std::nullopt;
}

std::optional<std::string> advice_on(Fields& peer, const std::string& self) {
  const std::string& name = peer["name"];
  if (peer["trouble"].find("stopped replicating") != std::string::npos) {
    return peer["trouble"] + ". Stop it, and run `joinery rejoin` on its folder.";
  }
  if (peer["trouble"].starts_with("no link to NATS"))
    return fmt::format("{} has {}. Start NATS, or mend the way to it.", self, peer["trouble"]);
  if (peer["link"] == "down") {
    return fmt::format(
        "{0} is not heard{1}{2}. Start it or mend the link; if it is gone for good, run "
        "`CRDT.RETIRE {0}`.",
        name, peer["trouble"].empty() ? "" : ": ", peer["trouble"]);
  }
  if (!peer["trouble"].empty())
    return fmt::format("{}: {}. Check both clocks.", name, peer["trouble"]);
  if (peer["snapshot"] == "1")
    return fmt::format("A snapshot is on its way between {} and {}. Wait for it.", self, name);
  if (peer["lag_batches"] != "0" && peer["paused"] == "1") {
    return fmt::format("Sending to {0} is paused. Run `CRDT.RESUME {0}` on {1}.", name, self);
  }
  if (peer["lag_batches"] != "0" && std::stod(peer["lag_seconds"]) > kUsualLag) {
    return fmt::format("{0} is behind. If that does not shrink, run `joinery status` on {0}.",
                       name);
  }
  if (peer["lag_batches"] != "0") return fmt::format("Writes are on their way to {}.", name);
  if (peer["ahead_batches"] != "0")
    return fmt::format(
        "{0} has writes that {1} lacks. If they do not come, see whether {0} is paused.", name,
        self);
  return std::nullopt;
}

}  // namespace

Exit show_status(const admin::Target& target) {
  admin::RedisClient node(target);
  Fields self = shown(node.member_info());
  std::vector<std::string> advice;
  if (const auto own = advice_on_self(self)) advice.push_back(*own);

  report::TextTable table(std::cout, "");
  table.add({"member", "link", "batches behind", "seconds behind", "batches ahead", "clock skew"});
  table.add({self["name"], "this one, " + self["state"]});
  for (const admin::Answer& answer : node.call({"CRDT.PEERS"}).elements) {
    Fields peer = shown(answer.fields());
    table.add({peer["name"], peer["link"] + (peer["paused"] == "1" ? ", paused" : ""),
               peer["lag_batches"], peer["lag_seconds"], peer["ahead_batches"],
               peer["silent_seconds"] == "-1" ? "?" : peer["clock_skew_seconds"] + " s"});
    if (self["state"] == "halted") continue;
    if (auto line = advice_on(peer, self["name"])) {
      if (peer["holds_up_forgetting"] == "1" && line->starts_with(peer["name"] + " is not heard"))
        *line += " It holds up " + self["tombstones"] + " tombstones.";
      if (advice.empty() || advice.back() != *line) advice.push_back(*line);
    }
  }
  table.flush();
  std::cout << (advice.empty() ? "\nConverged: every member holds the same writes.\n"
                               : "\nNot converged.\n");
  for (const std::string& line : advice) std::cout << "- " << line << '\n';
  return advice.empty() ? Exit::holds : Exit::failed;
}

}  // namespace joinery::cli
