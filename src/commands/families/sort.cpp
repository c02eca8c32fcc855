#include "commands/admission.hpp"
#include "commands/numbers.hpp"
#include "commands/routing.hpp"
#include "commands/table.hpp"
#include "commands/write_limit.hpp"
#include "keyspace/types/list.hpp"

namespace joinery::commands {
namespace {

struct SortOptions {
  SortOptions(const Call& call, bool may_store) {
    for (std::size_t at = 2; at < call.size(); ++at) {
      if (call.is(at, "asc") || call.is(at, "desc")) {
        is_descending = call.is(at, "desc");
      } else if (call.is(at, "alpha")) {
        is_by_text = true;
      } else if (call.is(at, "limit") && at + 2 < call.size()) {
        offset = static_cast<std::size_t>(std::max<std::int64_t>(call.integer(++at), 0));
        count = static_cast<std::size_t>(call.integer(++at));  // A negative one takes all.
      } else if (call.is_option(at, "store") && may_store) {
        target_at = ++at;
      } else if (call.is_option(at, "by")) {
        weight_pattern = call[++at];
        if (weight_pattern->find('*') != std::string_view::npos) admit_reading_any_key(call, "BY");
        keeps_order |= weight_pattern->find('*') == std::string_view::npos;
      } else {
        require(call.is_option(at, "get"), kSyntaxError);
        admit_reading_any_key(call, "GET");
        result_patterns.push_back(call[++at]);
      }
    }
    if (result_patterns.empty()) result_patterns.emplace_back("#");
  }

