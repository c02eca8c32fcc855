#include "storage/checkpoint_writer.hpp"

#include "storage/error.hpp"

namespace joinery::storage {

CheckpointWriter::CheckpointWriter(Store& store, std::function<void()> wake)
    : store_(store), worker_("checkpoint", std::move(wake)) {}

void CheckpointWriter::begin() {
  attempt([this] { draft_.emplace(store_, store_.last_checkpoint().number + 1); });
}

void CheckpointWriter::add(std::string chunk) {
  attempt([this, chunk = std::move(chunk)] {
    if (draft_) draft_->add(chunk);
  });
}

void CheckpointWriter::commit(Position replay_from, Position replay_to, std::string note) {
  attempt([=, this, note = std::move(note)] {
    if (!draft_) return;
    const Checkpoint& checkpoint =
        outcome_.committed.emplace(draft_->commit(replay_from, replay_to, note));
    draft_.reset();
    store_.drop_checkpoints_before(checkpoint.number);
  });
}

void CheckpointWriter::drop_entries_before(Position position) {
  attempt([this, position] { store_.drop_entries_before(position); });
}

void CheckpointWriter::attempt(std::function<void()> step) {
  worker_.post([this, step = std::move(step)] {
    try {
      step();
    } catch (const StorageError& error) {
      outcome_.failure = error.what();
      draft_.reset();
    }
  });
}

}  // namespace joinery::storage
