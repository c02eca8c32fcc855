#include "keyspace/digest.hpp"

#include "keyspace/types/list_cells.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace joinery::keyspace {
namespace {

Uint128 chained(Uint128 before, std::string_view bytes) {
  const auto seed = static_cast<std::uint64_t>(before) ^ static_cast<std::uint64_t>(before >> 64U);
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
  return (Uint128{hash.high64} << 64U) | hash.low64;
}

// A sum, so that the order of keys and elements does not matter.
Uint128 digest_of(Db db, std::string_view name, Kind kind, const Key& key) {
  std::string head{static_cast<char>(db), static_cast<char>(traits_of(kind).code)};
  append_varint(head, static_cast<std::uint64_t>(key.deadline().value_or(-1)));
  const Uint128 start = chained(chained(0, head), name);
  if (kind == Kind::string) return chained(start, key.text().view());

  if (traits_of(kind).is_ordered) {
    Uint128 chain = start;
    key.elements(kind).visit_from(0, Direction::forward, [&](const Item& item) {
      chain = kind == Kind::list
                  ? chained(chain, list_cells::element_in(item.value))
                  : chained(chained(chained(chain, item.name), item.heading), item.value);
      return true;
    });
    return chain;
  }
  Uint128 sum = 0;
  key.elements(kind).for_each([&](Element element) {
    const Uint128 named = chained(start, element.name());
    sum += kind == Kind::zset ? chained(named, ScoreBytes(element.score()).view())
                              : chained(named, element.text().view());
  });
  return sum;
}

}  // namespace

Uint128 digest(Keyspace& keyspace) {
  Uint128 sum = 0;
  for (Db db = 0; db < kDatabases; ++db) {
    keyspace.scan(db, 0, SIZE_MAX, [&](std::string_view name, Kind kind) {
      sum += digest_of(db, name, kind, keyspace.key(db, name));
    });
  }
  return sum;
}

std::uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace joinery::keyspace
