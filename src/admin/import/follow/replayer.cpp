#include "admin/import/follow/replayer.hpp"

#include "commands/reply.hpp"
#include "server/clients/request_parser.hpp"

namespace joinery::admin {
namespace {

// About a thousand small commands, which the target's other clients have to wait for.
constexpr std::uint64_t kTransactionSize = std::uint64_t{128} << 10U;
constexpr std::uint64_t kRoomForPosition = 512;
constexpr std::size_t kTransactionsOnTheirWay = 4;

}  // namespace

Replayer::Replayer(const Target& target, std::string source, OnFailure on_failure)
    : target_(target, Endpoint::Side::target),
      source_(std::move(source)),
      on_failure_(std::move(on_failure)),
      sent_position_(target_.client().call({"CRDT.IMPORT", "POSITION", source_}).text.value_or("")),
      applied_(FollowPosition::read(sent_position_)) {
  position = applied_;
  target_.client().explain("CROSSHOME",
                           "the writes are applied in transactions, which cannot span two homes; "
                           "set the homes after the move");
}

void Replayer::make_room(RedisClient::Words words) {
  if (open_.count > 0 && open_size_ + Requests::size_of(words) >
                             std::min(kTransactionSize, requests_.max_request() / 4))
    commit();
}

void Replayer::add(int db, RedisClient::Words words) {
  if (std::exchange(open_db_, db) != db) append({"SELECT", std::to_string(db)});
  append(words);
  if (open_size_ + kRoomForPosition > requests_.max_request()) {
    throw std::invalid_argument(
        "a write or a transaction of the source's is larger than the target's --max-request; raise "
        "that, or copy afresh with --replace");
  }
}

void Replayer::append(RedisClient::Words words) {
  commands::Reply(open_.requests, commands::Protocol::resp2, SIZE_MAX).list(words);
  open_size_ += Requests::size_of(words);
  ++open_.count;
}

void Replayer::commit() {
  if (!position.has_copy() && open_.count > 0) ++position.offset;
  const std::string next = position.text();
  if (open_.count == 0 && next == sent_position_) return;
  if (sent_.size() == kTransactionsOnTheirWay) await_oldest();
  RedisClient& client = target_.client();
  client.send({"MULTI"});
  client.send({"CRDT.IMPORT", "ADVANCE", source_, std::exchange(sent_position_, next), next});
  client.send_encoded(open_.requests, open_.count);
  client.send({"EXEC"});
  client.flush();
  open_.position = position;
  sent_.push_back(std::exchange(open_, {}));
  open_size_ = 0;
  open_db_ = -1;
}

void Replayer::finish() {
  commit();
  while (!sent_.empty()) await_oldest();
}

void Replayer::await_oldest() {
  const Transaction& oldest = sent_.front();
  RedisClient& client = target_.client();
  for (std::size_t left = oldest.count + 2; left > 0; --left) client.checked(client.receive());
  const std::vector<Answer> steps = client.checked(client.receive()).elements;
  if (steps.size() != oldest.count + 1) client.fail("it has not run a transaction");
  if (std::ranges::any_of(steps, [](const Answer& step) { return step.error.has_value(); }))
    report(oldest, steps);
  applied_ = oldest.position;
  sent_.pop_front();
}

void Replayer::report(const Transaction& transaction, const std::vector<Answer>& steps) const {
  server::RequestParser parser;
  std::string_view rest = transaction.requests;
  int db = 0;
  for (const Answer& step : std::span(steps).subspan(1)) {
    std::vector<std::string_view> words;
    rest.remove_prefix(parser.parse(rest, SIZE_MAX, words));
    if (words[0] == "SELECT") db = std::stoi(std::string(words[1]));
    if (step.error) on_failure_(db, words, *step.error);
  }
}

}  // namespace joinery::admin
