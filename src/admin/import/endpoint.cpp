#include "admin/import/endpoint.hpp"

#include <algorithm>
#include <chrono>

namespace joinery::admin {
namespace {

// From a line such as "keys=2,expires=0".
std::uint64_t count_in(const std::string& line, const std::string& name) {
  const std::size_t at = (',' + line).find(',' + name + '=');
  return at == std::string::npos ? 0 : std::stoull(line.substr(at + name.size() + 1));
}

}  // namespace

std::int64_t milliseconds_now() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

Endpoint::Endpoint(const Target& target)
    : client_(target),
      facts_(client_.info()),
      has_exact_deadlines_(!client_.attempt({"PEXPIRETIME", ""}).error) {
  if (fact("loading") == "1") client_.fail("it is still loading its data");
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
