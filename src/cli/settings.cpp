#include "cli/settings.hpp"

#include "cli/flags.hpp"

#include <fmt/format.h>

namespace joinery::cli {

std::string Setting::text() const {
  const auto text_of = []<class T>(const T* held) -> std::string {
    if constexpr (std::same_as<T, Items>) {
      return fmt::to_string(fmt::join(*held, " "));
    } else if constexpr (std::same_as<T, bool>) {
      return *held ? "yes" : "no";
    } else {
      return fmt::to_string(*held);
    }
  };
  return std::visit(text_of, value);
}

CLI::Option* Setting::add_to(CLI::App& app) const {
  const std::string flag = "--" + name;
  const auto add = [&]<class T>(T* held) {
    if constexpr (std::same_as<T, bool>) {
      return app.add_flag(flag, *held, help);
    } else {
      CLI::Option* option = app.add_option(flag, *held, help)->type_name(form.name);
      if constexpr (std::same_as<T, Items>) option->allow_extra_args(false)->delimiter(',');
      return option->transform(CLI::Validator(form.check, ""));
    }
  };
  return std::visit(add, value)->group(group);
}

void Setting::assign(const Items& values) const {
  CLI::App scratch;
  try {
    add_to(scratch)->add_result(values)->run_callback();
  } catch (const CLI::ParseError& error) {
    throw checker::InputError(checker::printable(error.what()));
  }
}

std::string settings_reference() {
  std::string page =
      "# Settings\n\n"
      "Each is a flag of `joinery serve`, and a key of its config file. "
      "[Server](README.md#settings) says how they\n"
      "combine. A default is in parentheses. `CONFIG SET` changes those that are *live*.\n\n"
      "`joinery serve --reference` writes this page.\n";
  Flags flags;
  std::string group;
  Items without_effect;
  for (const Setting& setting : settings_of(flags)) {
    if (setting.group.empty()) {
      without_effect.push_back(setting.name);
      continue;
    }
    if (std::exchange(group, setting.group) != setting.group) {
      page += fmt::format(
          "\n## {}\n\n| flag | Redis's name | live | meaning |\n|---|---|---|---|\n", group);
    }
    page += fmt::format("| `--{}{}` | {} | {} | {} |\n", setting.name,
                        setting.form.name.empty() ? "" : " " + setting.form.name,
                        setting.redis_name.empty() ? "" : "`" + setting.redis_name + "`",
                        (setting.traits & Setting::kLive) != 0 ? "yes" : "", setting.help);
  }
  return page + fmt::format(
                    "\n## Accepted, with no effect\n\nThese tune how Redis lays data out in "
                    "memory:\n`{}`.\n",
                    fmt::join(without_effect, "`, `"));
}

}  // namespace joinery::cli
