// Adding places and asking about them. geo_searches.cpp has the searches.

#include "commands/geo_words.hpp"
#include "commands/table.hpp"

namespace joinery::commands {
namespace {

// It is a ZADD with other words.
void add_places(Call& call) {
  std::size_t first = 2;
  bool if_missing = false;
  bool if_present = false;
  for (; call.is(first, "nx") || call.is(first, "xx") || call.is(first, "ch"); ++first) {
    if_missing |= call.is(first, "nx");
    if_present |= call.is(first, "xx");
  }
  require((call.size() - first) % 3 == 0 && !(if_missing && if_present), kSyntaxError);

  std::vector<std::string> scores;
  for (std::size_t at = first; at < call.size(); at += 3)
    scores.push_back(score_text(geo::score_of(point_at(call, at))));
  std::vector<std::string_view> words(call.words.begin(),
                                      call.words.begin() + static_cast<std::ptrdiff_t>(first));
  for (std::size_t index = 0; index < scores.size(); ++index)
    words.insert(words.end(), {scores[index], call[first + (3 * index) + 2]});
  Call addition = call;
  addition.words = words;
  command_named("zadd")->run(addition);
}

void get_points(Call& call) {
  const Key key = call.key(1, kSortedSet);
  call.reply.array(call.size() - 2);
  for (const std::string_view name : call.words.subspan(2)) {
    const std::optional<geo::Point> point = point_of_member(key, name);
    point ? reply_point(call.reply, *point) : call.reply.null_array();
  }
}

void get_hashes(Call& call) {
  const Key key = call.key(1, kSortedSet);
  call.reply.array(call.size() - 2);
  for (const std::string_view name : call.words.subspan(2)) {
    const std::optional<geo::Point> point = point_of_member(key, name);
    point ? call.reply.bulk(geo::hash_text(*point)) : call.reply.null();
  }
}

void get_distance(Call& call) {
  require(call.size() <= 5, kSyntaxError);
  const double unit = call.size() == 5 ? metres_in_unit(call, 4) : 1;
  const Key key = call.key(1, kSortedSet);
  const std::optional<geo::Point> from = point_of_member(key, call[2]);
  const std::optional<geo::Point> to = point_of_member(key, call[3]);
  if (from && to) {
    reply_distance(call.reply, geo::distance(*from, *to) / unit);
  } else {
    call.reply.null();
  }
}

}  // namespace

Family geo_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"geoadd", -5, add_places, kGrows, one_key(kRW | kUpdate)},
      {"geodist", -4, get_distance, kReads, one_key(kRO | kAccess)},
      {"geohash", -2, get_hashes, kReads, one_key(kRO | kAccess)},
      {"geopos", -2, get_points, kReads, one_key(kRO | kAccess)},
  });
  return {kCommands, Category::geo};
}

}  // namespace joinery::commands
