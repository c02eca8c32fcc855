#include "commands/numbers.hpp"
#include "commands/table.hpp"
#include "keyspace/digest.hpp"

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
    cell.exists() ? value(field("value"), cell) : field("value").null();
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
    for (const Kind kind : {Kind::hash, Kind::set, Kind::zset}) {
      if (key.kind() != kind && !key.elements(kind).empty()) kinds.push_back(name_of(kind));
    }
    return kinds;
  }

  Reply& field(std::string_view name) {
    reply_.bulk(name);
    return reply_;
  }

  void value(Reply& reply, const keyspace::Cell& cell) const {
    kind_ == Kind::zset ? reply.bulk(score_text(cell.score())) : reply.bulk(cell.text().view());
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

void inspect(Call& call) {
  if (call.size() > 3) throw wrong_arity("crdt.inspect");
  Key key = call.key(1);
  key.page_in({});
  for (const Kind kind : {Kind::hash, Kind::set, Kind::zset}) {
    if (call.size() == 3) key.page_in({kind, call[2]});
  }
  const Place place = call.size() == 3 ? Place{kind_of_element(key, call[2]), call[2]} : Place();
  Inspection(call.reply, place.kind).write(key, key.cell(place));
}

void get_digest(Call& call) { call.reply.bulk(fmt::format("{:032x}", digest(call.keyspace))); }

}  // namespace

Family crdt_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"crdt.digest", 1, get_digest, kReads | kEveryDatabase | kDangerous},
      {"crdt.inspect", -2, inspect, kShowsDormant, one_key(kRO | kAccess)},
      {"crdt.reset", 2, [](Call& call) { call.reply.integer(call.key(1).reset()); }, kGrows,
       one_key(kRW | kDelete)},
  });
  return {kCommands, Category::keyspace};
}

}  // namespace joinery::commands
