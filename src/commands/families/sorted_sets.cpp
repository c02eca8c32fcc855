#include "commands/blocking.hpp"
#include "commands/collections.hpp"
#include "commands/scored.hpp"
#include "commands/table.hpp"

namespace joinery::commands {
namespace {

constexpr Event kScoredRemoved{EventClass::zset, "zrem"};

struct AddOptions {
  bool if_missing = false;
  bool if_present = false;
  bool if_greater = false;
  bool if_less = false;
  bool counts_changes = false;
  bool increments = false;
  std::size_t first_pair = 2;

  // Takes the next word, if it is an option.
  bool take(const Call& call) {
    const auto taken = [&](std::string_view keyword, bool& option) {
      return call.is(first_pair, keyword) && (option = true);
    };
    return taken("nx", if_missing) || taken("xx", if_present) || taken("gt", if_greater) ||
           taken("lt", if_less) || taken("ch", counts_changes) || taken("incr", increments);
  }

  [[nodiscard]] bool allow(std::optional<double> old, double score) const {
    if (!old) return !if_present;
    return !if_missing && (!if_greater || score > *old) && (!if_less || score < *old);
  }
};

AddOptions add_options(const Call& call) {
  AddOptions options{.increments = call.is(0, "zincrby")};
  while (options.take(call)) ++options.first_pair;
  const std::size_t rest = call.size() - options.first_pair;
  require(rest > 0 && rest % 2 == 0, kSyntaxError);
  require(!options.if_missing || !options.if_present,
          "ERR XX and NX options at the same time are not compatible");
  require(int{options.if_missing} + int{options.if_greater} + int{options.if_less} <= 1,
          "ERR GT, LT, and/or NX options at the same time are not compatible");
  require(!options.increments || rest == 2,
          "ERR INCR option supports a single increment-element pair");
  return options;
}

std::optional<double> score_of(const Key& key, std::string_view name) {
  const std::optional<Element> element = key.elements(kSortedSet).find(name);
  return element ? std::optional(element->score()) : std::nullopt;
}

void add_to_score(const Call& call, const AddOptions& options) {
  const double step = call.score(options.first_pair);
  const std::string_view name = call[options.first_pair + 1];
  Key key = call.key(1, kSortedSet);
  const std::optional<double> old = score_of(key, name);
  const double score = old ? *old + step : step;
  require(options.if_missing || !std::isnan(score), "ERR resulting score is not a number (NaN)");
  if (options.allow(old, score)) {
    key.count_to({kSortedSet, name}, stored_score(score).view());
    if (old != score) call.notify({EventClass::zset, "zincr"}, key);
    call.reply.score(score);
  } else {
    call.reply.null();
  }
}

void add_scored(Call& call) {
  const AddOptions options = add_options(call);
  if (options.increments) {
    add_to_score(call, options);
    return;
  }
  boost::container::small_vector<double, 4> scores;
  for (std::size_t at = options.first_pair; at < call.size(); at += 2)
    scores.push_back(call.score(at));

  Key key = call.key(1, kSortedSet);
  std::size_t counted = 0;
  bool has_changed = false;
  std::size_t at = options.first_pair + 1;
  for (const double score : scores) {
    const std::optional<double> old = score_of(key, call[at]);
    if (options.allow(old, score)) {
      key.put({kSortedSet, call[at]}, stored_score(score).view());
      if (!old || (options.counts_changes && *old != score)) ++counted;
      has_changed |= old != score;
    }
    at += 2;
  }
  if (has_changed) call.notify({EventClass::zset, "zadd"}, key);
  call.reply.integer(counted);
}

void reply_score(const Call& call, const Key& key, std::string_view name) {
  const std::optional<double> score = score_of(key, name);
  score ? call.reply.score(*score) : call.reply.null();
}

void get_score(Call& call) { reply_score(call, call.key(1, kSortedSet), call[2]); }

void get_scores(Call& call) {
  const Key key = call.key(1, kSortedSet);
  call.reply.array(call.size() - 2);
  for (const std::string_view name : call.words.subspan(2)) reply_score(call, key, name);
}

template <bool Reversed>
void get_rank(Call& call) {
  const Key key = call.key(1, kSortedSet);
  const std::optional<double> own = score_of(key, call[2]);
  if (!own) {
    call.reply.null();
    return;
  }
  const Elements elements = key.elements(kSortedSet);
  const std::size_t rank = elements.count_before([&](std::string_view name, double score) {
    return std::pair(score, name) < std::pair(*own, call[2]);
  });
  call.reply.integer(Reversed ? elements.size() - 1 - rank : rank);
}

std::vector<Scored> outermost(const Key& key, std::size_t count, bool are_highest) {
  const std::size_t size = key.elements(kSortedSet).size();
  count = std::min(count, size);
  return elements_at(key, are_highest ? Ranks{size - count, size, true} : Ranks{0, count});
}

std::string_view pop_event(bool are_highest) { return are_highest ? "zpopmax" : "zpopmin"; }

template <bool Highest>
void pop_scored(Call& call) {
  require(call.size() <= 3, kSyntaxError);
  const bool has_count = call.size() == 3;
  const std::size_t count = has_count ? call.at_least(0, 2, kNotPositive) : 1;
  Key key = call.key(1, kSortedSet);
  const std::vector<Scored> popped = outermost(key, count, Highest);
  if (has_count || popped.empty()) {
    reply_scored(call.reply, popped, true);
  } else {
    call.reply.array(2);
    call.reply.bulk(popped[0].name);
    call.reply.score(popped[0].score);
  }
  remove_scored(call, key, popped, pop_event(Highest));
}

template <bool Highest>
void pop_scored_or_block(Call& call) {
  const auto take = [](Call& served, Key& key) {
    const std::vector<Scored> popped = outermost(key, 1, Highest);
    served.reply.array(3);
    served.reply.bulk(key.name());
    served.reply.bulk(popped[0].name);
    served.reply.score(popped[0].score);
    remove_scored(served, key, popped, pop_event(Highest));
  };
  take_or_block(call, {kSortedSet, 1, call.size() - 2, patience_in_seconds(call, call.size() - 1)},
                take);
}

template <bool Blocks>
void pop_scored_from_first(Call& call) {
  const MultiPop pop(call, Blocks, kSortedSet, "min", "max");
  take_or_block(call, pop.sources, [pop](Call& served, Key& key) {
    const std::vector<Scored> popped = outermost(key, pop.count, pop.is_second_end);
    served.reply.array(2);
    served.reply.bulk(key.name());
    served.reply.array(popped.size());
    for (const auto& [score, name] : popped) {
      served.reply.array(2);
      served.reply.bulk(name);
      served.reply.score(score);
    }
    remove_scored(served, key, popped, pop_event(pop.is_second_end));
  });
}

}  // namespace

Family sorted_set_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"bzmpop", -5, pop_scored_from_first<true>, kWrites | kBlocks,
       counted_keys(kRW | kAccess | kDelete, 2)},
      {"bzpopmax", -3, pop_scored_or_block<true>, kWrites | kBlocks | kNoScript | kFast,
       keys_before_timeout(kRW | kAccess | kDelete)},
      {"bzpopmin", -3, pop_scored_or_block<false>, kWrites | kBlocks | kNoScript | kFast,
       keys_before_timeout(kRW | kAccess | kDelete)},
      {"zadd", -4, add_scored, kGrows | kFast, key_and_element(kRW | kUpdate, 3)},
      {"zcard", 2, count_elements<kSortedSet>, kReads | kFast, one_key(kRO)},
      {"zincrby", 4, add_scored, kGrows | kFast, key_and_element(kRW | kAccess | kUpdate, 3)},
      {"zmpop", -4, pop_scored_from_first<false>, kWrites, counted_keys(kRW | kAccess | kDelete)},
      {"zmscore", -3, get_scores, kReads | kFast, one_key(kRO | kAccess)},
      {"zpopmax", -2, pop_scored<true>, kWrites | kFast, one_key(kRW | kAccess | kDelete)},
      {"zpopmin", -2, pop_scored<false>, kWrites | kFast, one_key(kRW | kAccess | kDelete)},
      {"zrandmember", -2, [](Call& call) { random_elements(call, kSortedSet); }, kReads,
       one_key(kRO | kAccess)},
      {"zrank", 3, get_rank<false>, kReads | kFast, key_and_element(kRO | kAccess)},
      {"zrem", -3, remove_elements<kSortedSet, kScoredRemoved>, kWrites | kFast,
       key_and_element(kRW | kDelete)},
      {"zrevrank", 3, get_rank<true>, kReads | kFast, key_and_element(kRO | kAccess)},
      {"zscan", -3, [](Call& call) { scan_elements(call, kSortedSet); }, kReads,
       one_key(kRO | kAccess)},
      {"zscore", 3, get_score, kReads | kFast, key_and_element(kRO | kAccess)},
  });
  return {kCommands, Category::sortedset};
}

}  // namespace joinery::commands
