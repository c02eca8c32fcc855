// Any bytes on a link or from a hub must be taken or refused, and what is taken must load again
// from the journal.

#include "keyspace/digest.hpp"
#include "replication/hub/hub.hpp"
#include "replication/replica.hpp"
#include "server/peers/frames.hpp"

#include <cstdlib>

namespace {

using namespace joinery;
using replication::Position;
using replication::hub::Lane;

struct MemoryJournal final : replication::Journal {
  Position append(Bytes entry) override {
    entries.push_back(std::move(entry));
    return entries.size() - 1;
  }
  void raise_level(keyspace::Level /*level*/) override {}
  [[nodiscard]] std::shared_ptr<const std::string> read(Position position) const override {
    return entries.at(position);
  }
  [[nodiscard]] Position end() const override { return entries.size(); }

  std::vector<std::shared_ptr<const std::string>> entries;
};

struct Member {
  explicit Member(MemoryJournal& journal, bool has_hub = false)
      : replica(keyspace, journal,
                {.name = "a", .peers = {"b", "c"}, .has_hub = has_hub, .slice_bytes = 40}, 1) {
    keyspace.set_time(1'800'000'000'000'000'000);
  }

  keyspace::Keyspace keyspace{"a"};
  replication::Replica replica;
};

void publish(replication::hub::Hub& hub) {
  hub.step();
  while (const auto piece = hub.next_piece()) {
    if (piece->lane != Lane::live) hub.confirm();
  }
}

void take(std::string_view input, bool has_hub) {
  MemoryJournal journal;
  Member member(journal, has_hub);
  member.replica.start();
  replication::hub::Hub* hub = member.replica.hub();
  replication::Link* link = has_hub ? nullptr : &member.replica.open("");
  if (has_hub) {
    hub->connect(200);
    for (const Lane lane : replication::hub::kStoredLanes) hub->set_drained(lane, true);
  }
  server::FrameReader frames;
  for (keyspace::Milliseconds now = 0;; now += 120) {
    std::optional<std::string_view> message;
    try {
      message = frames.next(input, replication::kMaxMessage);
    } catch (const DecodeError&) {  // NOLINT(*-empty-catch): that ends the link
    }
    if (!message) break;
    member.replica.set_time(now);
    has_hub ? hub->receive(Lane::status, *message, 1) : link->receive(*message);
    do {
      member.replica.ledger().set_durable(journal.end());
      member.keyspace.work();
      member.replica.step();
    } while (!member.replica.is_ready() || member.replica.has_arrivals());
    while (link != nullptr && link->next_message()) continue;
    if (has_hub) publish(*hub);
  }
  std::ignore = member.replica.peer_statuses();

  Member again(journal);
  for (Position at = 0; at < journal.end(); ++at)
    again.replica.ledger().replay(at, *journal.read(at), false);
  if (again.replica.ledger().applied() != member.replica.ledger().applied()) std::abort();
  std::ignore = digest(again.keyspace);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const bool has_hub : {false, true})
    take({reinterpret_cast<const char*>(data), size}, has_hub);
  return 0;
}
