#include "admin/import/follow/older_forms.hpp"

#include "commands/numbers.hpp"

namespace joinery::admin {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> keywords) {
  return word.size() < 16 && std::ranges::count(keywords, commands::lower_case(word)) > 0;
}

// HSETEX key [option...] FIELDS count field value...; Redis 8 sends it for HINCRBYFLOAT too.
std::optional<OlderForm> older_hash_write(commands::Words words) {
  OlderForm form{{{"HSET", words[1]}}};
  for (std::size_t at = 2; at + 3 < words.size(); ++at) {
    form.loses_field_deadlines |= is_one_of(words[at], {"ex", "px", "exat", "pxat"});
    if (!is_one_of(words[at], {"fields"})) continue;
    std::ranges::copy(words.subspan(at + 2), std::back_inserter(form.commands[0]));
    return form;
  }
  return std::nullopt;
}

// MSETEX count key value... [option...]
std::optional<OlderForm> older_string_writes(commands::Words words) {
  const auto count = static_cast<std::size_t>(commands::to_integer(words[1]).value_or(0));
  if (count == 0 || count >= words.size() / 2) return std::nullopt;
  OlderForm form;
  for (std::size_t pair = 1; pair <= count; ++pair) {
    auto& command = form.commands.emplace_back();
    command = {"SET", words[2 * pair], words[(2 * pair) + 1]};
    std::ranges::copy_if(words.subspan(2 + (2 * count)), std::back_inserter(command),
                         [](std::string_view word) { return !is_one_of(word, {"nx", "xx"}); });
  }
  return form;
}

// SET key value [option...], where one is a condition on the old value.
std::optional<OlderForm> older_string_write(commands::Words words) {
  for (std::size_t at = 3; at + 1 < words.size(); ++at) {
    if (!is_one_of(words[at], {"ifeq", "ifne", "ifdeq", "ifdne"})) continue;
    OlderForm form{{{words.begin(), words.begin() + static_cast<std::ptrdiff_t>(at)}}};
    std::ranges::copy(words.subspan(at + 2), std::back_inserter(form.commands[0]));
    return form;
  }
  return std::nullopt;
}

}  // namespace

std::optional<OlderForm> older_form_of(commands::Words words) {
  if (words.size() < 4) return std::nullopt;
  if (is_one_of(words[0], {"set"})) return older_string_write(words);
  if (is_one_of(words[0], {"hsetex"})) return older_hash_write(words);
  if (is_one_of(words[0], {"msetex"})) return older_string_writes(words);
  return std::nullopt;
}

}  // namespace joinery::admin
