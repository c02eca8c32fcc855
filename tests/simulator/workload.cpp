#include "simulator/workload.hpp"

#include "keyspace/types/hyperloglog.hpp"

#include <fmt/ranges.h>

namespace joinery::simulator {
namespace {

using keyspace::Key;
using keyspace::Kind;
using keyspace::Place;
using Verb = Write::Verb;

// Each key is in a database of its own, so that a snapshot can stop between any two.
constexpr std::array kKinds{Kind::string, Kind::hash,   Kind::string, Kind::set,
                            Kind::zset,   Kind::string, Kind::hash,   Kind::zset};
constexpr std::size_t kFirstWithDeadlines = 5;

// The typed keys have the next databases, and these share the one after them.
constexpr std::array kWildKeys{"k", "l", "m"};
constexpr keyspace::Db kWildDb = 14;

bool is_held(Machine& machine, std::size_t number) {
  return machine.keyspace().is_held(static_cast<keyspace::Db>(number), "k");
}

Key key_at(Machine& machine, std::size_t number) {
  return machine.keyspace().key(static_cast<keyspace::Db>(number), "k");
}

std::string bytes_of(Kind kind, std::int64_t number) {
  if (kind == Kind::zset)
    return std::string(keyspace::ScoreBytes(static_cast<double>(number)).view());
  return kind == Kind::set ? "" : std::to_string(number);
}

Reading reading_of(const Key& key) {
  const std::optional<Kind> kind = key.kind();
  if (!kind) return {};
  const auto number_in = [](const keyspace::Text& text) {
    return std::stoll("0" + std::string(text.view()));
  };
  if (kind == Kind::string) return {{"", number_in(key.text())}};
  Reading reading;
  key.elements(*kind).for_each([&](keyspace::Element element) {
    reading[std::string(element.name())] =
        kind == Kind::zset ? static_cast<std::int64_t>(element.score()) : number_in(element.text());
  });
  return reading;
}

void perform(const Write& write, Kind kind, Key& key) {
  const Place place{kind, write.element};
  if (write.verb == Verb::put)
    place.is_own() ? key.set(bytes_of(kind, write.number), write.deadline)
                   : key.put(place, bytes_of(kind, write.number));
  if (write.verb == Verb::remove) key.remove(place);
  if (write.verb == Verb::add) key.add(place, {.whole = write.number});
  if (write.verb == Verb::erase) key.erase();
  if (write.verb == Verb::reset) key.reset();
  if (write.verb == Verb::expire) key.set_deadline(write.deadline);
}

std::string describe(const Write& write, Kind kind) {
  static constexpr std::array kNames{"put", "remove", "add", "erase", "reset", "expire"};
  return fmt::format("{} {} {} {} {} {}", kNames.at(static_cast<std::size_t>(write.verb)),
                     name_of(kind), write.key, write.element, write.number,
                     write.deadline ? fmt::format("until {}", *write.deadline) : "");
}

// With the batch that is still open.
View view_of(Machine& machine) {
  VersionVector seen = machine.ledger().applied();
  ++seen.at(machine.ledger().writer()).number;
  return {seen, machine.keyspace().now(), machine.ledger().level()};
}

}  // namespace

Workload::Workload(keyspace::Random& random) : random_(random), audit_(model_, kWildDb) {}

Write Workload::random_write(Machine& machine, std::size_t number, const Key& key, Kind kind) {
  static constexpr std::array kVerbs{Verb::put, Verb::put,    Verb::add,  Verb::add,
                                     Verb::add, Verb::remove, Verb::erase};
  Write write{.verb = below(40) == 0 ? Verb::reset : kVerbs.at(below(kVerbs.size())),
              .key = number};
  if (kind != Kind::string) write.element = std::string(1, "xyz"[below(3)]);
  if (kind != Kind::set) write.number = static_cast<std::int64_t>(below(1000));
  if (kind == Kind::set && write.verb == Verb::add) write.verb = Verb::put;
  if (kind == Kind::string && write.verb == Verb::remove) write.verb = Verb::erase;
  if (number < kFirstWithDeadlines ||
      machine.keyspace().clock_mode() != keyspace::ClockMode::hybrid)
    return write;

  if (key.exists() && below(3) == 0) write = {.verb = Verb::expire, .key = number};
  if (write.sets_deadline() && write.verb != Verb::erase && write.verb != Verb::reset &&
      below(4) != 0)
    write.deadline = machine.keyspace().now() +
                     static_cast<Milliseconds>(below(4) == 0 ? 100'000'000 : below(1500));
  return write;
}

std::string Workload::write(Machine& machine) {
  if (uses_typed_keys && machine.keyspace().level() > keyspace::Level::one)
    return write_typed(machine);
  const std::size_t number = below(kKinds.size());
  if (is_held(machine, number)) return "";
  const Kind kind = kKinds.at(number);
  Key key = key_at(machine, number);
  const Write write = random_write(machine, number, key, kind);
  Reading expected = reading_of(key);
  write.apply_to(expected);
  perform(write, kind, key);
  if (const Reading read = reading_of(key_at(machine, number)); read != expected) {
    throw Violation("{} does not read its own write, {}: it reads {}, not {}", machine.name(),
                    describe(write, kind), read, expected);
  }
  record(machine, write);
  return describe(write, kind);
}

std::string Workload::write_typed(Machine& machine) {
  const std::size_t index = below(typed_keys().size() + 1);
  if (index == typed_keys().size()) return groups_.act(machine, view_of(machine));
  const TypedKey& type = typed_keys()[index];
  const std::size_t number = kKinds.size() + index;
  if (is_held(machine, number)) return "";
  Key key = key_at(machine, number);

  // What is done to any whole key.
  if (const Write write = random_write(machine, number, key, Kind::set);
      write.verb == Verb::reset ||
      (write.sets_deadline() && (type.has_deadlines || !write.deadline) && below(2) == 0)) {
    perform(write, Kind::set, key);
    record(machine, write);
    return describe(write, type.kind);
  }
  std::vector<Write> writes = type.write(key, random_);
  for (std::size_t at = 0; at < writes.size(); ++at) {
    writes[at].key = number;
    record(machine, writes[at], writes.size() - 1 - at);
  }
  return fmt::format("{} {}: {:?}", type.name, number, type.shown_by_key(key));
}

void Workload::record(Machine& machine, Write write, std::uint64_t ticks_ago) {
  const View view = view_of(machine);
  write.author = machine.ledger().writer();
  write.stamp = {machine.keyspace().clock().time() - ticks_ago, write.author};
  write.batch = view.seen.at(write.author);
  model_.record(write, view);
  if (write.verb == Verb::expire) audit_.note_renewal(machine, model_.writes(write.key).back());
}

std::string Workload::write_wildly(Machine& machine) {
  keyspace::Keyspace& keyspace = machine.keyspace();
  if (below(10) == 0) {
    if (keyspace.has_held_keys() || !keyspace.prepare_flush(kWildDb)) return "";
    keyspace.flush(kWildDb);
    if (keyspace.size(kWildDb) != 0) throw Violation("{} has keys after a flush", machine.name());
    return "flush";
  }
  const std::size_t index = below(kWildKeys.size());
  if (keyspace.is_held(kWildDb, kWildKeys.at(index))) return "";
  Key key = keyspace.key(kWildDb, kWildKeys.at(index));
  const TypedKey& type = typed_keys()[below(typed_keys().size())];
  if (uses_typed_keys && keyspace.level() > keyspace::Level::one &&
      key.kind().value_or(type.kind) == type.kind &&
      (type.name != "HyperLogLog" || keyspace::HyperLogLog(key).is_valid())) {
    type.write(key, random_);
    return fmt::format("wild {} {}", type.name, index);
  }
  const Kind kind = key.kind().value_or(kKinds.at(below(kKinds.size())));
  const Write write = random_write(machine, kWildDb + index, key, kind);
  if (traits_of(kind).is_ordered && !write.sets_deadline()) return "";
  perform(write, kind, key);
  return describe(write, kind);
}

void Workload::check(Machine& machine) {
  const View view = view_of(machine);
  for (std::size_t number = 0; number < kKinds.size() + (uses_typed_keys ? typed_keys().size() : 0);
       ++number) {
    if (!is_held(machine, number)) check_key(machine, number, view);
  }
  groups_.check(machine, view);
}

void Workload::check_key(Machine& machine, std::size_t number, const View& view) {
  Key key = key_at(machine, number);
  const Reading expected = model_.read(number, view);
  const auto require_same = [&](const auto& read, const auto& right) {
    if (read == right) return;
    throw Violation("{} reads key {} as {}, and by the writes that it holds should read {}",
                    machine.name(), number, std::tie(read), std::tie(right));
  };
  if (number < kKinds.size()) {
    require_same(reading_of(key), expected);
  } else {
    const TypedKey& type = typed_keys()[number - kKinds.size()];
    require_same(type.shown_by_key(key), type.shown_by_model(expected));
  }
  if (const auto deadline = model_.deadline(number, view); key.deadline() != deadline) {
    throw Violation("{} gives key {} the deadline {}, and not {}", machine.name(), number,
                    key.deadline().value_or(-1), deadline.value_or(-1));
  }
  const auto db = static_cast<keyspace::Db>(number);
  if (machine.keyspace().prepare_size() &&
      machine.keyspace().size(db) != (expected.empty() ? 0 : 1))
    throw Violation("{} miscounts key {}", machine.name(), number);
}

std::size_t Workload::observe(Machine& machine) {
  if (!machine.is_up() || !machine.ledger().has_begun()) return 0;
  const ReplicaId& writer = machine.ledger().writer();
  const replication::Run& run = machine.ledger().history().runs.at(writer).back();
  model_.begin_run(run.id, replication::head_in(run.basis, writer));
  return audit_.observe(machine);
}

}  // namespace joinery::simulator
