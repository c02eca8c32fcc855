#include "commands/numbers.hpp"
#include "commands/stream_words.hpp"
#include "commands/table.hpp"
#include "keyspace/digest.hpp"
#include "keyspace/types/list_cells.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

// The kind of the cell that an element's name means: what the key reads as, or else what holds one.
Kind kind_of_element(const Key& key, std::string_view name) {
  if (const auto shown = key.kind(); shown && shown != Kind::string) return *shown;
  for (const Kind kind : {Kind::set, Kind::zset}) {
    if (!key.cell({kind, name}).is_blank()) return kind;
  }
  return Kind::hash;
}

class Inspection {
 public:
  Inspection(Reply& reply, Kind kind) : reply_(reply), kind_(kind) {}

  void write(const Key& key, const keyspace::Cell& cell) {
    reply_.map(9);
    const std::optional<Kind> shown = key.kind();
    field("type").bulk(shown ? name_of(*shown) : "none");
    if (kind_ == Kind::string && key.has_overlays()) {
      field("value").bulk(key.text().view());
    } else {
      cell.exists() ? value(field("value"), cell) : field("value").null();
    }
    cell.base.value() ? value(field("register"), {.base = cell.base}) : field("register").null();
    stamp(cell.base.stamp());
    field("epoch").integer(key.epoch());
    field("slots").array(cell.slots.size());
    for (const keyspace::Slot& slot : cell.slots) describe(slot);
    const std::optional<Milliseconds> deadline = key.deadline();
    deadline ? field("deadline").integer(*deadline) : field("deadline").null();
    field("hidden").list(hidden_under(key));
  }

 private:
  static std::vector<std::string_view> hidden_under(const Key& key) {
    std::vector<std::string_view> kinds;
    for (const Kind kind : keyspace::kCollectionTypes) {
      if (key.kind() != kind && !key.elements(kind).empty()) kinds.push_back(name_of(kind));
    }
    return kinds;
  }

  Reply& field(std::string_view name) {
    reply_.bulk(name);
    return reply_;
  }

  void value(Reply& reply, const keyspace::Cell& cell) const {
    if (kind_ == Kind::zset) {
      reply.bulk(score_text(cell.score()));
    } else if (kind_ == Kind::list) {
      reply.bulk(keyspace::list_cells::element_in(cell.text().view()));
    } else if (kind_ == Kind::stream) {
      reply_fields(reply, keyspace::stream_cells::Fields::read(cell.text().view()));
    } else {
      reply.bulk(cell.text().view());
    }
  }

  void stamp(const Stamp& stamp) {
    field("clock").integer(stamp.time);
    field("writer").bulk(stamp.writer.name());
  }

  void describe(const keyspace::Slot& slot) {
    reply_.map(4);
    stamp(slot.born);
    field("version").integer(slot.version);
    value(field("total"), {.slots = {slot}});
  }

  Reply& reply_;
  Kind kind_;
};

// A list's element is asked for by its index, and a stream's entry by its id.
std::string cell_name(const Call& call, const Key& key, Kind kind) {
  using keyspace::stream_cells::Part;
  if (kind == Kind::stream)
    return keyspace::stream_cells::with_id(prefix_of(Part::entry), stream_id(call, 2));
  if (kind != Kind::list) return std::string(call[2]);
  const keyspace::Elements items = key.elements(kind);
  const std::int64_t index = call.integer(2);
  return items.name_at(static_cast<std::size_t>(index) + (index < 0 ? items.size() : 0));
}

void inspect(Call& call) {
  if (call.size() > 3) throw wrong_arity("crdt.inspect");
  Key key = call.key(1);
  key.page_in({});
  for (const Kind each : {Kind::hash, Kind::set, Kind::zset}) {
    if (call.size() == 3) key.page_in({each, call[2]});
  }
  const Kind kind = call.size() == 3 ? kind_of_element(key, call[2]) : Kind::string;
  const std::string name = call.size() == 3 ? cell_name(call, key, kind) : "";
  const Place place{kind, name};
  key.page_in(place);
  Inspection(call.reply, place.kind).write(key, key.cell(place));
}

void reset_key(Call& call) {
  Key key = call.key(1);
  const bool existed = key.exists();
  call.reply.integer(key.reset());
  if (existed) call.notify(keyspace::kDeleted, key);
}

void get_digest(Call& call) { call.reply.bulk(fmt::format("{:032x}", digest(call.keyspace))); }

}  // namespace

Family crdt_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"crdt.digest", 1, get_digest, kReads | kEveryDatabase | kDangerous},
      {"crdt.inspect", -2, inspect, kShowsDormant, one_key(kRO | kAccess)},
      {"crdt.reset", 2, reset_key, kGrows, one_key(kRW | kDelete)},
  });
  return {kCommands, Category::keyspace};
}

}  // namespace joinery::commands
