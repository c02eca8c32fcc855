// A small collection. A list's records have their positions abbreviated, and no stamps, since a
// position gives its stamp.

#include "keyspace/collection.hpp"
#include "keyspace/types/list_cells.hpp"

namespace joinery::keyspace {
namespace {

// A `Sequence` is quicker for a longer one, and soon smaller too.
constexpr std::size_t kMaxSmallList = 48;

std::size_t most_small_records(Kind kind) {
  if (kind == Kind::list) return kMaxSmallList;
  return traits_of(kind).is_ordered ? 0 : RecordRun::kMaxRecords;
}

}  // namespace

// The name that the element's record has. The result may borrow from `abbreviation`.
std::string_view Collection::small_name(std::string_view name, std::string& abbreviation) const {
  if (kind_ != Kind::list) return name;
  abbreviation = list_cells::abbreviated(name, times().base);
  return abbreviation;
}

Record Collection::find_small(std::string_view name) const {
  std::string abbreviation;
  return small_.named(small_name(name, abbreviation));
}

void Collection::visit_small(const Writers& writers, CellVisitor visit) const {
  std::string position;
  small_.for_each([&](Record record) {
    const std::string_view name =
        kind_ == Kind::list ? std::string_view(position = small_position(record)) : record.name();
    visit(name, cell_in(record, name, writers));
  });
}

std::string Collection::small_position(Record record) const {
  return list_cells::expanded(record.name(), times().base);
}

// Returns nothing, and changes nothing, if the result would not be small.
std::optional<Change> Collection::merge_small(std::string_view name, const Cell& cell,
                                              Context& context) {
  if (small_.size() == 0) small_.set_base(cell.latest_time());
  std::string abbreviation;
  const std::string_view record_name = small_name(name, abbreviation);
  const Record old = small_.named(record_name);
  if (!old && small_.size() == most_small_records(kind_)) return std::nullopt;
  State state = old ? state_of(0, cell_in(old, name, context.writers)) : State();
  Cell& ours = detail::Assembler::inside(state).cell;
  const bool existed = ours.exists();
  const double old_score = score_of(ours);
  std::string joined;
  if (!merge_cell(ours, cell, context.clock, joined)) return Change::none;

  if (kind_ == Kind::list) detail::Assembler::stamp(ours.base) = {};
  const PackedRecord packed(record_name, nullptr, state, context.writers, std::nullopt, times());
  if (packed.size() > RecordRun::kMaxRecordSize) return std::nullopt;

  const Change change = change_from(existed, old_score, ours);
  const double score = score_of(ours);
  size_ = size_ - (existed ? 1 : 0) + (ours.exists() ? 1 : 0);
  const Record record = small_.store(old, packed);
  if (ours.exists() && change == Change::seen && (kind_ == Kind::list || kind_ == Kind::zset))
    move_into_order(record, name, score, context.writers);
  return change;
}

// Only the elements that exist are in order. Tombstones lie anywhere among them.
void Collection::move_into_order(Record record, std::string_view name, double score,
                                 const Writers& writers) {
  RecordRun::Records others = small_.existing();
  others.erase(std::ranges::find(others, record));
  const auto after = std::ranges::partition_point(others, [&](Record other) {
    if (kind_ == Kind::list) return small_position(other) < name;
    return std::pair(element(other, writers).score(), other.name()) < std::pair(score, name);
  });
  small_.move_before(record, after == others.end() ? Record() : *after);
}

void Collection::enlarge(Context& context) {
  Collection large(kind_);
  large.large_ = std::make_unique<Large>(Large{.table = SplitTable(context.hash_seed)});
  if (kind_ == Kind::zset) large.large_->ranking = std::make_unique<Ranking>();
  if (traits_of(kind_).is_ordered) large.large_->sequence = std::make_unique<Sequence>();
  visit_small(context.writers,
              [&](std::string_view name, const Cell& cell) { large.merge(name, cell, context); });
  large_ = std::move(large.large_);
  small_.clear();
}

}  // namespace joinery::keyspace
