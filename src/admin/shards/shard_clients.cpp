#include "admin/shards/shard_clients.hpp"

#include <fmt/core.h>

#include <thread>

namespace joinery::admin {
namespace {

using sharding::Greeting;
using sharding::ShardError;

constexpr const char* kSettlePatience = "10000";
constexpr double kSecondsToGetReady = 5;

std::optional<sharding::SlotPosition> position_in(const Answer& answer) {
  if (answer.elements.size() != 2) return std::nullopt;
  return sharding::SlotPosition{static_cast<std::size_t>(answer.elements[0].number()),
                                static_cast<keyspace::Hash>(answer.elements[1].number())};
}

std::string hash_text(keyspace::Hash hash) {
  return std::to_string(static_cast<std::int64_t>(hash));
}

}  // namespace

Greeting greet(RedisClient& member) {
  if (!member.member_info().contains("shard")) member.fail("it was started without --shard");
  return Greeting::read(member.call({"CRDT.SHARD", "HELLO", ""}).text.value_or(""));
}

RedisClient& ShardClients::client_for(const Member& member) {
  Target target = access_;
  target.address = server::Address::parse(member.address).value_or(server::Address());
  return clients_.try_emplace(member.address, target).first->second;
}

std::vector<Answer> ShardClients::ask_all(const Members& members, RedisClient::Words words) {
  std::vector<Answer> answers;
  std::optional<std::string> first_failure;
  const auto attempt = [&](const Member& member, const auto& step) {
    try {
      step(client_for(member));
    } catch (const std::runtime_error& failure) {
      clients_.erase(member.address);
      if (!first_failure) first_failure = fmt::format("{}, at {}", member.label(), failure.what());
    }
  };
  for (const Member& member : members) {
    attempt(member, [&](RedisClient& client) {
      client.send(words);
      client.flush();
    });
  }
  for (const Member& member : members) {
    if (!clients_.contains(member.address)) continue;
    attempt(member,
            [&](RedisClient& client) { answers.push_back(client.checked(client.receive())); });
  }
  if (first_failure) throw ShardError(*first_failure);
  return answers;
}

ShardClients::Description ShardClients::describe(const Member& member) {
  RedisClient& client = client_for(member);
  Greeting greeting = greet(client);
  if (greeting.shard != member.shard || greeting.member != member.name)
    client.fail(fmt::format("that is {} of {}", greeting.member, greeting.shard));
  // One that has just started needs a moment.
  for (const double began = seconds(); greeting.state != Greeting::kServing;
       greeting = greet(client)) {
    if (seconds() - began > kSecondsToGetReady) {
      const std::string outage = client.info()["shard_outage"];
      client.fail(outage.empty() ? "it is not ready; joinery status says why" : outage);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  Description found{.map = sharding::ShardMap::read(greeting.map), .roster = {member.name}};
  const double asked_at = seconds();
  const Answer peers = client.call({"CRDT.PEERS"});
  found.distance = seconds() - asked_at;
  for (const Answer& peer : peers.elements) found.roster.insert(peer.fields()["name"]);
  for (const Answer& home : client.call({"CRDT.HOME", "LIST"}).elements)
    found.homes.push_back(home.fields()["prefix"]);
  if (client.attempt({"CRDT.SETTLE", kSettlePatience}).error)
    client.fail("its shard's members do not all hear each other; joinery status says why");
  return found;
}

void ShardClients::install(const Members& members, const sharding::ShardMap& map) {
  ask_all(members, {"CRDT.SHARD", "INSTALL", map.text()});
}

void ShardClients::settle(const Members& from, const Members& at) {
  for (const Answer& token : ask_all(from, {"CRDT.TOKEN"}))
    ask_all(at, {"CRDT.AWAIT", token.text.value_or(""), kSettlePatience});
}

std::vector<std::uint64_t> ShardClients::count_keys(const Member& member) {
  std::vector<std::uint64_t> counts;
  for (const Answer& count : ask(member, {"CRDT.SHARD", "COUNT"}).elements)
    counts.push_back(static_cast<std::uint64_t>(count.number()));
  return counts;
}

sharding::Exported ShardClients::export_keys(const Member& member, std::uint64_t version,
                                             Position from) {
  std::vector<Answer> parts = ask(member, {"CRDT.SHARD", "EXPORT", std::to_string(version),
                                           std::to_string(from.slot), hash_text(from.hash)})
                                  .elements;
  return {std::move(parts.at(0).text).value_or(""), static_cast<std::size_t>(parts.at(1).number()),
          position_in(parts.at(2))};
}

std::size_t ShardClients::import_keys(const Member& member, std::uint64_t version,
                                      std::string_view keys, bool is_lead) {
  return static_cast<std::size_t>(
      ask(member, {"CRDT.SHARD", "IMPORT", std::to_string(version), is_lead ? "1" : "0", keys})
          .number());
}

std::optional<ShardClients::Position> ShardClients::erase_keys(const Member& member,
                                                               std::uint64_t version,
                                                               const sharding::HashSlots& slots,
                                                               Position from, bool is_lead) {
  return position_in(
      ask(member, {"CRDT.SHARD", "ERASE", std::to_string(version), is_lead ? "1" : "0",
                   sharding::slots_text(slots), std::to_string(from.slot), hash_text(from.hash)}));
}

void ShardClients::copy_libraries(const Member& from, const Member& to) {
  ask(to, {"FUNCTION", "RESTORE", ask(from, {"FUNCTION", "DUMP"}).text.value_or(""), "REPLACE"});
}

double ShardClients::seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace joinery::admin
