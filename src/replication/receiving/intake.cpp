#include "replication/receiving/intake.hpp"

#include "replication/membership/admission.hpp"

#include <fmt/core.h>

namespace joinery::replication {

std::optional<Refusal> objection_to(Site& site, const Peer& sender, const VersionVector& vector) {
  site.look_for_own_fork(vector);
  if (site.is_halted()) return halt_notice(site.settings.name, site.ledger.member_state());
  const auto writer = site.ledger.history().fork_in(vector);
  return writer ? std::optional(refusal_of(site, sender, {Fit::forked, *writer})) : std::nullopt;
}

Intake take_batch(Site& site, const Peer& sender, const Batch& batch, std::string_view entry) {
  Ledger& ledger = site.ledger;
  if (batch.writer == ledger.writer())
    return {.refusal = objection_to(site, sender, {{batch.writer, batch.head}})};
  const Fit fit = ledger.member_state().is_joining ? Fit::early : ledger.history().fit_of(batch);
  if (fit == Fit::forked || fit == Fit::stale)
    return {.refusal = refusal_of(site, sender, {fit, batch.writer})};
  if (fit == Fit::repeat) return {};
  if (fit == Fit::early ||
      must_wait(site, batch.writer, keyspace::latest_time_in(batch.deltas.bytes)))
    return {.is_early = true};
  return {.stored = ledger.accept(batch, entry)};
}

void stage_chunk(Site& site, const Peer& sender, const Chunk& chunk, std::string_view entry) {
  std::ignore = keyspace::latest_time_in(chunk.deltas.bytes);
  if (chunk.is_first) site.inform(fmt::format("receiving a snapshot from {}", sender.name));
  site.ledger.stage(chunk, entry);
}

Intake take_snapshot(Site& site, const Peer& sender, const SnapshotEnd& end,
                     std::string_view entry) {
  Ledger& ledger = site.ledger;
  if (auto objection = objection_to(site, sender, end.history.applied))
    return {.refusal = objection};
  if (const auto misfit = ledger.history().misfit_of(end.history))
    return {.refusal = refusal_of(site, sender, *misfit)};
  if (!covers(end.history.applied, ledger.history().forgotten)) {
    return {.refusal = Refusal{fmt::format("{}'s snapshot lacks deletions that {} has forgotten",
                                           sender.name, ledger.name())}};
  }
  if (!ledger.member_state().is_joining && !covers(ledger.applied(), end.history.forgotten)) {
    if (number_in(end.history.applied, ledger.writer()) == 0)
      return {.refusal = separate_beginnings(sender.name, ledger.name())};
    site.halt(
        fmt::format("it is stale: its data folder lacks deletions that {} has forgotten, so "
                    "the folder was emptied or restored from an old copy",
                    sender.name));
    return {};
  }
  if (must_wait(site, sender.writer, end.clock)) return {.is_early = true};
  return {.stored = ledger.commit(end, entry)};
}

bool must_wait(Site& site, const ReplicaId& writer, std::uint64_t time) {
  if (!site.is_too_early_for(time)) return false;
  if (!site.too_early.insert_or_assign(writer, time).second) return true;
  ++site.early_arrivals;
  site.warn(
      fmt::format("data from {} is stamped {} seconds ahead of this node's clock, and waits "
                  "until it is within --max-clock-skew; check both clocks",
                  plain(std::string(writer.name())),
                  (static_cast<Milliseconds>(time / 1'000'000) - site.keyspace.now()) / 1000));
  return true;
}

std::string plain(std::string text) {
  text.resize(std::min<std::size_t>(text.size(), 500));
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

}  // namespace joinery::replication
