#include "commands/geo_words.hpp"
#include "commands/table.hpp"

namespace joinery::commands {
namespace {

// GEOSEARCH has keywords for the centre and the shape. The older commands have them in fixed
// places.
enum class Centre : std::uint8_t { by_keyword, point, member };

class GeoSearch {
 public:
  GeoSearch(const Call& call, Centre centre, bool may_store)
      : call_(call),
        has_keywords_(centre == Centre::by_keyword),
        may_store_(may_store),
        target_at_(has_keywords_ && may_store ? 1 : 0),
        key_(call.key(target_at_ + 1, kSortedSet)) {
    std::size_t at = target_at_ + 2;
    if (centre == Centre::point) at = take_radius(take_point(at));
    if (centre == Centre::member) at = key_.exists() ? take_radius(take_member(at)) : at + 3;
    while (at < call.size()) at = take_option(at);
    check();
  }

  void run() const {
    std::vector<Found> found = search();
    if (order_ != Order::none || (count_ != SIZE_MAX && !takes_any_)) {
      std::ranges::stable_sort(found, {}, &Found::distance);
      if (order_ == Order::descending) std::ranges::reverse(found);
    }
    if (found.size() > count_) found.resize(count_);
    target_at_ == 0 ? reply_with(found) : store(found);
  }

 private:
  enum class Order : std::uint8_t { none, ascending, descending };

  struct Found {
    std::string_view name;
    double score = 0;
    double distance = 0;  // In the command's unit.
  };

  // Each of these returns the word after those that it has taken.

  std::size_t take_point(std::size_t at) {
    shape_.centre = point_at(call_, at);
    has_point_ = true;
    return at + 2;
  }

  std::size_t take_member(std::size_t at) {
    const std::optional<geo::Point> point = point_of_member(key_, call_[at]);
    require(point || !key_.exists(), "ERR could not decode requested zset member");
    shape_.centre = point.value_or(geo::Point());
    has_member_ = true;
    return at + 1;
  }

  std::size_t take_radius(std::size_t at) {
    const double radius = call_.score(at, "ERR need numeric radius");
    require(radius >= 0, "ERR radius cannot be negative");
    unit_ = metres_in_unit(call_, at + 1);
    shape_.radius = radius * unit_;
    return at + 2;
  }

  std::size_t take_box(std::size_t at) {
    const double width = call_.score(at, "ERR need numeric width");
    const double height = call_.score(at + 1, "ERR need numeric height");
    require(width >= 0 && height >= 0, "ERR height or width cannot be negative");
    unit_ = metres_in_unit(call_, at + 2);
    shape_.width = width * unit_;
    shape_.height = height * unit_;
    has_box_ = true;
    return at + 3;
  }

  std::size_t take_option(std::size_t at) {
    for (const auto& [keyword, option] : {std::pair("withdist", &with_distance_),
                                          {"withhash", &with_hash_},
                                          {"withcoord", &with_point_},
                                          {"any", &takes_any_}}) {
      if (!call_.is(at, keyword)) continue;
      *option = true;
      return at + 1;
    }
    if (call_.is(at, "asc") || call_.is(at, "desc")) {
      order_ = call_.is(at, "asc") ? Order::ascending : Order::descending;
      return at + 1;
    }
    if (call_.is_option(at, "count")) {
      require(call_.integer(at + 1) > 0, "ERR COUNT must be > 0");
      count_ = static_cast<std::size_t>(call_.integer(at + 1));
      return at + 2;
    }
    if (has_keywords_) return take_keyword(at);
    stores_distance_ = call_.is_option(at, "storedist");
    require(may_store_ && (stores_distance_ || call_.is_option(at, "store")), kSyntaxError);
    target_at_ = at + 1;
    return at + 2;
  }

  std::size_t take_keyword(std::size_t at) {
    const auto is = [&](std::string_view keyword, std::size_t values) {
      return call_.is(at, keyword) && at + values < call_.size();
    };
    if (is("frommember", 1) && !has_point_) return take_member(at + 1);
    if (is("fromlonlat", 2) && !has_member_) return take_point(at + 1);
    if (is("byradius", 2) && !has_box_) return take_radius(at + 1);
    if (is("bybox", 3) && !shape_.radius) return take_box(at + 1);
    require(may_store_ && is("storedist", 0), kSyntaxError);
    stores_distance_ = true;
    return at + 1;
  }

