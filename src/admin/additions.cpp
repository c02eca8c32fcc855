#include "admin/additions.hpp"

#include "keyspace/types/list_cells.hpp"
#include "keyspace/types/stream_cells.hpp"

#include <ranges>

namespace joinery::admin {

bool Additions::take(const keyspace::Delta& delta, const keyspace::Key& earlier) {
  using keyspace::Kind;
  const auto [kind, name] = delta.place;
  if (kind == Kind::splice) return take_splice(delta, earlier);
  const bool is_entry = kind == Kind::stream && keyspace::stream_cells::part_named(name) ==
                                                    keyspace::stream_cells::Part::entry;
  if (kind != Kind::list && !is_entry) return false;

  auto& cells = is_entry ? entries_ : elements_;
  const bool was_added = cells.erase(std::string(name)) > 0;
  const std::optional<std::string_view> value = delta.state.state().cell.base.value();
  if (!value || !(was_added || is_entry || keyspace::list_cells::is_first(*value)))
    return was_added;
  cells.emplace(name, *value);
  return true;
}

bool Additions::take_splice(const keyspace::Delta& delta, const keyspace::Key& earlier) {
  const auto& change = delta.state.state().cell.base;
  if (const auto& base = earlier.own().cell.base;
      !string_ && base.stamp().writer == change.stamp().writer)
    string_ = base.value();
  if (string_)
    keyspace::Splice::named(delta.place.element).apply_to(*string_, change.value().value());
  return has_string();
}

std::vector<ReplayCommands::Command> Additions::commands(const std::string& key) const {
  std::vector<ReplayCommands::Command> all;
  if (string_) all.push_back({"SET", key, *string_, "KEEPTTL"});

  const auto first_right = elements_.lower_bound("\x80");
  for (const auto& element :
       std::ranges::subrange(elements_.begin(), first_right) | std::views::reverse)
    all.push_back({"LPUSH", key, std::string(keyspace::list_cells::element_in(element.second))});
  for (const auto& element : std::ranges::subrange(first_right, elements_.end()))
    all.push_back({"RPUSH", key, std::string(keyspace::list_cells::element_in(element.second))});

  for (const auto& entry : entries_) {
    all.push_back({"XADD", key, "*"});
    keyspace::stream_cells::Fields::read(entry.second).for_each_word([&](std::string_view word) {
      all.back().emplace_back(word);
    });
  }
  return all;
}

}  // namespace joinery::admin
