#include "server/monitoring/status.hpp"

namespace joinery::server {

std::vector<Status::Row> Status::peer_rows() {
  std::vector<Row> rows{
      {"member", "link", "batches behind", "seconds behind", "batches ahead", "clock skew"}};
  for (Fields& peer : peers) {
    rows.push_back({peer["name"], peer["link"] + (peer["paused"] == "1" ? ", paused" : ""),
                    peer["lag_batches"], peer["lag_seconds"], peer["ahead_batches"],
                    peer["silent_seconds"] == "-1" ? "?" : peer["clock_skew_seconds"] + " s"});
  }
  return rows;
}

std::vector<Status::Row> Status::home_rows() {
  std::vector<Row> rows{{"db", "prefix", "home", "standby", "failover", "served"}};
  for (Fields& home : homes) {
    rows.push_back({home["db"], '"' + home["prefix"] + '"', home["home"],
                    home["standby"].empty() ? "none" : home["standby"], home["failover"],
                    home["served"] == "1" ? "yes" : "no"});
  }
  return rows;
}

}  // namespace joinery::server
