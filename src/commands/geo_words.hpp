#pragma once

// Points and lengths, as the geo commands take them and reply with them.

#include "commands/geohash.hpp"
#include "commands/numbers.hpp"
#include "commands/scored.hpp"

#include <fmt/format.h>

namespace joinery::commands {

inline geo::Point point_at(const Call& call, std::size_t at) {
  const geo::Point point{call.score(at), call.score(at + 1)};
  if (point.is_valid()) return point;
  throw Error(fmt::format("ERR invalid longitude,latitude pair {:f},{:f}", point.longitude,
                          point.latitude));
}

inline double metres_in_unit(const Call& call, std::size_t at) {
  for (const auto& [unit, metres] :
       {std::pair("m", 1.0), {"km", 1000.0}, {"ft", 0.3048}, {"mi", 1609.34}}) {
    if (call.is(at, unit)) return metres;
  }
  throw Error("ERR unsupported unit provided. please use M, KM, FT, MI");
}

inline std::optional<geo::Point> point_of_member(const Key& key, std::string_view name) {
  const std::optional<Element> element = key.elements(kSortedSet).find(name);
  return element ? std::optional(geo::point_of(element->score())) : std::nullopt;
}

inline void reply_point(Reply& reply, geo::Point point) {
  reply.array(2);
  reply.decimal(float_text(point.longitude));
  reply.decimal(float_text(point.latitude));
}

inline void reply_distance(Reply& reply, double distance) {
  reply.bulk(fmt::format("{:.4f}", distance));
}

}  // namespace joinery::commands
