#include "admin/import/endpoint.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace joinery::admin {
namespace {

// From a line such as "keys=2,expires=0". Empty if it has no such part.
std::string part_of(const std::string& line, const std::string& name) {
  const std::size_t at = (',' + line).find(',' + name + '=');
  if (at == std::string::npos) return "";
  const std::size_t begin = at + name.size() + 1;
  return line.substr(begin, line.find(',', begin) - begin);
}

std::uint64_t count_in(const std::string& line, const std::string& name) {
  return std::stoull('0' + part_of(line, name));
}

std::string permissions_for(Endpoint::Side side) {
  const bool is_source = side == Endpoint::Side::source;
  return fmt::format(
      "the {}'s user needs ~* +@read{} +info +select, and in a Redis Cluster also +cluster|slots "
      "+cluster|nodes",
      is_source ? "source" : "target", is_source ? "" : " +@write +@transaction");
}

}  // namespace

Endpoint::Endpoint(const Target& target, Side side) : client_(target) {
  client_.explain("NOPERM", permissions_for(side));
  facts_ = client_.info();
  refuse_sentinel();
  if (fact("loading") == "1") client_.fail("it is still loading its data");
  // A node of a cluster that knows the command may still send the key elsewhere.
  const std::string code = client_.attempt({"PEXPIRETIME", ""}).error_code();
  has_exact_deadlines_ = code.empty() || code == "MOVED" || code == "CLUSTERDOWN";
}

void Endpoint::refuse_sentinel() const {
  if (fact("redis_mode") != "sentinel" && fact("server_mode") != "sentinel") return;
  std::string watched;
  for (const auto& [name, line] : facts_) {
    if (!name.starts_with("master") || part_of(line, "address").empty()) continue;
    watched += fmt::format("{} {} at {}", watched.empty() ? ":" : ",", part_of(line, "name"),
                           part_of(line, "address"));
  }
  client_.fail("it is a Sentinel, which holds no keys; name a primary that it watches" + watched);
}

void Endpoint::check_is_current() {
  if (fact("role") != "slave") return;
  std::map<std::string, std::string> now = client_.info();
  if (now["role"] != "slave" || now["master_link_status"] == "up") return;
  client_.fail(fmt::format(
      "it is a replica {} its primary {}:{}, so it may lack keys; name the primary, or wait for "
      "the link, or if the primary is gone for good run REPLICAOF NO ONE",
      now["master_sync_in_progress"] == "1" ? "that is still loading from" : "with no link to",
      now["master_host"], now["master_port"]));
}

std::string Endpoint::fact(const std::string& name) const {
  return facts_.contains(name) ? facts_.at(name) : "";
}

std::uint64_t Endpoint::number(const std::string& name) const {
  return std::stoull('0' + fact(name));
}

std::map<int, Endpoint::Database> Endpoint::databases() const {
  std::map<int, Database> databases;
  for (const auto& [name, line] : facts_) {
    if (!name.starts_with("db") || !line.starts_with("keys=")) continue;
    databases[std::stoi(name.substr(2))] = {
        count_in(line, "keys"),
        count_in(line, "subexpiry") + count_in(line, "keys_with_volatile_items") > 0};
  }
  return databases;
}

bool Endpoint::select(int db) {
  const Answer answer = client_.attempt({"SELECT", std::to_string(db)});
  if (db != 0 && answer.error_code() == "NOPERM") client_.checked(answer);
  // Some servers have one database, and no command to choose it.
  return !answer.error || db == 0;
}

void Endpoint::scan(absl::FunctionRef<void(std::vector<std::string>)> visit) {
  std::string cursor = "0";
  do {
    Answer::Page page = client_.call({"SCAN", cursor, "COUNT", "1000"}).take_page();
    cursor = page.cursor;
    visit(std::move(page.words));
  } while (cursor != "0");
}

std::int64_t Endpoint::receive_deadline() {
  const std::int64_t time = client_.checked(client_.receive()).number();
  return has_exact_deadlines_ || time < 0 ? time : milliseconds_now() + time;
}

bool Endpoint::feeds(const Endpoint& other) {
  // A Redis and its replicas have one id between them.
  for (const char* id : {"run_id", "master_replid"}) {
    if (!fact(id).empty() && fact(id) == other.fact(id)) return true;
  }
  if (fact("joinery_version").empty()) return false;
  return std::ranges::any_of(client_.call({"CRDT.PEERS"}).elements, [&](const Answer& peer) {
    return peer.fields()["run_id"] == other.fact("run_id");
  });
}

}  // namespace joinery::admin
