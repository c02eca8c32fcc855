#include "replication/ledger/home_table.hpp"

#include "keyspace/digest.hpp"
#include "replication/format/wire.hpp"
#include "replication/membership/roster.hpp"

namespace joinery::replication {

const Term* HomeTable::home_of(const Prefix& prefix) const {
  const auto found = terms().find(prefix);
  return found != terms().end() && found->second.has_home ? &found->second : nullptr;
}

const Handover* HomeTable::handover_of(const Prefix& prefix) const {
  const Term* term = home_of(prefix);
  if (term == nullptr) return nullptr;
  const PrefixMap<Handover>& all = stance_of(term->id.writer).handovers;
  const auto found = all.find(prefix);
  return found != all.end() && found->second.term == term->id ? &found->second : nullptr;
}

auto HomeTable::across(const Prefix& prefix) const -> std::vector<const Entry*> {
  std::vector<const Entry*> found;
  if (const Entry* outer = over(prefix.db, prefix.text)) found.push_back(outer);
  for (auto inner = terms().upper_bound(prefix);
       inner != terms().end() && prefix.covers(inner->first); ++inner)
    found.push_back(&*inner);
  return found;
}

Stamp HomeTable::term_over(const Prefix& prefix) const {
  const Entry* outer = over(prefix.db, prefix.text);
  return outer == nullptr ? Stamp() : outer->second.id;
}

bool HomeTable::has_homeless_keys(const Prefix& prefix) const {
  return over(prefix.db, prefix.text) == nullptr ||
         std::ranges::any_of(across(prefix),
                             [](const Entry* entry) { return !entry->second.has_home; });
}

bool HomeTable::is_current(const Prefix& prefix, const Stamp& term) const {
  const auto found = terms().find(prefix);
  return found != terms().end() && found->second.id == term;
}

const Stance& HomeTable::stance_of(const ReplicaId& writer) const {
  static const Stance kNone;
  const auto found = state_.stances.find(writer);
  return found == state_.stances.end() ? kNone : found->second;
}

bool HomeTable::stands(const Prefix& prefix, const Proposal& proposal) const {
  return std::ranges::all_of(
      across(prefix), [&](const Entry* entry) { return entry->second.id.time < proposal.number; });
}

bool HomeTable::admits(const Term& term, const ReplicaId& writer) const {
  return writer == term.id.writer ||
         (!term.has_home && number_in(stance_of(writer).known, term.id.writer) >= term.opened);
}

VersionVector HomeTable::sources() const {
  VersionVector batches;
  for (const Term& term : terms() | std::views::values)
    raise(batches, term.id.writer, {term.opened});
  for (const auto& [writer, stance] : state_.stances) {
    for (const auto& proposed : stance.proposals) raise(batches, writer, {proposed.second.batch});
  }
  return batches;
}

std::uint64_t HomeTable::next_number(const Prefix& prefix) const {
  std::uint64_t highest = 0;
  for (const Entry* entry : across(prefix)) highest = std::max(highest, entry->second.id.time);
  for (const Stance& stance : state_.stances | std::views::values) {
    for (const auto& [proposed, proposal] : stance.proposals) {
      if (proposed.overlaps(prefix)) highest = std::max(highest, proposal.number);
    }
  }
  return highest + 1;
}

bool HomeTable::lacks(const Prefix& prefix) const {
  return !state_.lacking.empty() && std::ranges::any_of(across(prefix), [&](const Entry* entry) {
    return state_.lacking.contains(entry->first);
  });
}

bool HomeTable::lacks(const ReplicaId& member, const Prefix& prefix) const {
  return std::ranges::any_of(stance_of(member).lacks, [&](const auto& lacked) {
    const auto& [its_prefix, term] = lacked;
    return its_prefix.overlaps(prefix) && is_current(its_prefix, term) &&
           !terms().at(its_prefix).is_copied;
  });
}

std::uint64_t HomeTable::lineage(const Prefix& prefix) const {
  if (lacks(prefix)) return 0;
  std::string bytes;
  for (const Entry* entry : across(prefix))
    bytes += wire::bytes_of(entry->first, entry->second.id, entry->second.tips);
  return keyspace::checksum(bytes) | 1U;
}

// Any batch may write to keys that have no home, unless its writer has stopped.
bool HomeTable::agrees_with(const Opening& opening, const VersionVector& openers,
                            const VersionVector& own) const {
  if (opening.lineage == 0 || opening.lineage != lineage(opening.prefix)) return false;
  return !has_homeless_keys(opening.prefix) || std::ranges::all_of(own, [&](const auto& head) {
    return opening.stopped.contains(head.first) ||
           head.second.number <= number_in(openers, head.first);
  });
}

bool HomeTable::would_lose_writes_of(const ReplicaId& member, const Prefix& prefix,
                                     const Term& term) const {
  return (has_homeless_keys(prefix) && term.skipped.contains(member)) ||
         std::ranges::any_of(across(prefix), [&](const Entry* old) {
           return term.last_forced > old->second.last_forced &&
                  number_in(old->second.tips, member) > number_in(term.tips, member);
         });
}

void HomeTable::take(const ReplicaId& writer, std::uint64_t batch, const HomeNote& note) {
  for (const Prefix& prefix : note.written) {
    const auto found = state_.terms.find(prefix);
    if (found == state_.terms.end() || found->second.id.writer != writer) continue;
    raise(found->second.tips, writer, {batch});
    join(found->second.needs, note.after);
  }
  for (const auto& [prefix, term] : note.copied) note_copied(prefix, term);
  if (!note.stance) return;
  for (auto& proposed : (state_.stances[writer] = *note.stance).proposals) {
    if (proposed.second.batch == 0) proposed.second.batch = batch;
  }
}

void HomeTable::note_copied(const Prefix& prefix, const Stamp& term) {
  if (!is_current(prefix, term)) return;
  state_.terms.at(prefix).is_copied = true;
  state_.lacking.erase(prefix);
}

bool HomeTable::is_news(const Prefix& prefix, const Stamp& term) const {
  const Entry* outer = over(prefix.db, prefix.text);
  return outer == nullptr || outer->second.id < term;
}

void HomeTable::open(const Prefix& prefix, Term term, bool lacks_cells) {
  std::erase_if(state_.terms, [&](const Entry& entry) {
    const bool is_beaten = prefix.covers(entry.first) && entry.second.id <= term.id;
    if (is_beaten) state_.lacking.erase(entry.first);
    return is_beaten;
  });
  state_.terms[prefix] = std::move(term);
  if (lacks_cells) state_.lacking.insert(prefix);
}

std::set<Prefix> HomeTable::merge(const HomeState& theirs, const VersionVector& their_batches,
                                  const VersionVector& own_batches) {
  for (const auto& [writer, stance] : theirs.stances) {
    if (number_in(their_batches, writer) > number_in(own_batches, writer))
      state_.stances[writer] = stance;
  }
  std::set<Prefix> news;
  for (const auto& [prefix, term] : theirs.terms) {
    const bool do_they_lack = theirs.lacking.contains(prefix);
    if (is_news(prefix, term.id)) {
      open(prefix, term, do_they_lack);
      news.insert(prefix);
    } else if (is_current(prefix, term.id)) {
      Term& ours = state_.terms.at(prefix);
      // Without the earlier cells, they could not make sense of all the later writes.
      if (do_they_lack && !covers(ours.tips, term.tips)) state_.lacking.insert(prefix);
      join(ours.tips, term.tips);
      join(ours.needs, term.needs);
      if (term.is_copied || ours.is_copied) note_copied(prefix, term.id);
    }
  }
  return news;
}

HomeState restored(const HomeState& saved) {
  HomeState state;
  for (const auto& [prefix, term] : saved.terms) {
    state.terms[prefix] = {.id = {term.id.time, name_of_writer(term.id.writer)},
                           .has_home = term.has_home,
                           .standby = term.standby,
                           .is_leased = term.is_leased};
  }
  return state;
}

}  // namespace joinery::replication
