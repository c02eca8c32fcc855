// Any bytes on a link must be taken or refused, and what is taken must load again from the journal.

#include "keyspace/digest.hpp"
#include "replication/replica.hpp"
#include "server/peers/frames.hpp"

#include <cstdlib>

namespace {

using namespace joinery;
using replication::Position;

struct MemoryJournal final : replication::Journal {
  Position append(std::string entry) override {
    entries.push_back(std::make_shared<const std::string>(std::move(entry)));
    return entries.size() - 1;
  }
  [[nodiscard]] std::shared_ptr<const std::string> read(Position position) const override {
    return entries.at(position);
  }
  [[nodiscard]] Position end() const override { return entries.size(); }

  std::vector<std::shared_ptr<const std::string>> entries;
};

struct Member {
  explicit Member(MemoryJournal& journal)
      : replica(keyspace, journal, {.name = "a", .peers = {"b", "c"}}, 1) {
    keyspace.set_time(1'800'000'000'000'000'000);
  }

  keyspace::Keyspace keyspace{"a"};
  replication::Replica replica;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string_view input(reinterpret_cast<const char*>(data), size);
  MemoryJournal journal;
  Member member(journal);
  member.replica.start();
  replication::Link& link = member.replica.open("");
  server::FrameReader frames;
  for (keyspace::Milliseconds now = 0;; now += 20) {
    std::optional<std::string_view> message;
    try {
      message = frames.next(input, replication::kMaxMessage);
    } catch (const DecodeError&) {  // NOLINT(*-empty-catch): that ends the link
    }
    if (!message) break;
    member.replica.set_time(now);
    link.receive(*message);
    do {
      member.replica.ledger().set_durable(journal.end());
      member.replica.step();
    } while (!member.replica.is_ready());
    while (link.next_message()) continue;
  }
  std::ignore = member.replica.peer_statuses();

  Member again(journal);
  for (Position at = 0; at < journal.end(); ++at)
    again.replica.ledger().replay(at, *journal.read(at), false);
  if (again.replica.ledger().applied() != member.replica.ledger().applied()) std::abort();
  std::ignore = digest(again.keyspace);
  return 0;
}
