#include "simulator/workload.hpp"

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

// These share the next database.
constexpr std::array kWildKeys{"k", "l", "m"};
constexpr keyspace::Db kWildDb = kKinds.size();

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

Workload::Workload(keyspace::Random& random) : random_(random), audit_(model_, kKinds.size()) {}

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
  const std::size_t number = below(kKinds.size());
  if (is_held(machine, number)) return "";
  const Kind kind = kKinds.at(number);
  Key key = key_at(machine, number);
  Write write = random_write(machine, number, key, kind);
  Reading expected = reading_of(key);
  write.apply_to(expected);
  perform(write, kind, key);
  if (const Reading read = reading_of(key_at(machine, number)); read != expected) {
    throw Violation("{} does not read its own write, {}: it reads {}, not {}", machine.name(),
                    describe(write, kind), read, expected);
  }

  const View view = view_of(machine);
  write.author = machine.ledger().writer();
  write.stamp = {machine.keyspace().clock().time(), write.author};
  write.batch = view.seen.at(write.author);
  model_.record(write, view);
  if (write.verb == Verb::expire) audit_.note_renewal(machine, model_.writes(number).back());
  return describe(write, kind);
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
  const Kind kind = key.kind().value_or(static_cast<Kind>(below(4)));
  const Write write = random_write(machine, kWildDb + index, key, kind);
  perform(write, kind, key);
  return describe(write, kind);
}

void Workload::check(Machine& machine) {
  const View view = view_of(machine);
  for (std::size_t number = 0; number < kKinds.size(); ++number) {
    if (is_held(machine, number)) continue;
    const Key key = key_at(machine, number);
    const Reading read = reading_of(key);
    if (const Reading expected = model_.read(number, view); read != expected) {
      throw Violation("{} reads key {} as {}, and by the writes that it holds should read {}",
                      machine.name(), number, read, expected);
    }
    if (const auto expected = model_.deadline(number, view); key.deadline() != expected) {
      throw Violation("{} gives key {} the deadline {}, and not {}", machine.name(), number,
                      key.deadline().value_or(-1), expected.value_or(-1));
    }
    const auto db = static_cast<keyspace::Db>(number);
    if (machine.keyspace().prepare_size() && machine.keyspace().size(db) != (read.empty() ? 0 : 1))
      throw Violation("{} miscounts key {}", machine.name(), number);
  }
}

std::size_t Workload::observe(Machine& machine) {
  if (!machine.is_up() || !machine.ledger().has_begun()) return 0;
  const ReplicaId& writer = machine.ledger().writer();
  const replication::Run& run = machine.ledger().history().runs.at(writer).back();
  model_.begin_run(run.id, replication::head_in(run.basis, writer));
  return audit_.observe(machine);
}

}  // namespace joinery::simulator
