#include "simulator/workload.hpp"

#include <fmt/ranges.h>

namespace joinery::simulator {
namespace {

using keyspace::Key;
using keyspace::Kind;
using keyspace::Place;
using Verb = Write::Verb;

// Each key is in a database of its own, so that a snapshot can stop between any two.
constexpr std::array kKinds{Kind::string, Kind::hash, Kind::string,
                            Kind::set,    Kind::zset, Kind::string};
constexpr std::size_t kWildKeys = 2;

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
    place.is_own() ? key.set(bytes_of(kind, write.number))
                   : key.put(place, bytes_of(kind, write.number));
  if (write.verb == Verb::remove) place.is_own() ? key.erase() : key.remove(place);
  if (write.verb == Verb::add) key.add(place, {.whole = write.number});
  if (write.verb == Verb::erase) key.erase();
  if (write.verb == Verb::reset) key.reset();
}

Write random_write(keyspace::Random& random, std::size_t key, Kind kind) {
  static constexpr std::array kVerbs{Verb::put, Verb::put,    Verb::add,  Verb::add,
                                     Verb::add, Verb::remove, Verb::erase};
  Write write{.verb = random() % 40 == 0 ? Verb::reset : kVerbs.at(random() % kVerbs.size()),
              .key = key};
  if (kind != Kind::string) write.element = std::string(1, "xyz"[random() % 3]);
  if (kind != Kind::set) write.number = static_cast<std::int64_t>(random() % 1000);
  if (kind == Kind::set && write.verb == Verb::add) write.verb = Verb::put;
  return write;
}

std::string describe(const Write& write, Kind kind) {
  static constexpr std::array kNames{"put", "remove", "add", "erase", "reset"};
  return fmt::format("{} {} {} {} {}", kNames.at(static_cast<std::size_t>(write.verb)),
                     name_of(kind), write.key, write.element, write.number);
}

// With the batch that is still open.
VersionVector seen_by(Machine& machine) {
  VersionVector seen = machine.ledger().applied();
  ++seen.at(machine.ledger().writer()).number;
  return seen;
}

}  // namespace

std::string Workload::write(Machine& machine) {
  const std::size_t number = below(kKinds.size());
  const Kind kind = kKinds.at(number);
  Write write = random_write(random_, number, kind);
  Key key = key_at(machine, number);
  Reading expected = reading_of(key);
  write.apply_to(expected);
  perform(write, kind, key);
  if (const Reading read = reading_of(key_at(machine, number)); read != expected) {
    throw Violation("{} does not read its own write, {}: it reads {}, not {}", machine.name(),
                    describe(write, kind), read, expected);
  }

  const VersionVector seen = seen_by(machine);
  write.stamp = {machine.keyspace().clock().time(), machine.ledger().writer()};
  write.batch = seen.at(write.stamp.writer);
  model_.record(write, seen);
  return describe(write, kind);
}

std::string Workload::write_wildly(Machine& machine) {
  const std::size_t number = kKinds.size() + below(kWildKeys);
  Key key = key_at(machine, number);
  const Kind kind = key.kind().value_or(static_cast<Kind>(below(4)));
  const auto life = static_cast<Milliseconds>(below(4) == 0 ? 100'000'000 : below(1500));
  const std::uint64_t choice = machine.clock_mode == keyspace::ClockMode::hybrid ? below(8) : 7;
  if (choice == 0) {
    key.set("1", machine.keyspace().now() + life);
    return fmt::format("set {} for {} ms", number, life);
  }
  if (choice <= 3 && key.exists()) {
    key.set_deadline(choice == 3 ? std::nullopt : std::optional(machine.keyspace().now() + life));
    return choice == 3 ? fmt::format("persist {}", number)
                       : fmt::format("expire {} in {} ms", number, life);
  }
  const Write write = random_write(random_, number, kind);
  perform(write, kind, key);
  return describe(write, kind);
}

void Workload::check(Machine& machine) {
  const VersionVector seen = seen_by(machine);
  for (std::size_t key = 0; key < kKinds.size(); ++key) {
    const Reading read = reading_of(key_at(machine, key));
    if (const Reading expected = model_.read(key, seen); read != expected) {
      throw Violation("{} reads key {} as {}, and by the writes that it holds should read {}",
                      machine.name(), key, read, expected);
    }
  }
}

void Workload::note_run(Machine& machine) {
  if (!machine.is_up() || !machine.ledger().has_begun()) return;
  const ReplicaId& writer = machine.ledger().writer();
  const replication::Run& run = machine.ledger().history().runs.at(writer).back();
  model_.begin_run(run.id, replication::head_in(run.basis, writer));
}

}  // namespace joinery::simulator
