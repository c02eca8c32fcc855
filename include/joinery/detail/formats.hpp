#pragma once

// The messages of joinery.proto for the types without dots. Each Format names its member of
// `State`.

#include <joinery/bounded_counter.hpp>
#include <joinery/detail/wire.hpp>
#include <joinery/epoch.hpp>
#include <joinery/g_set.hpp>
#include <joinery/lww_map.hpp>
#include <joinery/pn_counter.hpp>
#include <joinery/two_phase_set.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace joinery::detail {

struct Member {
  Field field;
  std::string_view name;
};

/// A document writes straight into the message, which saves a keystroke's delta a copy.
template <class State>
void write_state(const State& state, Writer& message) {
  if constexpr (requires { Format<State>::write(state, message); }) {
    const std::size_t start = message.open(Format<State>::kMember.field);
    Format<State>::write(state, message);
    message.close(start);
  } else {
    message.bytes(Format<State>::kMember.field, Format<State>::write(state));
  }
}

template <class State>
std::string write_state(const State& state) {
  Writer message;
  write_state(state, message);
  return message.take();
}

template <class Type>
Type read_message(std::string_view message) {
  Reader reader(message);
  Type value = Format<Type>::read(reader);
  reader.finish();
  return value;
}

template <class State>
State read_state(std::string_view message) {
  constexpr Member kMember = Format<State>::kMember;
  return read_message<State>(Reader(message).only(kMember.field, kMember.name));
}

/// For a state whose stamps no clock needs to see yet.
template <class State>
void merge_unclocked(State& state, const State& other) {
  if constexpr (Stamped<State>) {
    LamportClock unused({});
    state.merge(other, unused);
  } else {
    state.merge(other);
  }
}

/// A map's entries in the order of their encoded keys, which every language can reproduce.
template <class Key, class T>
std::map<std::string, const T*> by_encoded_key(const KeyMap<Key, T>& entries) {
  std::map<std::string, const T*> sorted;
  for (const auto& [key, value] : entries) sorted.emplace(to_bytes<Key>(key), &value);
  return sorted;
}

template <class T>
void write_elements(Writer& writer, Field field, const ElementSet<T>& elements) {
  std::vector<std::string> sorted;
  sorted.reserve(elements.size());
  for (const T& element : elements) sorted.push_back(to_bytes<T>(element));
  std::ranges::sort(sorted);
  for (const std::string& element : sorted) writer.bytes(field, element);
}

template <class T>
ElementSet<T> read_elements(Reader& reader, Field field) {
  ElementSet<T> elements;
  while (const auto bytes = reader.optional_bytes(field)) {
    T element = from_bytes<T>(*bytes);
    if (holds_nan(element)) {
      elements.insert_nan(*bytes, element);  // Version 1 lets these repeat.
    } else {
      require(elements.insert(std::move(element)), "an element is repeated");
    }
  }
  return elements;
}

/// A state of the user's own, through its `Codec`.
template <class State>
struct Format {
  static constexpr Member kMember{.field = 15, .name = "a state with its own Codec"};
  static std::string write(const State& state) {
    return Writer().bytes(1, to_bytes<State>(state)).take();
  }
  static State read(Reader& reader) { return from_bytes<State>(reader.bytes(1)); }
};

template <class State>
struct Format<Epoch<State>> {
  static constexpr Member kMember{.field = 1, .name = "Epoch"};
  static std::string write(const Epoch<State>& epoch) {
    return Writer().number(1, epoch.number_).bytes(2, write_state(epoch.state_)).take();
  }
  static Epoch<State> read(Reader& reader) {
    const std::uint64_t number = reader.number(1);
    return {number, read_state<State>(reader.bytes(2))};
  }
};

template <>
struct Format<GCounter> {
  static constexpr Member kMember{.field = 2, .name = "GCounter"};
  static std::string write(const GCounter& counter);
  static GCounter read(Reader& reader);
};

template <>
struct Format<PnCounter> {
  static constexpr Member kMember{.field = 3, .name = "PnCounter"};
  static std::string write(const PnCounter& counter);
  static PnCounter read(Reader& reader);
};

template <>
struct Format<BoundedCounter> {
  static constexpr Member kMember{.field = 4, .name = "BoundedCounter"};
  static std::string write(const BoundedCounter& counter);
  static BoundedCounter read(Reader& reader);
};

