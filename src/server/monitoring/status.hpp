#pragma once

#include <map>
#include <string>
#include <vector>

namespace joinery::server {

/// A cluster as one member sees it, in the words of `INFO`, `CRDT.PEERS` and `CRDT.HOME LIST`. An
/// older Joinery has fewer fields, and one that is missing reads as empty.
struct Status {
  using Fields = std::map<std::string, std::string>;
  using Row = std::vector<std::string>;

  // The tables of `joinery status` and the status page. The first row has the headings.
  std::vector<Row> peer_rows();
  std::vector<Row> home_rows();

  Fields self;
  std::vector<Fields> peers;
  std::vector<Fields> homes;
};

}  // namespace joinery::server