  void check() const {
    if (target_at_ != 0 && (with_distance_ || with_hash_ || with_point_)) {
      throw Error(
          fmt::format("ERR {} is not compatible with WITHDIST, WITHHASH and WITHCOORD options",
                      has_keywords_ ? "GEOSEARCHSTORE" : "STORE option in GEORADIUS"));
    }
    if (has_keywords_ && !has_point_ && !has_member_)
      throw Error(fmt::format("ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for {}",
                              call_[0]));
    if (has_keywords_ && !shape_.radius && !has_box_)
      throw Error(
          fmt::format("ERR exactly one of BYRADIUS and BYBOX can be specified for {}", call_[0]));
    require(!takes_any_ || count_ != SIZE_MAX, "ERR the ANY argument requires COUNT argument");
  }

  [[nodiscard]] std::vector<Found> search() const {
    constexpr std::size_t kLookedAtOnce = 256;
    const Elements elements = key_.elements(kSortedSet);
    const auto rank_of = [&](double bound) {
      return elements.count_before([&](std::string_view, double score) { return score < bound; });
    };
    std::vector<Found> found;
    const auto is_enough = [&] { return takes_any_ && found.size() >= count_; };
    const auto look_at = [&](std::string_view name, double score) {
      const std::optional<double> metres = shape_.distance_to(geo::point_of(score));
      if (metres && !is_enough()) found.push_back({name, score, *metres / unit_});
    };
    for (const auto& [lowest, past] : shape_.score_ranges()) {
      for (std::size_t rank = rank_of(lowest), end = rank_of(past); rank < end && !is_enough();
           rank += kLookedAtOnce)
        elements.visit_ranks(rank, std::min(end, rank + kLookedAtOnce), /*reversed=*/false,
                             look_at);
    }
    return found;
  }

  void reply_with(const std::vector<Found>& found) const {
    Reply& reply = call_.reply;
    const std::size_t details =
        std::size_t{with_distance_} + std::size_t{with_hash_} + std::size_t{with_point_};
    reply.array(found.size());
    for (const auto& [name, score, distance] : found) {
      if (details > 0) reply.array(1 + details);
      reply.bulk(name);
      if (with_distance_) reply_distance(reply, distance);
      if (with_hash_) reply.integer(static_cast<std::int64_t>(score));
      if (with_point_) reply_point(reply, geo::point_of(score));
    }
  }

  void store(const std::vector<Found>& found) const {
    std::vector<Scored> elements;
    for (const auto& [name, score, distance] : found)
      elements.push_back({stores_distance_ ? distance : score, std::string(name)});
    store_scored(call_, elements, has_keywords_ ? "geosearchstore" : "georadiusstore", target_at_);
  }

  const Call& call_;
  bool has_keywords_;
  bool may_store_;
  std::size_t target_at_;  // 0 if it stores nothing.
  Key key_;

  geo::Shape shape_;
  double unit_ = 1;  // In metres.
  bool has_point_ = false;
  bool has_member_ = false;
  bool has_box_ = false;

  Order order_ = Order::none;
  std::size_t count_ = SIZE_MAX;
  bool takes_any_ = false;
  bool with_distance_ = false;
  bool with_hash_ = false;
  bool with_point_ = false;
  bool stores_distance_ = false;
};

template <Centre Given, bool MayStore>
void search_places(Call& call) {
  GeoSearch(call, Given, MayStore).run();
}

template <int FirstOption>
bool find_radius_keys(Words words, KeyVisitor visit) {
  visit(1, kRO | kAccess);
  for (const std::string_view keyword : {"store", "storedist"}) {
    for (std::size_t at = FirstOption; at + 1 < words.size(); ++at) {
      if (lower_case(words[at]) == keyword) visit(++at, kOW | kUpdate);
    }
  }
  return true;
}

template <int FirstOption>
constexpr Keys kRadiusKeys{
    .specs =
        {{{kRO | kAccess, 1, 1},
          {.use = kOW | kUpdate, .first = FirstOption, .last = FirstOption, .keyword = "STORE"},
          {.use = kOW | kUpdate,
           .first = FirstOption,
           .last = FirstOption,
           .keyword = "STOREDIST"}}},
    .find = find_radius_keys<FirstOption>};

}  // namespace

Family geo_search_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"georadius", -6, search_places<Centre::point, true>, kGrows, kRadiusKeys<6>},
      {"georadius_ro", -6, search_places<Centre::point, false>, kReads, one_key(kRO | kAccess)},
      {"georadiusbymember", -5, search_places<Centre::member, true>, kGrows, kRadiusKeys<5>},
      {"georadiusbymember_ro", -5, search_places<Centre::member, false>, kReads,
       one_key(kRO | kAccess)},
      {"geosearch", -7, search_places<Centre::by_keyword, false>, kReads, one_key(kRO | kAccess)},
      {"geosearchstore", -8, search_places<Centre::by_keyword, true>, kGrows,
       two_keys(kOW | kUpdate, kRO | kAccess)},
  });
  return {kCommands, Category::geo};
}

}  // namespace joinery::commands
