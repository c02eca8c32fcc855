#pragma once

#include "keyspace/delta.hpp"

#include <map>
#include <memory>
#include <string>

namespace joinery::keyspace {

/// Counts the changes to the keys that somebody watches.
class Watches {
 public:
  /// The key is watched for as long as a copy of the result lives, which must be no longer than
  /// this object does.
  std::shared_ptr<const std::uint64_t> changes_to(Db db, std::string_view key) {
    const auto entry = counts_.try_emplace({db, std::string(key)}).first;
    if (auto shared = entry->second.handle.lock()) return shared;
    const std::shared_ptr<const std::uint64_t> made(&entry->second.changes,
                                                    [this, entry](auto*) { counts_.erase(entry); });
    entry->second.handle = made;
    return made;
  }

  void touch(Db db, std::string_view key) {
    if (counts_.empty()) return;
    const auto found = counts_.find({db, std::string(key)});
    if (found != counts_.end()) ++found->second.changes;
  }

  void touch_all() {
    for (auto& entry : counts_) ++entry.second.changes;
  }

 private:
  struct Count {
    std::uint64_t changes = 0;
    std::weak_ptr<const std::uint64_t> handle;
  };

  std::map<std::pair<Db, std::string>, Count> counts_;
};

}  // namespace joinery::keyspace
