#include "admin/salvage.hpp"

#include "check/message.hpp"
#include "cli/operations.hpp"

#include <fmt/core.h>

#include <array>
#include <ctime>
#include <iostream>

namespace joinery::cli {
namespace {

constexpr std::size_t kMaxGapsShown = 20;

std::string date_of(std::uint64_t stamp_time) {
  const auto seconds = static_cast<std::time_t>(stamp_time / 1'000'000'000);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%F %T UTC", gmtime_r(&seconds, &parts))};
}

std::string loss_text(const admin::LostEntries& lost, bool has_dates) {
  std::string text =
      fmt::format("{} from position {}",
                  checker::counted(lost.count, "journal entry", "journal entries"), lost.first);
  if (lost.first == 0) text += ", or the checkpoint that replaced them";
  if (has_dates && lost.time_before != 0) text += ", after " + date_of(lost.time_before);
  if (has_dates && lost.time_after != 0) text += ", before " + date_of(lost.time_after);
  return text;
}

void print_losses(const admin::Salvaged& result) {
  std::cout << "\nNot saved:\n";
  if (!result.lost_chunks) {
    std::cout << "- the end of the checkpoint, and so the count of its chunks\n";
  } else if (*result.lost_chunks > 0) {
    std::cout << fmt::format("- {} of the checkpoint's {}\n", *result.lost_chunks,
                             checker::counted(*result.lost_chunks + result.whole_chunks, "chunk"));
  }
  const std::size_t shown = std::min(result.lost_entries.size(), kMaxGapsShown);
  for (std::size_t at = 0; at < shown; ++at)
    std::cout << "- " << loss_text(result.lost_entries[at], result.clock_mode == "hybrid") << '\n';
  if (const std::size_t more = result.lost_entries.size() - shown; more > 0)
    std::cout << "- " << checker::counted(more, "more gap") << " in the journal\n";
  if (!result.is_end_known)
    std::cout
        << "- perhaps the journal's last entries: store/durable, which counts them, is lost\n";
  std::cout << "So a key may be missing, lack elements, have an older value, or be back after a "
               "deletion.\n";
}

}  // namespace

Exit salvage(const std::string& folder, const std::string& file) {
  const admin::Salvaged result = admin::salvage(folder, file);
  if (!result.damage.empty()) std::cout << checker::printable(result.damage, 100'000) << "\n\n";
  std::cout << fmt::format(
      "Saved {} in {}, from {} and {}.\n", checker::counted(result.keys, "key"),
      checker::printable(file), checker::counted(result.whole_chunks, "checkpoint chunk"),
      checker::counted(result.whole_entries, "journal entry", "journal entries"));
  if (result.is_complete()) {
    std::cout << "Nothing is lost.\n";
  } else {
    print_losses(result);
  }
  std::cout << fmt::format("\nTo use it: joinery restore {} --name NAME --dir NEW_FOLDER\n",
                           checker::printable(file));
  return result.is_complete() ? Exit::holds : Exit::failed;
}

}  // namespace joinery::cli