template <class T>
struct Format<GSet<T>> {
  static constexpr Member kMember{.field = 5, .name = "GSet"};
  static std::string write(const GSet<T>& set) {
    Writer writer;
    write_elements(writer, 1, set.elements_);
    return writer.take();
  }
  static GSet<T> read(Reader& reader) {
    GSet<T> set;
    set.elements_ = read_elements<T>(reader, 1);
    return set;
  }
};

template <class T>
struct Format<TwoPhaseSet<T>> {
  static constexpr Member kMember{.field = 6, .name = "TwoPhaseSet"};
  static std::string write(const TwoPhaseSet<T>& set) {
    Writer writer;
    write_elements(writer, 1, set.held_);
    write_elements(writer, 2, set.removed_);
    return writer.take();
  }
  static TwoPhaseSet<T> read(Reader& reader) {
    TwoPhaseSet<T> set;
    set.held_ = read_elements<T>(reader, 1);
    set.removed_ = read_elements<T>(reader, 2);
    for (const T& element : set.removed_) {
      require(!set.contains(element), "an element is both held and removed");
    }
    return set;
  }
};

template <class T>
struct Format<LwwRegister<T>> {
  static constexpr Member kMember{.field = 7, .name = "LwwRegister"};
  static std::string write(const LwwRegister<T>& entry) {
    Writer writer;
    if (entry.stamp_.time != 0) write_with(writer.bytes(1, entry.stamp_.writer.name()), 2, entry);
    return writer.take();
  }
  static LwwRegister<T> read(Reader& reader) {
    const ReplicaId writer = reader.bytes(1);
    LwwRegister<T> entry = read_with(reader, 2, writer);
    require(entry.stamp_.time != 0 || (entry.stamp_ == Stamp() && !entry.value_),
            "a write has time 0");
    return entry;
  }

  // The time and the value, at `first` and the field after it.
  static void write_with(Writer& writer, Field first, const LwwRegister<T>& entry) {
    writer.number(first, entry.stamp_.time);
    if (entry.value_) writer.bytes(first + 1, to_bytes<T>(*entry.value_));
  }
  static LwwRegister<T> read_with(Reader& reader, Field first, const ReplicaId& writer) {
    LwwRegister<T> entry;
    entry.stamp_ = {.time = reader.number(first), .writer = writer};
    if (const auto value = reader.optional_bytes(first + 1)) entry.value_ = from_bytes<T>(*value);
    return entry;
  }
};

template <class Key, class T>
struct Format<LwwMap<Key, T>> {
  static constexpr Member kMember{.field = 8, .name = "LwwMap"};
  static std::string write(const LwwMap<Key, T>& map) {
    Writer writer;
    std::map<ReplicaId, std::size_t> writers;
    const auto entries = by_encoded_key(map.registers_);
    for (const auto& [key, entry] : entries) {
      const ReplicaId& name = entry->stamp().writer;
      if (writers.emplace(name, writers.size()).second) writer.bytes(1, name.name());
    }
    for (const auto& [key, entry] : entries) {
      Writer fields;
      fields.bytes(1, key).number(2, writers.at(entry->stamp().writer));
      Format<LwwRegister<T>>::write_with(fields, 3, *entry);
      writer.bytes(2, fields.take());
    }
    return writer.take();
  }
  static LwwMap<Key, T> read(Reader& reader) {
    std::vector<ReplicaId> writers;
    while (const auto name = reader.optional_bytes(1)) writers.emplace_back(*name);
    LwwMap<Key, T> map;
    while (const auto message = reader.optional_bytes(2)) {
      Reader fields(*message);
      Key key = from_bytes<Key>(fields.bytes(1));
      const std::uint64_t writer = fields.number(2);
      require(writer < writers.size(), "a write names a writer that is not listed");
      LwwRegister<T> entry = Format<LwwRegister<T>>::read_with(fields, 3, writers[writer]);
      fields.finish();
      require(entry.stamp().time != 0, "a write has time 0");
      if (entry.value()) ++map.size_;
      require(map.registers_.emplace(std::move(key), std::move(entry)).second, "a key is repeated");
    }
    return map;
  }
};

}  // namespace joinery::detail
