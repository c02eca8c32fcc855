#include "admin/shards/shard_clients.hpp"
#include "check/message.hpp"
#include "cli/operations.hpp"
#include "cli/shard_map_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <random>

namespace joinery::cli {
namespace {

using checker::counted;
using sharding::Resharding;

// Returns how many slots move.
std::size_t show_plan(const Resharding& resharding) {
  std::size_t total = 0;
  for (const sharding::Move& move : resharding.plan()) {
    std::cout << fmt::format("{} from {} to {}: {}\n", counted(move.slots.count(), "slot"),
                             move.from, move.to,
                             checker::printable(sharding::slots_text(move.slots)));
    total += move.slots.count();
  }
  if (total == 0) std::cout << "No slot has to move. Only members and addresses may change.\n";
  std::cout.flush();
  return total;
}

Exit carry_out(Resharding& resharding, sharding::ShardControl& control, std::size_t total) {
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  const double began = control.seconds();
  double next_line = began;
  const auto show = [&](const Resharding::Progress& done) {
    if (control.seconds() < next_line) return;
    next_line = control.seconds() + (is_terminal ? 0.2 : 5);
    std::cerr << fmt::format("{}{} of {}, with {}{}", is_terminal ? "\r\033[K" : "",
                             fmt::group_digits(done.slots), counted(total, "slot"),
                             counted(done.keys, "key"), is_terminal ? "" : "\n");
  };
  try {
    const Resharding::Progress done = resharding.run(show);
    std::cerr << (is_terminal ? "\r\033[K" : "");
    std::cout << fmt::format(
        "The shards match the map, which is now version {}. Moved {} in {:.1f} s; the longest that "
        "any took no writes was {:.2f} s.\n",
        resharding.map().version, counted(done.keys, "key"), control.seconds() - began,
        done.longest_pause);
    return Exit::holds;
  } catch (const std::runtime_error& failure) {
    std::cout << fmt::format(
        "{}Stopped: {}\nNothing is lost. Run this again once that is fixed; until then, {}.\n",
        is_terminal ? "\n" : "", checker::printable(failure.what(), 600),
        resharding.map().move ? "the slots that were moving may take no writes"
                              : "every slot is served");
    return Exit::failed;
  }
}

}  // namespace

Exit reshard(const admin::Target& access, const std::string& file, bool is_dry_run) {
  admin::ShardClients control(access);
  std::optional<Resharding> resharding;
  try {
    std::random_device random;
    resharding.emplace(control, read_shard_map(file),
                       std::uniform_int_distribution<std::uint64_t>()(random));
  } catch (const sharding::ShardError& obstacles) {
    std::cout << "Nothing was changed. Every member of every shard has to be ready, and as the map "
                 "says, but:\n"
              << checker::printable_lines(obstacles.what()) << '\n';
    return Exit::failed;
  }
  const std::size_t total = show_plan(*resharding);
  return is_dry_run ? Exit::holds : carry_out(*resharding, control, total);
}

}  // namespace joinery::cli
