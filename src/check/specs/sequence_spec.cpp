#include "check/specs/sequence_spec.hpp"

#include "check/message.hpp"
#include "check/specs/interleaving.hpp"
#include "check/specs/sequence_history.hpp"
#include "check/specs/sequence_order.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::checker {
namespace {

using Fate = SequenceHistory::Fate;

std::vector<std::size_t> among(WriteSet members, std::vector<std::size_t> writes) {
  std::erase_if(writes, [&](std::size_t write) { return !has_write(members, write); });
  return writes;
}

// One that no move can have outlived.
std::optional<std::size_t> final_delete(const SequenceHistory& history, const Fate& fate,
                                        WriteSet seen) {
  for (const std::size_t write : among(seen, fate.deletes)) {
    if ((fate.moves & seen & ~history.writes()[write].past) == 0) return write;
  }
  return std::nullopt;
}

using Counts = std::unordered_map<Value, std::size_t>;

// Whatever is missing, this holds: `heard` is all that can have reached the replica.
std::string surplus(const SequenceHistory& history, const Elements& elements, Counts& counts,
                    WriteSet heard) {
  for (const Value& element : elements) {
    const Fate* fate = history.fate_of(element);
    const std::size_t inserts = fate == nullptr ? 0 : among(heard, fate->inserts).size();
    if (++counts[element] <= inserts) continue;
    if (inserts == 0) return fmt::format("no insert that it has seen has {}", shown(element));
    return fmt::format("{} was inserted only {}", shown(element),
                       inserts == 1 ? "once" : counted(inserts, "time"));
  }
  return "";
}

std::string lost_or_undead(const SequenceHistory& history, Counts& counts, WriteSet seen) {
  for (const SequenceHistory::Insert& insert : history.inserts()) {
    if (!has_write(seen, insert.write)) continue;
    for (const Value& element : insert.edit.inserted) {
      const Fate& fate = *history.fate_of(element);
      const std::size_t count = counts[element];
      if (count == fate.inserts.size() && fate.deletes.empty()) continue;
      const std::size_t inserts = among(seen, fate.inserts).size();
      if (count + among(seen, fate.deletes).size() < inserts) {
        return fmt::format(
            "that lacks {}, which {} inserted and no update that it has seen deleted",
            shown(element), history.event_of(insert.write));
      }
      if (const auto write = final_delete(history, fate, seen); write && count == inserts)
        return fmt::format("{} deleted {}", history.event_of(*write), shown(element));
    }
  }
  return "";
}

// Where the gap at that index of one sequence is in another: after the nearest that is in both.
std::size_t same_gap(std::size_t index, const Elements& then, const Elements& now) {
  for (index = std::min(index, then.size()); index-- > 0;) {
    const auto found = std::ranges::find(now, then[index]);
    if (found != now.end()) return static_cast<std::size_t>(found - now.begin()) + 1;
  }
  return 0;
}

}  // namespace

Elements SequenceSpec::elements_or_none(const Value& read) const {
  return elements_of(form_, read).value_or(Elements());
}

std::vector<Value> SequenceSpec::places(const Value& read) const {
  std::vector<Value> indexes(elements_or_none(read).size() + 1);
  for (std::size_t index = 0; index < indexes.size(); ++index)
    indexes[index] = Value::integer(index);
  return indexes;
}

std::string SequenceSpec::misfit(const Update& update, const Value& read,
                                 const Seen& /*seen*/) const {
  const std::size_t size = elements_or_none(read).size();
  if (Edit(form_, update).fits(size)) return "";
  return "it is out of range, as its replica reads " +
         counted(size, form_ == SequenceForm::list ? "element" : "code point");
}

bool SequenceSpec::is_idle(const Update& update, const Value& /*read*/) const {
  return update.name == "move" && update.arguments[0] == update.arguments[1];
}

std::optional<Update> SequenceSpec::refitted(Update update, const Value& then,
                                             const Value& now) const {
  const Edit edit(form_, update);
  Elements before = elements_or_none(then);
  Elements after = elements_or_none(now);
  if (edit.kind == Edit::Kind::insert) {
    update.arguments[0] = Value::integer(same_gap(edit.index, before, after));
    return update;
  }
  const Value target = before.at(edit.index);
  const auto found = std::ranges::find(after, target);
  if (found == after.end()) return std::nullopt;
  update.arguments[0] = Value::integer(found - after.begin());
  if (edit.kind == Edit::Kind::move) {
    std::erase(before, target);
    std::erase(after, target);
    update.arguments[1] = Value::integer(same_gap(edit.to, before, after));
  }
  return update;
}

std::optional<Breach> SequenceSpec::judge_landing(const Reading& reading) const {
  const History& events = reading.trace.events();
  if (events.empty() || events.back().kind != Event::Kind::update ||
      events.back().replica != reading.replica)
    return std::nullopt;
  const Value& before = reading.trace.read_before(events.size() - 1, reading.replica);
  const Edit edit(form_, reading.setting.update(events.back().operand));
  Value expected = read_of(form_, edit.applied_to(elements_or_none(before)));
  if (expected == reading.value) return std::nullopt;
  return Breach{.message = fmt::format("#{} should have turned {} into {}", events.size() - 1,
                                       shown(before), shown(expected)),
                .expected = std::move(expected)};
}

std::optional<Breach> SequenceSpec::judge(const Reading& reading) const {
  const std::optional<Elements> elements = elements_of(form_, reading.value);
  if (!elements) {
    return Breach{form_ == SequenceForm::list ? "a list reads as an array"
                                              : "a text reads as a string"};
  }
  if (auto breach = judge_landing(reading)) return breach;

  const SequenceHistory history(form_, reading.setting, reading.trace);
  const Knowledge& knowledge = reading.trace.knowledge();
  const WriteSet seen = knowledge.seen[reading.replica];
  Counts counts;
  std::string fault = surplus(history, *elements, counts, knowledge.with_pasts(seen));
  if (fault.empty() && knowledge.is_gapless(seen)) {
    fault = lost_or_undead(history, counts, seen);
    if (fault.empty()) fault = contradiction(history, *elements, seen);
    if (fault.empty() && reading.no_interleaving) fault = interleaving(history, *elements, seen);
  }
  return fault.empty() ? std::nullopt : std::optional(Breach{std::move(fault)});
}

}  // namespace joinery::checker
