#pragma once

#include "replication/environment.hpp"
#include "replication/format/entries.hpp"
#include "replication/ledger/journal.hpp"

namespace joinery::replication {

/// An entry that a peer has sent, until it can be taken without holding clients up. Most can be
/// taken at once. A large one is first read through in slices, and any waits while the keyspace is
/// merging another, or for the pages that it needs.
class Arrival {
 public:
  /// It copies the bytes. Throws `DecodeError`.
  Arrival(const Environment& env, std::string_view bytes);

  /// Reads a slice if there is need, and returns whether the entry can now be taken. Throws
  /// `DecodeError`.
  bool prepare();

  [[nodiscard]] const Entry& entry() const { return entry_; }
  [[nodiscard]] const Journal::Bytes& bytes() const { return bytes_; }

  // Once it is prepared.

  /// The time of its latest stamp. It throws `DecodeError` unless its deltas can be merged.
  [[nodiscard]] std::uint64_t latest_time() const;

  /// Nothing if it is small enough to merge at once.
  std::optional<keyspace::Survey> take_survey() { return std::exchange(survey_, std::nullopt); }

 private:
  [[nodiscard]] std::string_view deltas() const;

  keyspace::Keyspace& keyspace_;
  Journal::Bytes bytes_;
  Entry entry_;  // It borrows from the bytes.
  std::optional<keyspace::Survey> survey_;
  keyspace::PageWait pages_;
};

}  // namespace joinery::replication
