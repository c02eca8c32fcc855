#include "admin/import/follow/follow.hpp"

#include "admin/import/follow/follower.hpp"
#include "admin/import/source_checks.hpp"
#include "keyspace/digest.hpp"

#include <future>

namespace joinery::admin {
namespace {

constexpr std::chrono::milliseconds kRetryPause{250};

bool may_pass(const Refused& refusal) {
  constexpr auto kPassing =
      std::to_array<std::string_view>({"BUSY", "CLUSTERDOWN", "LOADING", "MASTERDOWN", "MISCONF",
                                       "NOMASTERLINK", "OOM", "TRYAGAIN"});
  return std::ranges::any_of(kPassing, [&](std::string_view code) {
    return refusal.code == code ||
           (refusal.code == "EXECABORT" &&
            std::string_view(refusal.what()).find(code) != std::string::npos);
  });
}

// A cluster's primary is known by its slots, so that a failover changes nothing.
std::string name_for(const FollowScope& scope) {
  std::string chosen = scope.slots ? scope.slots->to_string() : "";
  for (const std::string& pattern : scope.import.patterns)
    chosen += fmt::format(" {}:{}", pattern.size(), pattern);
  return fmt::format("{} {:016x}", scope.import.from.address.text(), keyspace::checksum(chosen));
}

// Asks one of the cluster's nodes, another each time, which of them has those slots now.
Target find_primary(const FollowScope& scope, std::deque<server::Address>& nodes) {
  Target node = scope.import.from;
  if (!scope.slots) return node;
  node.address = nodes.front();
  std::ranges::rotate(nodes, nodes.begin() + 1);
  RedisClient client(node);
  const SlotMap map(client, node.address.host);
  for (std::size_t at = 0; at < map.primaries().size(); ++at) {
    if (map.slots_of(at) != *scope.slots) continue;
    node.address = map.primaries()[at].address;
    return node;
  }
  if (map.unserved_slots() > 0) client.fail("some of its cluster's slots have no primary");
  throw std::invalid_argument("the source's slots have moved; follow it again, with --replace");
}

void keep_following(Follower::Job& job, std::deque<server::Address> nodes) {
  for (std::string last_cause; !job.has_another_failed; std::this_thread::sleep_for(kRetryPause)) {
    const bool is_last_try = *job.scope.import.is_told_to_stop;
    std::string cause;
    try {
      Follower(job, find_primary(job.scope, nodes)).run();
      return;
    } catch (const Refused& refusal) {
      if (!may_pass(refusal)) throw;
      cause = refusal.what();
    } catch (const std::runtime_error& failure) {
      cause = failure.what();
    }
    if (is_last_try) {
      job.reports.general_flaw("the target may lack the source's last writes: " + cause);
      return;
    }
    const bool had_begun = std::exchange(job.totals.stage, Import::Totals::Stage::connecting) !=
                           Import::Totals::Stage::connecting;
    if (std::exchange(last_cause, cause) != cause || had_begun)
      job.reports.warn(cause + "; trying again");
    job.reports.progress(job.number, job.totals);
  }
}

// What is learnt of the source at the start.
struct FollowPlan {
  explicit FollowPlan(const Import& import) {
    const Deployment source(import.from, Endpoint::Side::source);
    const Deployment target(import.to, Endpoint::Side::target);
    if (target.primaries().front()->fact("joinery_version").empty())
      throw std::invalid_argument("with --follow, the target has to be a Joinery");
    refuse_writing_to_source(source, target);
    if (source.unserved_slots() > 0)
      throw std::invalid_argument("some of the source's slots have no primary");
    warn_of_missing_commands(import, source, target);
    keys = source.keys();
    nodes.push_back(import.from.address);
    const std::optional<SlotMap>& map = source.slots();
    for (std::size_t at = 0; at < source.primaries().size(); ++at) {
      scopes.push_back({import, map ? std::optional(map->slots_of(at)) : std::nullopt});
      if (map) nodes.push_back(map->primaries()[at].address);
    }
  }

  std::vector<FollowScope> scopes;
  std::deque<server::Address> nodes;
  std::uint64_t keys = 0;
};

}  // namespace

Import::Totals follow(const Import& import) {
  const FollowPlan plan(import);
  FollowReports reports(import, plan.scopes.size(), plan.keys);
  std::atomic<bool> has_failed = false;
  std::vector<std::future<void>> followers;
  for (std::size_t at = 0; at < plan.scopes.size(); ++at) {
    followers.push_back(std::async(std::launch::async, [&, at] {
      Follower::Job job{at,
                        name_for(plan.scopes[at]),
                        plan.scopes[at],
                        reports,
                        has_failed,
                        {.stage = Import::Totals::Stage::connecting}};
      try {
        keep_following(job, plan.nodes);
      } catch (...) {
        has_failed = true;
        throw;
      }
    }));
  }
  for (std::future<void>& follower : followers) follower.get();
  return reports.sum();
}

}  // namespace joinery::admin
