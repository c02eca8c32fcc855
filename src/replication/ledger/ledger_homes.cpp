// What homes add to the ledger: which deltas count, and when its cells have to be dropped.

#include "keyspace/digest.hpp"
#include "replication/ledger/ledger.hpp"

#include <fmt/core.h>

namespace joinery::replication {

void Ledger::write_note(HomeNote note, std::string_view copied_cells) {
  invariant(has_begun() && !keyspace_.is_merging(), "a note waits for the run, and for any merge");
  seal();
  const std::string no_deltas = keyspace::DeltaWriter().take();
  const Batch batch{.writer = writer(),
                    .head = {last_batch() + 1, run()},
                    .deltas = {copied_cells.empty() ? no_deltas : copied_cells}};
  append(batch, std::make_shared<const std::string>(entry_bytes(level(), batch, note)));
  take_note(batch, std::move(note));
}

HomeNote Ledger::note_for_open_batch() {
  HomeNote note{.written = keyspace_.batch().take_homes()};
  if (std::ranges::any_of(note.written, [&](const Prefix& prefix) {
        return !homes_.terms().at(prefix).standby.empty();
      }))
    note.after = applied();
  return note;
}

const VersionVector& Ledger::dependencies(const HomeNote& note, std::string_view member) const {
  static const VersionVector kNone;
  const auto stands_by = [&](const Prefix& prefix) {
    const Term* term = homes_.home_of(prefix);
    return term != nullptr && term->standby == member;
  };
  return note.written.empty() || std::ranges::any_of(note.written, stands_by) ? note.after : kNone;
}

keyspace::KeyTest Ledger::void_keys_of(const ReplicaId& batch_writer) const {
  if (homes_.terms().empty()) return {};
  return [this, batch_writer](keyspace::Db db, std::string_view key) {
    const HomeTable::Entry* entry = homes_.over(db, key);
    return entry != nullptr && !homes_.admits(entry->second, batch_writer);
  };
}

void Ledger::take_note(const Batch& batch, HomeNote note) {
  if (note.empty()) return;
  homes_.take(batch.writer, batch.head.number, note);
  if (note.opening && homes_.is_news(note.opening->prefix, note.opening->term.id)) {
    const Prefix& prefix = note.opening->prefix;
    Term term = note.opening->term;
    term.opened = batch.head.number;
    const bool keeps_cells =
        batch.writer == writer() || homes_.agrees_with(*note.opening, note.after, applied());
    const bool is_loss = !keeps_cells && homes_.would_lose_writes_of(writer(), prefix, term);
    homes_.open(prefix, std::move(term), !keeps_cells);
    ++term_changes_;
    if (!keeps_cells) drop_cells({prefix}, is_loss);
  }
  if (note.changes_table()) on_homes_change();
}

// A snapshot's cells count where its term is the latest, and replace this node's where that is
// news.
void Ledger::take_homes(const SnapshotEnd& end, HomeState theirs) {
  if (!theirs.empty()) keyspace_.finish_merging();
  const bool is_loss = std::ranges::any_of(theirs.terms, [&](const HomeTable::Entry& entry) {
    return homes_.is_news(entry.first, entry.second.id) &&
           homes_.would_lose_writes_of(writer(), entry.first, entry.second);
  });
  std::set<Prefix> news = homes_.merge(theirs, end.history.applied, applied());
  if (!news.empty()) {
    ++term_changes_;
    drop_cells(std::move(news), is_loss);
  }
  void_in_snapshot_ = {};
  if (!homes_.terms().empty()) {
    void_in_snapshot_ = [this, senders = HomeTable(std::move(theirs))](keyspace::Db db,
                                                                       std::string_view key) {
      const HomeTable::Entry* ours = homes_.over(db, key);
      return ours != nullptr && !senders.is_current(ours->first, ours->second.id);
    };
  }
}

// Until a copy has come, what is dropped may be the best that is left if the home's disk dies.
void Ledger::drop_cells(std::set<Prefix> prefixes, bool is_loss) {
  const Prefix& first = *prefixes.begin();
  const Stamp& term = homes_.terms().at(first).id;
  const std::string name = fmt::format("db{}-{:08x}-term{}-{}", first.db,
                                       static_cast<std::uint32_t>(keyspace::checksum(first.text)),
                                       term.time, term.writer.name());
  std::unique_ptr<keyspace::Archive> archive;
  if (is_loss || !homes_.state().lacking.empty()) archive = journal_.archive(name, is_loss);
  keyspace_.begin_dropping(
      [this, prefixes = std::move(prefixes)](keyspace::Db db, std::string_view key) {
        const HomeTable::Entry* entry = homes_.over(db, key);
        return entry != nullptr && prefixes.contains(entry->first);
      },
      std::move(archive));
}

}  // namespace joinery::replication
