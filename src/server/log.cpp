#include "server/log.hpp"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>

namespace joinery::server::log {

void start(const std::string& level, const std::string& shard) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("joinery"));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$: " + (shard.empty() ? "" : shard + ": ") + "%v");
  set_level(level);
}

void set_level(const std::string& level) { spdlog::set_level(spdlog::level::from_str(level)); }

void write(bool is_warning, std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  spdlog::default_logger_raw()->log(is_warning ? spdlog::level::warn : spdlog::level::info,
                                    spdlog::string_view_t(text));
}

}  // namespace joinery::server::log
