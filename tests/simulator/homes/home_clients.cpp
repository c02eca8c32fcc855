#include "simulator/homes/home_clients.hpp"

#include "keyspace/types/list.hpp"
#include "simulator/violation.hpp"

namespace joinery::simulator {

using keyspace::Key;
using keyspace::Kind;

namespace {

// A retirement is like force: it gives up on whatever only that member had, a term included.
Stamp era_of(Machine& machine, const replication::Term& term) {
  std::string name(term.last_forced.writer.name());
  for (const auto& [member, place] : machine.ledger().member_state().roster.members) {
    if (place.is_retired) name += '-' + member;
  }
  return {term.last_forced.time, name};
}

}  // namespace

std::string HomeClients::act(Machine& machine) {
  const std::string prefix = kPrefixes.at(below(4) / 3);
  const std::uint64_t choice = below(10);
  if (choice < 6) {
    use_log(machine, prefix, choice < 3);
    return (choice < 3 ? "append " : "read ") + prefix;
  }
  if (choice == 6) {
    count(machine, prefix);
    return "count " + prefix;
  }
  const std::string key = (below(5) == 0 ? "none:" : prefix) + "wxy"[below(3)];
  world_.front.submit(machine, {key, [this](Machine& at, Key& its) {
                                  write_wildly(its, at.keyspace().now(), below(10) == 0);
                                  return "";
                                }});
  return "write " + key;
}

std::shared_ptr<Operation> HomeClients::use_log(Machine& machine, const std::string& prefix,
                                                bool appends) {
  const std::string name = prefix + "log";
  Keys& keys = keys_[prefix];
  std::string item;
  if (appends && !machine.engine().refusal(engine::Access::write)) {
    item = fmt::format("({})", ++last_item_);
    machine.keyspace().key(1, item).set("guarded");
  }

  struct Run {
    std::optional<Stamp> era;
    bool is_late = false;
  };
  const auto run = std::make_shared<Run>();
  const auto perform = [&keys, name, item, run](Machine& at, Key& key) {
    const replication::HomeTable::Entry* home = at.ledger().homes().over(0, name);
    if (home == nullptr || !home->second.has_home) return std::string();
    run->era = keys.items[item] = era_of(at, home->second);
    run->is_late = home->second.id < keys.latest_term;
    keys.latest_term = std::max(keys.latest_term, home->second.id);
    if (!item.empty()) key.splice(key.text_size(), item);
    return std::string(key.text().view());
  };
  const auto judge = [this, &keys, item, run, known = keys.log.known()](
                         Machine& at, const Operation& operation) {
    if (!run->era) return;
    ++answers;
    keys.log.take_reply(known, *run->era, item, operation.reply);
    if (run->is_late && expects_one_home) throw Violation("two homes serve at once");
    if (!at.is_ready()) return;
    for (const auto& [other, era] : keys.items) {
      if (!other.empty() && era == run->era && operation.reply.find(other) != std::string::npos &&
          !at.keyspace().key(1, other).exists())
        throw Violation("a client of {} sees {}, and not the write before it", at.name(), other);
    }
  };
  return world_.front.submit(machine, {name, perform, judge});
}

void HomeClients::count(Machine& machine, const std::string& prefix) {
  Count& count = keys_[prefix].count;
  world_.front.submit(machine, {prefix + "count",
                                [&count](Machine&, Key& key) {
                                  key.add({}, {.whole = 1});
                                  return std::to_string(++count.made);
                                },
                                [&count](Machine&, const Operation&) { ++count.acknowledged; }});
}

void HomeClients::check_counts(Machine& machine) const {
  for (const auto& [prefix, keys] : keys_) {
    const std::string name = prefix + "count";
    const std::int64_t total =
        std::stoll("0" + std::string(machine.keyspace().key(0, name).text().view()));
    if (total < keys.count.acknowledged || total > keys.count.made) {
      throw Violation("{} is {}, after {} increments of which {} were acknowledged", name, total,
                      keys.count.made, keys.count.acknowledged);
    }
  }
}

// These only have to converge.
void HomeClients::write_wildly(Key& key, Milliseconds now, bool may_reset) {
  const std::string element(1, static_cast<char>('a' + below(3)));
  const Kind kind =
      key.kind().value_or(std::array{Kind::string, Kind::hash, Kind::list}.at(below(3)));
  const std::uint64_t choice = below(8);
  if (may_reset) {
    key.reset();
  } else if (choice == 0) {
    key.erase();
  } else if (choice < 3 && key.exists()) {
    key.set_deadline(below(4) == 0 ? std::nullopt
                                   : std::optional(now + static_cast<Milliseconds>(below(3000))));
  } else if (kind == Kind::string) {
    choice < 5 ? key.set(element) : key.splice(below(40), element);
  } else if (kind == Kind::hash) {
    choice == 3 ? key.remove({kind, element}) : key.put({kind, element}, "1");
  } else if (choice == 3 && key.exists()) {
    keyspace::List(key).pop(keyspace::Side::left, [](std::string_view) {});
  } else {
    keyspace::List(key).push(keyspace::Side::right, std::array<std::string_view, 1>{element});
  }
}

}  // namespace joinery::simulator