  bool is_descending = false;
  bool is_by_text = false;
  bool keeps_order = false;
  std::size_t offset = 0;
  std::size_t count = SIZE_MAX;
  std::size_t target_at = 0;
  std::optional<std::string_view> weight_pattern;
  std::vector<std::string_view> result_patterns;
};

// "#" is the element itself. In "w_*" or "h_*->field" it takes the place of the star.
std::optional<std::string> look_up(const Call& call, std::string_view pattern,
                                   std::string_view element) {
  if (pattern == "#") return std::string(element);
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return std::nullopt;
  const std::size_t arrow = pattern.find("->", star);
  const bool has_field = arrow != std::string_view::npos && arrow + 2 < pattern.size();
  std::string name(has_field ? pattern.substr(0, arrow) : pattern);
  require_local(call, name.replace(star, 1, element));
  const Key key = call.keyspace.key(call.session.db, name);
  if (key.kind() != (has_field ? Kind::hash : Kind::string)) return std::nullopt;
  if (!has_field) return std::string(key.text().view());
  const std::optional<Element> field = key.elements(Kind::hash).find(pattern.substr(arrow + 2));
  return field ? std::optional<std::string>(field->text().view()) : std::nullopt;
}

std::vector<std::string_view> elements_to_sort(Key& key) {
  const Kind kind = key.kind().value_or(Kind::list);
  if (kind != Kind::set && kind != Kind::zset) Call::require_kind(key, Kind::list);
  std::vector<std::string_view> elements;
  const Elements members = key.elements(kind);
  if (kind == Kind::list) {
    keyspace::List(key).visit(0, members.size(),
                              [&](std::string_view element) { elements.push_back(element); });
  } else if (kind == Kind::zset) {
    members.visit_ranks(0, members.size(), /*reversed=*/false,
                        [&](std::string_view name, double) { elements.push_back(name); });
  } else {
    members.for_each([&](Element element) { elements.push_back(element.name()); });
    std::ranges::sort(elements);  // So that the order is the same at every member.
  }
  return elements;
}

// Equal numbers are in the order of their elements, and equal texts stay as they were.
void sort_by_weight(const Call& call, const SortOptions& options,
                    std::vector<std::string_view>& elements) {
  struct Weighted {
    double number = 0;
    std::optional<std::string> text;
    std::string_view element;
  };
  std::vector<Weighted> all;
  all.reserve(elements.size());
  for (const std::string_view element : elements) {
    Weighted& next = all.emplace_back(Weighted{
        .text = look_up(call, options.weight_pattern.value_or("#"), element), .element = element});
    if (options.is_by_text || !next.text) continue;
    const std::optional<double> number = to_sort_weight(*next.text);
    if (!number) throw Error("ERR One or more scores can't be converted into double");
    next.number = *number;
  }
  const auto is_less = [&](const Weighted& a, const Weighted& b) {
    return options.is_by_text ? a.text < b.text
                              : std::tie(a.number, a.element) < std::tie(b.number, b.element);
  };
  std::ranges::stable_sort(all, [&](const Weighted& a, const Weighted& b) {
    return options.is_descending ? is_less(b, a) : is_less(a, b);
  });
  std::ranges::transform(all, elements.begin(), &Weighted::element);
}

void store_sorted(const Call& call, std::size_t target_at,
                  const std::vector<std::string>& results) {
  call.require_level_two();
  require_removals_writable(call, results.size());
  Key target = call.key(target_at);
  const bool existed = target.exists();
  target.erase();
  keyspace::List(target).push(keyspace::Side::right,
                              std::vector<std::string_view>(results.begin(), results.end()));
  call.notify_stored({EventClass::list, "sortstore"}, target, existed);
  call.reply.integer(results.size());
}

template <bool MayStore>
void sort_elements(Call& call) {
  const SortOptions options(call, MayStore);
  Key key = call.key(1);
  std::vector<std::string_view> elements = elements_to_sort(key);
  if (!options.keeps_order) {
    sort_by_weight(call, options, elements);
  } else if (options.is_descending) {
    std::ranges::reverse(elements);
  }
  std::span chosen = std::span(elements).subspan(std::min(options.offset, elements.size()));
  chosen = chosen.first(std::min(options.count, chosen.size()));

  std::vector<std::string> stored;
  std::size_t bytes = 0;
  if (options.target_at == 0) call.reply.array(chosen.size() * options.result_patterns.size());
  for (const std::string_view element : chosen) {
    for (const std::string_view pattern : options.result_patterns) {
      const std::optional<std::string> result = look_up(call, pattern, element);
      if (options.target_at == 0) {
        result ? call.reply.bulk(*result) : call.reply.null();
      } else {
        require_writable(
            call, bytes += kElementOverhead + stored.emplace_back(result.value_or("")).size());
      }
    }
  }
  if (options.target_at != 0) store_sorted(call, options.target_at, stored);
}

bool find_sorted_key(Words /*words*/, KeyVisitor visit) {
  visit(1, kRO | kAccess);
  return true;
}

bool find_sort_keys(Words words, KeyVisitor visit) {
  std::size_t target_at = 0;
  for (std::size_t at = 2; at + 1 < words.size(); ++at) {
    const std::string option = lower_case(words[at]);
    if (option == "store") target_at = ++at;
    if (option == "by" || option == "get") ++at;
    if (option == "limit") at += 2;
  }
  visit(1, kRO | kAccess);
  if (target_at != 0) visit(target_at, kOW | kUpdate);
  return true;
}

}  // namespace

Family sort_commands() {
  constexpr KeySpec kSorted{kRO | kAccess, 1, 1};
  constexpr KeySpec kLookedUp{.use = kRO | kAccess, .first = 2, .is_unknown = true};
  constexpr KeySpec kStored{.use = kOW | kUpdate, .first = 2, .is_unknown = true};
  constexpr unsigned kTraits = kSorts | kWholeDatabase | kDangerous;
  static constexpr auto kCommands = std::to_array<Command>({
      {"sort",
       -2,
       sort_elements<true>,
       kGrows | kTraits,
       {.specs = {kSorted, kLookedUp, kStored}, .find = find_sort_keys}},
      {"sort_ro",
       -2,
       sort_elements<false>,
       kReads | kTraits,
       {.specs = {kSorted, kLookedUp}, .find = find_sorted_key}},
  });
  return {kCommands};
}

}  // namespace joinery::commands
