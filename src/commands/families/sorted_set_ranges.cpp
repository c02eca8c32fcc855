#include "commands/numbers.hpp"
#include "commands/scored.hpp"
#include "commands/table.hpp"

#include <algorithm>
#include <functional>

namespace joinery::commands {
namespace {

enum class By : std::uint8_t { rank, score, name };

// One end of a range: it gives the number of elements that lie before it.
using Bound = std::function<std::size_t(const Elements&)>;

Bound rank_bound(std::int64_t index, bool is_upper) {
  return [=](const Elements& elements) {
    const auto size = static_cast<std::int64_t>(elements.size());
    const std::int64_t rank = index < 0 ? index + size : std::min(index, size);
    return static_cast<std::size_t>(std::clamp<std::int64_t>(rank + (is_upper ? 1 : 0), 0, size));
  };
}

Bound score_bound(std::string_view text, bool is_upper) {
  const bool is_open = text.starts_with('(');
  const std::optional<double> bound = to_score_bound(text.substr(is_open ? 1 : 0));
  if (!bound) throw Error("ERR min or max is not a float");
  return [bound = *bound, is_after = is_open != is_upper](const Elements& elements) {
    return elements.count_before(
        [&](std::string_view, double score) { return is_after ? score <= bound : score < bound; });
  };
}

Bound name_bound(std::string_view text, bool is_upper) {
  if (text == "-" || text == "+") {
    return
        [is_last = text == "+"](const Elements& elements) { return is_last ? elements.size() : 0; };
  }
  require(text.starts_with('(') || text.starts_with('['),
          "ERR min or max not valid string range item");
  return [bound = text.substr(1),
          is_after = text.starts_with('(') != is_upper](const Elements& elements) {
    return elements.count_before(
        [&](std::string_view name, double) { return is_after ? name <= bound : name < bound; });
  };
}

// Its words are read before the key is looked at, as in Redis.
class Range {
 public:
  Range(const Call& call, std::size_t at, By by, bool is_reversed = false)
      : by_(by), is_reversed_(is_reversed) {
    const bool is_swapped = is_reversed && by != By::rank;
    const auto bound = [&](bool is_upper) {
      const std::size_t word = at + (is_upper == is_swapped ? 0 : 1);
      if (by == By::rank) return rank_bound(call.integer(word), is_upper);
      return (by == By::score ? score_bound : name_bound)(call[word], is_upper);
    };
    lower_ = bound(false);
    upper_ = bound(true);
  }

  [[nodiscard]] Ranks in(const Key& key) const {
    const Elements elements = key.elements(kSortedSet);
    const std::size_t begin = lower_(elements);
    const std::size_t end = std::max(begin, upper_(elements));
    if (by_ == By::rank && is_reversed_)
      return {elements.size() - end, elements.size() - begin, true};
    return {begin, end, is_reversed_};
  }

 private:
  By by_;
  bool is_reversed_;
  Bound lower_;
  Bound upper_;
};

// The options of ZRANGE. Its older forms fix some of them.
struct Query {
  std::optional<By> by;
  std::optional<bool> is_reversed;
  bool stores = false;
  bool with_scores = false;
  std::int64_t offset = 0;
  std::int64_t count = -1;

  void read_options(const Call& call, std::size_t from) {
    for (std::size_t at = from; at < call.size(); ++at) {
      if (call.is(at, "withscores") && !stores) {
        with_scores = true;
      } else if (call.is(at, "limit") && at + 2 < call.size()) {
        offset = call.integer(++at);
        count = call.integer(++at);
      } else if (call.is(at, "rev") && !is_reversed.has_value()) {
        is_reversed = true;
      } else {
        require(!by && (call.is(at, "bylex") || call.is(at, "byscore")), kSyntaxError);
        by = call.is(at, "bylex") ? By::name : By::score;
      }
    }
    require(
        count == -1 || by.value_or(By::rank) != By::rank,
        "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
    require(!with_scores || by != By::name,
            "ERR syntax error, WITHSCORES not supported in combination with BYLEX");
  }

  [[nodiscard]] Ranks limited(Ranks all) const {
    if (by.value_or(By::rank) == By::rank) return all;
    // As unsigned, a negative offset skips all, and a negative count takes all.
    const std::size_t skipped = std::min(static_cast<std::size_t>(offset), all.size());
    const std::size_t taken = std::min(static_cast<std::size_t>(count), all.size() - skipped);
    const std::size_t begin = all.is_reversed ? all.end - skipped - taken : all.begin + skipped;
    return {begin, begin + taken, all.is_reversed};
  }
};

void select_range(const Call& call, Query query) {
  const std::size_t key_at = query.stores ? 2 : 1;
  query.read_options(call, key_at + 3);
  const Range range(call, key_at + 1, query.by.value_or(By::rank),
                    query.is_reversed.value_or(false));
  const Key key = call.key(key_at, kSortedSet);
  const std::vector<Scored> elements = elements_at(key, query.limited(range.in(key)));
  query.stores ? store_scored(call, elements, "zrangestore")
               : reply_scored(call.reply, elements, query.with_scores);
}

template <By Order, bool Reversed>
void select_by(Call& call) {
  select_range(call, {.by = Order, .is_reversed = Reversed});
}

template <By Order>
void count_range(Call& call) {
  const Range range(call, 2, Order);
  call.reply.integer(range.in(call.key(1, kSortedSet)).size());
}

template <By Order>
void remove_range(Call& call) {
  const Range range(call, 2, Order);
  Key key = call.key(1, kSortedSet);
  const std::vector<Scored> elements = elements_at(key, range.in(key));
  remove_scored(call, key, elements, lower_case(call[0]));
  call.reply.integer(elements.size());
}

}  // namespace

Family sorted_set_range_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"zcount", 4, count_range<By::score>, kReads | kFast, one_key(kRO | kAccess)},
      {"zlexcount", 4, count_range<By::name>, kReads | kFast, one_key(kRO | kAccess)},
      {"zrange", -4, [](Call& call) { select_range(call, {}); }, kReads, one_key(kRO | kAccess)},
      {"zrangebylex", -4, select_by<By::name, false>, kReads, one_key(kRO | kAccess)},
      {"zrangebyscore", -4, select_by<By::score, false>, kReads, one_key(kRO | kAccess)},
      {"zrangestore", -5, [](Call& call) { select_range(call, {.stores = true}); }, kGrows,
       two_keys(kOW | kUpdate, kRO | kAccess)},
      {"zremrangebylex", 4, remove_range<By::name>, kWrites, one_key(kRW | kDelete)},
      {"zremrangebyrank", 4, remove_range<By::rank>, kWrites, one_key(kRW | kDelete)},
      {"zremrangebyscore", 4, remove_range<By::score>, kWrites, one_key(kRW | kDelete)},
      {"zrevrange", -4, select_by<By::rank, true>, kReads, one_key(kRO | kAccess)},
      {"zrevrangebylex", -4, select_by<By::name, true>, kReads, one_key(kRO | kAccess)},
      {"zrevrangebyscore", -4, select_by<By::score, true>, kReads, one_key(kRO | kAccess)},
  });
  return {kCommands, Category::sortedset};
}

}  // namespace joinery::commands
