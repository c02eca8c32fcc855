#include "simulator/machine.hpp"

namespace joinery::simulator {
namespace {

constexpr Milliseconds kFirstDay = 1'800'000'000'000;

keyspace::Nanoseconds nanoseconds(Milliseconds time) {
  return static_cast<keyspace::Nanoseconds>(time) * 1'000'000;
}

}  // namespace

void Machine::start(const std::function<replication::RunId()>& new_run, Milliseconds now) {
  engine_settings.replication = settings;
  engine_ = std::make_unique<engine::Engine>(engine_settings, disk, new_run(), new_run);
  set_time(now);
  engine_->load();
}

void Machine::crash() {
  engine_.reset();
  disk.lose_unsynced();
}

void Machine::prepare_rejoin(std::uint64_t generation) {
  disk = {};
  disk.append(std::make_shared<const std::string>(replication::entry_bytes(
      keyspace::Level::one, replication::MemberState{.is_joining = true, .replaces = generation})));
  disk.sync(disk.end());
}

void Machine::set_time(Milliseconds now) {
  engine_->set_time(nanoseconds(kFirstDay + now + skew), nanoseconds(now * pace / 100));
}

void Machine::sync(Position extent) {
  disk.sync(extent);
  engine_->poll_disk();
}

void Machine::step() {
  engine_->work();
  engine_->seal();
}

bool Machine::advance_checkpoint() {
  if (disk.failure()) return false;
  engine::Checkpoints& checkpoints = engine_->checkpoints();
  const std::uint64_t count = checkpoints.count();
  if (!checkpoints.is_running()) checkpoints.request();
  disk.allow_chunks(1);
  checkpoints.step(engine_->steady_time());
  disk.allow_chunks(0);
  checkpoints.step(engine_->steady_time());  // If that has committed it, this finds out.
  return checkpoints.count() != count;
}

}  // namespace joinery::simulator
