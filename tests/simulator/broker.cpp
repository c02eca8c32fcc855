#include "simulator/broker.hpp"

#include <ranges>

namespace joinery::simulator {

using Loss = replication::hub::Hub::Loss;

void Broker::connect(Machine& machine) {
  if (!machine.is_up() || !sessions_.try_emplace(machine.name()).second) return;
  sessions_[machine.name()].arriving[Lane::live];
  replication::hub::Hub& hub = *machine.replica().hub();
  Memory& memory = memories_[machine.name()];
  const bool is_new_sequence = memory.generation != generation_;
  if (memory.run == machine.ledger().run() &&
      (is_new_sequence || !stream_.contains(memory.last_status)))
    hub.note_loss(is_new_sequence ? Loss::sequence : Loss::posts);
  memory.run = machine.ledger().run();
  memory.generation = generation_;
  hub.connect(max_payload_);
}

void Broker::disconnect(Machine& machine) {
  if (sessions_.erase(machine.name()) > 0 && machine.is_up())
    machine.replica().hub()->disconnect("cut off");
}

void Broker::collect(Machine& machine) {
  const auto session = sessions_.find(machine.name());
  replication::hub::Hub& hub = *machine.replica().hub();
  hub.step();
  if (session == sessions_.end()) return;
  while (std::optional<Piece> piece = hub.next_piece())
    session->second.leaving.push_back(std::move(*piece));
}

std::size_t Broker::upload(Machine& machine, std::size_t limit) {
  const auto session = sessions_.find(machine.name());
  std::size_t moved = 0;
  for (; session != sessions_.end() && moved < limit && !session->second.leaving.empty(); ++moved) {
    const auto stored = std::make_shared<const Stored>(
        Stored{machine.name(), std::move(session->second.leaving.front())});
    session->second.leaving.pop_front();
    if (stored->piece.bytes.size() > max_payload_) throw std::logic_error("a piece is too large");
    traffic[machine.name()].sent += stored->piece.bytes.size();
    store(stored);
    if (stored->piece.lane == Lane::status) memories_[machine.name()].last_status = last_place_;
    if (stored->piece.lane != Lane::live) machine.replica().hub()->confirm();
  }
  return moved;
}

void Broker::store(const std::shared_ptr<const Stored>& stored) {
  const Piece& piece = stored->piece;
  if (piece.lane != Lane::live) stream_[++last_place_] = stored;
  for (auto& [name, session] : sessions_) {
    const auto lane = session.arriving.find(piece.lane);
    if (lane != session.arriving.end() && (piece.to.empty() || piece.to == name))
      lane->second.emplace_back(piece.lane == Lane::live ? 0 : last_place_, stored);
  }
}

void Broker::open(const std::string& name, Session& session, Lane lane, std::uint64_t start) {
  auto& arriving = session.arriving[lane];
  std::set<std::pair<std::string, std::size_t>> subjects;
  for (const auto& [place, stored] : stream_ | std::views::reverse) {
    const Piece& piece = stored->piece;
    if (place <= start) break;
    if (piece.lane != lane || (!piece.to.empty() && piece.to != name)) continue;
    if (lane != Lane::status || subjects.emplace(stored->from, piece.index).second)
      arriving.emplace_front(place, stored);
  }
}

std::size_t Broker::download(Machine& machine, Lane lane, std::size_t limit) {
  const auto found = sessions_.find(machine.name());
  if (found == sessions_.end()) return 0;
  replication::hub::Hub& hub = *machine.replica().hub();
  Session& session = found->second;
  if (!session.arriving.contains(lane)) {
    const std::optional<std::uint64_t> start = hub.start_of(lane);
    if (!start) return 0;
    open(machine.name(), session, lane, *start);
  }
  auto& arriving = session.arriving[lane];
  std::size_t moved = 0;
  for (; moved < limit && !arriving.empty(); ++moved, arriving.pop_front()) {
    const auto& [place, stored] = arriving.front();
    traffic[machine.name()].received += stored->piece.bytes.size();
    hub.receive(lane, stored->piece.bytes, place);
  }
  if (lane != Lane::live) hub.set_drained(lane, arriving.empty());
  return moved;
}

std::size_t Broker::exchange(Machine& machine) {
  std::size_t moved = upload(machine);
  for (const Lane lane : {Lane::status, Lane::batches, Lane::mail, Lane::live})
    moved += download(machine, lane);
  return moved;
}

void Broker::lose_oldest(std::size_t count) {
  while (count-- > 0 && !stream_.empty()) lose(0);
}

void Broker::replace() {
  stream_.clear();
  last_place_ = 0;
  ++generation_;
}

void Broker::lose(std::size_t index) {
  const auto lost = stream_.extract(std::next(stream_.begin(), static_cast<std::ptrdiff_t>(index)));
  for (auto& entry : sessions_) {
    entry.second.arriving[Lane::live].clear();
    for (auto& lane : entry.second.arriving)
      std::erase_if(lane.second, [&](const auto& each) { return each.first == lost.key(); });
  }
}

void Broker::repeat(std::size_t index) {
  store(std::next(stream_.begin(), static_cast<std::ptrdiff_t>(index))->second);
}

}  // namespace joinery::simulator
