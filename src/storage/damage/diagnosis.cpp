#include "storage/damage/diagnosis.hpp"

#include "storage/damage/manifest.hpp"
#include "storage/damage/mapped_file.hpp"
#include "storage/error.hpp"
#include "storage/store.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace joinery::storage {
namespace {

namespace fs = std::filesystem;

using Finding = std::optional<std::string>;

std::string finding(const fs::path& file, std::string_view what) {
  return fmt::format("store/{} {}", file.filename().string(), what);
}

std::string why_no_manifest(const fs::path& store) {
  if (!is_directory(store)) return "the folder store is missing";
  if (!exists(store / "CURRENT")) return "store/CURRENT is missing";
  for (const fs::directory_entry& file : fs::directory_iterator(store)) {
    if (file.path().filename().string().starts_with("MANIFEST-")) return "store/CURRENT is damaged";
  }
  const MappedFile current(store / "CURRENT");
  const std::string_view name = current.bytes().substr(0, current.bytes().find('\n'));
  return finding(name.starts_with("MANIFEST-") ? name.substr(0, 32) : "MANIFEST-*", "is missing");
}

Finding wrong_checksum_in(const fs::path& file, const LogFile& log) {
  if (!log.broken_at || log.is_only_cut) return std::nullopt;
  return finding(file, fmt::format("is damaged at byte {}", *log.broken_at));
}

Finding cut_in(const fs::path& file, const LogFile& log) {
  if (!log.is_only_cut) return std::nullopt;
  return finding(file, fmt::format("is cut short, or damaged, at byte {}", *log.broken_at));
}

std::optional<fs::path> table_named_in(const fs::path& store, const std::string& symptom) {
  // For a table that is missing, RocksDB goes on to try LevelDB's name, and reports that one.
  std::size_t end = symptom.rfind(".ldb");
  if (end == std::string::npos) end = symptom.rfind(".sst");
  if (end == std::string::npos || end == 0) return std::nullopt;
  const std::size_t start = symptom.find_last_not_of("0123456789", end - 1) + 1;
  if (start == end) return std::nullopt;
  return store / (symptom.substr(start, end - start) + ".sst");
}

bool is_whole_table(const fs::path& table) try {
  Store::verify_table(table, nullptr);
  return true;
} catch (const Corruption&) {
  return false;
}

// A crash too leaves files that are cut short, and tables that the manifest does not know. So
// whatever cannot be a crash's is looked for first.
std::string culprit(const fs::path& store, const std::string& symptom) {
  const std::optional<fs::path> manifest_path = current_manifest(store);
  if (!manifest_path) return why_no_manifest(store);
  const LogFile manifest(MappedFile(*manifest_path).bytes(), LogFile::Padding::none);
  if (const Finding found = wrong_checksum_in(*manifest_path, manifest)) return *found;

  const std::optional<fs::path> named = table_named_in(store, symptom);
  if (named && exists(*named)) return finding(*named, "is damaged");

  const std::uint64_t first_unknown = next_file_number(manifest);
  bool is_manifest_behind = first_unknown == 0;
  for (const fs::path& table : numbered_files(store, ".sst")) {
    if (number_of(table) >= first_unknown) {
      is_manifest_behind |= is_whole_table(table);
    } else if (!named && !is_whole_table(table)) {
      return finding(table, "is damaged");
    }
  }

  const std::vector<fs::path> logs = numbered_files(store, ".log");
  Finding cut = cut_in(*manifest_path, manifest);
  for (const fs::path& path : named ? std::vector<fs::path>() : logs) {
    const LogFile log(MappedFile(path).bytes(), LogFile::Padding::zeros);
    if (const Finding found = wrong_checksum_in(path, log)) return *found;
    if (!cut) cut = cut_in(path, log);
  }
  if (is_manifest_behind || symptom.find("Column family not found") != std::string::npos)
    return finding(*manifest_path, "is cut short");
  if (cut) return *cut;
  if (named) return finding(*named, "is missing");
  if (logs.empty()) return "store/*.log is missing";
  return finding(logs.back(), "is cut short, or another store/*.log is missing");
}

}  // namespace

std::string diagnose(const fs::path& store, const std::string& symptom) {
  std::string found = culprit(store, symptom);
  if (symptom.find(std::generic_category().message(ENOENT)) != std::string::npos) return found;
  std::string_view detail = std::string_view(symptom).substr(0, symptom.find('\n'));
  if (detail.starts_with("Corruption: ")) detail.remove_prefix(detail.find(' ') + 1);
  // RocksDB ends any fault that it meets while it opens its tables with the manifest's name.
  detail = detail.substr(0, detail.rfind(" in file " + (store / "MANIFEST").string()));
  return fmt::format("{} ({})", found, detail);
}

}  // namespace joinery::storage
