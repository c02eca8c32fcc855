#include "commands/algebra.hpp"
#include "commands/scored.hpp"
#include "commands/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace joinery::commands {
namespace {

using Aggregate = double (*)(double, double);

double or_zero(double score) { return std::isnan(score) ? 0 : score; }
double sum_of(double a, double b) { return or_zero(a + b); }
double least_of(double a, double b) { return std::min(a, b); }
double greatest_of(double a, double b) { return std::max(a, b); }

// The keys after the word that counts them.
std::vector<Operand> counted_operands(const Call& call, std::size_t count_at) {
  const std::int64_t count = call.integer(count_at);
  if (count < 1) {
    throw Error(
        fmt::format("ERR at least 1 input key is needed for '{}' command", lower_case(call[0])));
  }
  require(std::cmp_less(count, call.size() - count_at), kSyntaxError);
  return operands(call, count_at + 1, static_cast<std::size_t>(count), kSortedSet);
}

class Combination {
 public:
  Combination(const Call& call, Operation operation, bool stores)
      : operation_(operation), operands_(counted_operands(call, stores ? 2 : 1)) {
    const bool has_weights = operation != Operation::subtract;
    for (std::size_t at = (stores ? 3 : 2) + operands_.size(); at < call.size(); ++at) {
      if (has_weights && call.is(at, "weights") && at + operands_.size() < call.size()) {
        for (Operand& operand : operands_) {
          operand.weight = call.score(++at, "ERR weight value is not a float");
        }
      } else if (has_weights && call.is_option(at, "aggregate")) {
        aggregate_ = aggregate_named(call, ++at);
      } else {
        require(!stores && call.is(at, "withscores"), kSyntaxError);
        with_scores_ = true;
      }
    }
  }

  [[nodiscard]] bool with_scores() const { return with_scores_; }

  [[nodiscard]] std::vector<Scored> result() const {
    std::vector<Scored> elements = operation_ == Operation::unite ? united() : filtered();
    std::ranges::sort(elements, std::less());
    return elements;
  }

 private:
  static Aggregate aggregate_named(const Call& call, std::size_t at) {
    if (call.is(at, "min")) return least_of;
    if (call.is(at, "max")) return greatest_of;
    require(call.is(at, "sum"), kSyntaxError);
    return sum_of;
  }

  static double weighted(const Operand& operand, Element element) {
    return operand.weight * (operand.key.kind() == Kind::set ? 1 : element.score());
  }

  // Redis takes the smallest first, which decides how a sum is rounded.
  [[nodiscard]] std::vector<const Operand*> by_size() const {
    std::vector<const Operand*> order;
    order.reserve(operands_.size());
    for (const Operand& operand : operands_) order.push_back(&operand);
    std::ranges::sort(order, {},
                      [](const Operand* o) { return std::pair(o->elements().size(), o); });
    return order;
  }

  [[nodiscard]] std::vector<Scored> united() const {
    std::unordered_map<std::string_view, double> scores;
    for (const Operand* operand : by_size()) {
      operand->elements().for_each([&](Element element) {
        const double score = or_zero(weighted(*operand, element));
        const auto [found, is_new] = scores.try_emplace(element.name(), score);
        if (!is_new) found->second = aggregate_(found->second, score);
      });
    }
    std::vector<Scored> elements;
    elements.reserve(scores.size());
    for (const auto& [name, score] : scores) elements.push_back({score, std::string(name)});
    return elements;
  }

  [[nodiscard]] std::vector<Scored> filtered() const {
    const std::vector<const Operand*> order = by_size();
    std::vector<Scored> elements;
    for (const std::string_view name : combine(operation_, operands_)) {
      std::optional<double> score;
      for (const Operand* operand : order) {
        const std::optional<Element> element = operand->elements().find(name);
        if (!element) continue;
        const double own = weighted(*operand, *element);
        score = score ? aggregate_(*score, own) : or_zero(own);
      }
      elements.push_back({score.value_or(0), std::string(name)});
    }
    return elements;
  }

  Operation operation_;
  std::vector<Operand> operands_;
  Aggregate aggregate_ = sum_of;
  bool with_scores_ = false;
};

template <Operation Which>
void combine_scored(Call& call) {
  const Combination combination(call, Which, false);
  reply_scored(call.reply, combination.result(), combination.with_scores());
}

template <Operation Which>
void store_combined(Call& call) {
  store_scored(call, Combination(call, Which, true).result(), lower_case(call[0]));
}

void count_common(Call& call) {
  const std::vector<Operand> sets = counted_operands(call, 1);
  const std::size_t limit = cardinality_limit(call, 2 + sets.size());
  call.reply.integer(combine(Operation::intersect, sets, limit).size());
}

}  // namespace

Family sorted_set_algebra_commands() {
  static constexpr Keys kTargetAndCounted{
      {one_key(kOW | kUpdate).specs[0], counted_keys(kRO | kAccess, 2).specs[0]}};
  static constexpr auto kCommands = std::to_array<Command>({
      {"zdiff", -3, combine_scored<Operation::subtract>, kReads, counted_keys(kRO | kAccess)},
      {"zdiffstore", -4, store_combined<Operation::subtract>, kGrows, kTargetAndCounted},
      {"zinter", -3, combine_scored<Operation::intersect>, kReads, counted_keys(kRO | kAccess)},
      {"zintercard", -3, count_common, kReads, counted_keys(kRO | kAccess)},
      {"zinterstore", -4, store_combined<Operation::intersect>, kGrows, kTargetAndCounted},
      {"zunion", -3, combine_scored<Operation::unite>, kReads, counted_keys(kRO | kAccess)},
      {"zunionstore", -4, store_combined<Operation::unite>, kGrows, kTargetAndCounted},
  });
  return {kCommands, Category::sortedset};
}

}  // namespace joinery::commands
