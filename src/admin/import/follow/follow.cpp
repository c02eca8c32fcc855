#include "admin/import/follow/follow.hpp"

#include "admin/import/follow/follower.hpp"
#include "admin/import/follow/source_slots.hpp"
#include "admin/import/source_checks.hpp"
#include "keyspace/digest.hpp"

#include <absl/cleanup/cleanup.h>

#include <future>

namespace joinery::admin {
namespace {

constexpr std::chrono::milliseconds kRetryPause{250};
constexpr std::chrono::seconds kWatchInterval{2};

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
std::string name_for(const FollowJob& job) {
  std::string chosen = job.source_slots ? job.source_slots->to_string() : "";
  if (job.target_slots) chosen += ' ' + job.target_slots->to_string();
  for (const std::string& pattern : job.import.patterns)
    chosen += fmt::format(" {}:{}", pattern.size(), pattern);
  return fmt::format("{} {:016x}", job.import.from.address.text(), keyspace::checksum(chosen));
}

// Finds the primary that a job's slots have now.
Target find_primary(const FollowJob& job, SourceSlots& slots) {
  Target primary = job.import.from;
  if (job.source_slots) primary.address = slots.owner_of(*job.source_slots);
  return primary;
}

void give_up(FollowJob& job, std::string_view cause) {
  job.reports.general_flaw(fmt::format("the target may lack the source's last writes: {}", cause));
  try {
    Follower::disown_keys(job, name_for(job));
  } catch (const std::runtime_error&) {
    job.reports.warn("the target could not be told of the stop, so a rerun may delete its keys");
  }
}

void keep_following(FollowJob& job, SourceSlots slots) {
  for (std::string last_cause; !job.reports.has_failed; std::this_thread::sleep_for(kRetryPause)) {
    // NOLINTNEXTLINE(*.DeadStores): it is read after an exception
    const bool is_last_try = *job.import.is_told_to_stop;
    std::string cause;
    try {
      Follower(job, name_for(job), find_primary(job, slots)).run();
      return;
    } catch (const Refused& refusal) {
      if (!may_pass(refusal)) throw;
      cause = refusal.what();
    } catch (const std::runtime_error& failure) {
      cause = failure.what();
    }
    if (is_last_try) {
      give_up(job, cause);
      return;
    }
    const bool had_begun = std::exchange(job.totals.stage, Import::Totals::Stage::connecting) !=
                           Import::Totals::Stage::connecting;
    if (std::exchange(last_cause, cause) != cause || had_begun)
      job.reports.warn(cause + "; trying again");
    job.reports.progress(job.number, job.totals);
  }
}

std::optional<keyspace::HashSlots> slots_of(const Deployment& deployment, std::size_t primary) {
  const std::optional<SlotMap>& map = deployment.slots();
  return map ? std::optional(map->slots_of(primary)) : std::nullopt;
}

// It stays on the first thread, and looks for what no follower would notice.
class Following {
 public:
  Following(const Import& import, const Deployment& source, const Deployment& target)
      : reports_(import, source.primaries().size() * target.primaries().size(), source.keys()),
        slots_(import.from, source.slots()) {
    for (std::size_t to = 0; to < target.primaries().size(); ++to) {
      Target shard = import.to;
      if (const auto& map = target.slots()) shard.address = map->primaries()[to].address;
      losses_.emplace_back(shard, keys_lost_by(shard));
      for (std::size_t from = 0; from < source.primaries().size(); ++from)
        jobs_.push_back(
            {import, reports_, jobs_.size(), slots_of(source, from), slots_of(target, to), shard});
    }
  }

  Import::Totals run() {
    std::vector<std::future<void>> followers;
    const absl::Cleanup end_all = [&] { reports_.has_failed = true; };
    for (FollowJob& job : jobs_) {
      followers.push_back(std::async(std::launch::async, [&job, slots = slots_] {
        absl::Cleanup end_others = [&] { job.reports.has_failed = true; };
        keep_following(job, slots);
        std::move(end_others).Cancel();
      }));
    }
    for (std::future<void>& follower : followers) {
      while (follower.wait_for(kWatchInterval) != std::future_status::ready) watch();
      follower.get();
    }
    if (const auto failure = watch(); failure && !reports_.has_flaws())
      reports_.general_flaw("the last check could not be made: " + *failure);
    return reports_.sum();
  }

 private:
  static std::uint64_t keys_lost_by(const Target& target) {
    auto fields = RedisClient(target).info();
    return std::stoull('0' + fields["evicted_keys"]) +
           std::stoull('0' + fields["expired_keys_dropped"]);
  }

  std::optional<std::string> watch() try {
    slots_.check_unmoved();
    for (auto& [target, before] : losses_) {
      const std::uint64_t now = keys_lost_by(target);
      if (now > std::exchange(before, now) && !std::exchange(has_lost_keys_, true)) {
        reports_.general_flaw(
            "the target has evicted keys, or filled --max-dormant, so a later write may find its "
            "key missing; give it more room, and run this with --replace");
      }
    }
    return std::nullopt;
  } catch (const std::runtime_error& failure) {
    return failure.what();
  }

  FollowReports reports_;
  SourceSlots slots_;
  std::deque<FollowJob> jobs_;
  std::vector<std::pair<Target, std::uint64_t>> losses_;
  bool has_lost_keys_ = false;
};

std::unique_ptr<Following> planned(const Import& import) {
  const Deployment source(import.from, Endpoint::Side::source);
  const Deployment target(import.to, Endpoint::Side::target);
  if (target.primaries().front()->fact("joinery_version").empty())
    throw std::invalid_argument("with --follow, the target has to be a Joinery");
  refuse_writing_to_source(source, target);
  if (source.unserved_slots() > 0)
    throw std::invalid_argument("some of the source's slots have no primary");
  warn_of_missing_commands(import, source, target);
  return std::make_unique<Following>(import, source, target);
}

}  // namespace

Import::Totals follow(const Import& import) { return planned(import)->run(); }

}  // namespace joinery::admin
