#include "storage/checkpoint_writer.hpp"

#include "storage/error.hpp"

namespace joinery::storage {

CheckpointWriter::CheckpointWriter(Store& store, std::function<void()> wake)
    : store_(store), worker_("checkpoint", std::move(wake)) {}

void CheckpointWriter::begin() {
  attempt([this] { file_.emplace(store_, store_.last_checkpoint().number + 1); });
}

void CheckpointWriter::add(std::string chunk) {
  attempt([this, chunk = std::move(chunk)] {
    if (file_) file_->add(chunk);
  });
}

void CheckpointWriter::commit(Position replay_from, Position replay_to, std::string header) {
  attempt([=, this, header = std::move(header)] {
    if (!file_) return;
    const Checkpoint& checkpoint =
        outcome_.committed.emplace(file_->commit(replay_from, replay_to, header));
    file_.reset();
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
      if (dynamic_cast<const Corruption*>(&error) != nullptr) store_.note_damage(error.what());
      outcome_.failure = error.what();
      file_.reset();
    }
  });
}

}  // namespace joinery::storage
