#pragma once

// What is wrong with a cluster and what to do, for `joinery status` and the status page.

#include <map>
#include <string>
#include <vector>

namespace joinery::server {

/// As one member sees it, in the words of `INFO`, `CRDT.PEERS` and `CRDT.HOME LIST`. An older
/// Joinery has fewer fields, and one that is missing reads as empty.
struct Status {
  using Fields = std::map<std::string, std::string>;

  Fields self;
  std::vector<Fields> peers;
  std::vector<Fields> homes;
};

struct Advice {
  explicit Advice(Status status);

  std::vector<std::string> on_members;
  std::vector<std::string> on_lag;  ///< Which waiting may mend.
  std::vector<std::string> on_homes;
};

}  // namespace joinery::server
