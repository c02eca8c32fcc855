#include "check/specs/sequence_history.hpp"

#include <bit>

namespace joinery::checker {

SequenceHistory::SequenceHistory(SequenceForm form, const Setting& setting, const Trace& trace)
    : form_(form), trace_(trace) {
  for (std::size_t index = 0; index < writes().size(); ++index) {
    const Write& write = writes()[index];
    if (!write.is_update()) continue;
    take(index, Edit(form, setting.update(write.update)),
         elements_of(form, trace.read_before(write.name, write.origin)).value_or(Elements()));
  }
}

void SequenceHistory::take(std::size_t write, Edit edit, const Elements& before) {
  if (edit.kind == Edit::Kind::move) {
    fates_[before.at(edit.index)].moves |= only_write(write);
  } else if (edit.kind == Edit::Kind::erase) {
    for (std::size_t at = edit.index; at < edit.index + edit.count; ++at)
      fates_[before.at(at)].deletes.push_back(write);
  } else {
    for (const Value& element : edit.inserted) fates_[element].inserts.push_back(write);
    const std::size_t index = edit.index;
    Insert& insert = inserts_.emplace_back(Insert{.write = write, .edit = std::move(edit)});
    if (index > 0) insert.left = before.at(index - 1);
    if (index < before.size()) insert.right = before[index];
  }
}

const SequenceHistory::Fate* SequenceHistory::fate_of(const Value& element) const {
  const auto found = fates_.find(element);
  return found == fates_.end() ? nullptr : &found->second;
}

std::optional<std::size_t> SequenceHistory::placement(const Value& element, WriteSet seen) const {
  const Fate* fate = fate_of(element);
  if (fate == nullptr || !fate->is_unique()) return std::nullopt;
  const WriteSet moves = fate->moves & seen;
  if (moves == 0) return fate->inserts.front();
  const auto last = static_cast<std::size_t>(std::bit_width(moves)) - 1;
  const bool saw_the_others = (moves & ~writes()[last].past) == only_write(last);
  return saw_the_others ? std::optional(last) : std::nullopt;
}

std::string SequenceHistory::event_of(std::size_t write) const {
  return "#" + std::to_string(writes()[write].name);
}

}  // namespace joinery::checker
