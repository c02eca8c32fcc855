#pragma once

// The messages of joinery.proto for the dotted types.

#include <joinery/detail/fingerprints.hpp>
#include <joinery/detail/formats.hpp>
#include <joinery/disable_wins_flag.hpp>
#include <joinery/enable_wins_flag.hpp>
#include <joinery/mv_register.hpp>
#include <joinery/or_map.hpp>
#include <joinery/or_set.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace joinery::detail {

/// A `Context` message, and the dots of a store, which name replicas by their place in it.
class ContextFormat {
 public:
  static std::string write(const CausalContext& context);
  static CausalContext read(std::string_view message);

  /// The context must outlive this.
  explicit ContextFormat(const CausalContext& context) : context_(context) {}

  /// The dots are in order, and in the context.
  [[nodiscard]] std::vector<std::uint64_t> pack(std::span<const Dot> dots) const;

  /// Throws unless each dot is in the context, and has not been unpacked before.
  std::vector<Dot> unpack(std::span<const std::uint64_t> steps);

 private:
  const CausalContext& context_;
  std::vector<CounterSet> unpacked_;  // By replica.
};

template <class Type>
struct StoreFormat;

template <class Type>
std::string write_store(const typename Type::Store& store, const ContextFormat& context) {
  using Stored = StoreFormat<Type>;
  return Writer().bytes(Stored::kMember.field, Stored::write(store, context)).take();
}

template <class Type>
typename Type::Store read_store(std::string_view message, ContextFormat& context) {
  using Stored = StoreFormat<Type>;
  Reader reader(Reader(message).only(Stored::kMember.field, Stored::kMember.name));
  typename Type::Store store = Stored::read(reader, context);
  reader.finish();
  return store;
}

template <class T, class Store = DotStore<T>>
struct WritesFormat {
  static std::string write(const Store& store, const ContextFormat& context) {
    Dots dots = store.dots();
    std::ranges::sort(dots);
    Writer writer;
    writer.numbers(1, context.pack({dots.data(), dots.size()}));
    for (const Dot& dot : dots) writer.bytes(2, to_bytes<T>(store.find(dot)->value));
    return writer.take();
  }
  static Store read(Reader& reader, ContextFormat& context) {
    Store store;
    for (Dot& dot : context.unpack(reader.numbers(1))) {
      const auto value = reader.optional_bytes(2);
      if (!value) throw DecodeError("a dot has no value");
      store.insert(std::move(dot), from_bytes<T>(*value));
    }
    return store;
  }
};

template <class T>
struct StoreFormat<OrSet<T>> : WritesFormat<T, SetStore<T>> {
  static constexpr Member kMember{.field = 1, .name = "OrSet"};
};

template <class T>
struct StoreFormat<MvRegister<T>> : WritesFormat<T> {
  static constexpr Member kMember{.field = 2, .name = "MvRegister"};
};

template <>
struct StoreFormat<joinery::EnableWinsFlag> : WritesFormat<bool> {
  static constexpr Member kMember{.field = 3, .name = "EnableWinsFlag"};
};

template <>
struct StoreFormat<joinery::DisableWinsFlag> : WritesFormat<bool> {
  static constexpr Member kMember{.field = 4, .name = "DisableWinsFlag"};
};

template <class Key, class Value>
struct StoreFormat<OrMap<Key, Value>> {
  using Store = typename OrMap<Key, Value>::Store;
  static constexpr Member kMember{.field = 5, .name = "OrMap"};

  static std::string write(const Store& store, const ContextFormat& context) {
    Writer writer;
    for (const auto& [key, inner] : by_encoded_key(store.entries())) {
      writer.bytes(1, Writer().bytes(1, key).bytes(2, write_store<Value>(*inner, context)).take());
    }
    return writer.take();
  }
  static Store read(Reader& reader, ContextFormat& context) {
    typename Store::Entries entries;
    while (const auto message = reader.optional_bytes(1)) {
      Reader fields(*message);
      Key key = from_bytes<Key>(fields.bytes(1));
      auto inner = read_store<Value>(fields.bytes(2), context);
      fields.finish();
      require(inner.size() > 0, "a key holds nothing");
      require(entries.emplace(std::move(key), std::move(inner)).second, "a key is repeated");
    }
    return Store(std::move(entries));
  }
};

template <class T>
std::uint64_t hash_of_stored(const T& value) {
  return checksum(to_bytes(value));
}

template <class Key, class Rest>
std::uint64_t hash_of_stored(const Keyed<Key, Rest>& value) {
  return mix({hash_of_stored(value.key), hash_of_stored(value.rest)});
}

template <DottedType Type>
struct Format<Type> {
  static constexpr Member kMember{.field = 9, .name = StoreFormat<Type>::kMember.name};
  static std::string write(const Type& state) {
    return Writer()
        .bytes(1, ContextFormat::write(state.context_))
        .bytes(2, write_store<Type>(state.store_, ContextFormat(state.context_)))
        .take();
  }
  static Type read(Reader& reader) {
    Type state;
    state.context_ = ContextFormat::read(reader.bytes(1));
    ContextFormat context(state.context_);
    state.store_ = read_store<Type>(reader.bytes(2), context);
    return state;
  }
  static Fingerprints fingerprints(const Type& state, const Summary& peer) {
    Fingerprints sums;
    state.store_.for_each([&](const Dot& dot, const auto& value) {
      if (!SummaryParts::seen(peer).contains(dot) || SummaryParts::removed(peer).contains(dot))
        return;
      sums[dot.replica] += mix({dot.counter, hash_of_stored(value)});
    });
    return sums;
  }
};

template <>
struct Format<Summary> {
  static constexpr Member kMember{.field = 10, .name = "Summary"};
  static std::string write(const Summary& summary);
  static Summary read(Reader& reader);
};

}  // namespace joinery::detail
