#include "commands/monitoring/monitors.hpp"

#include "commands/monitoring/command_log.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

// As redis-cli writes it, and reads it back.
void append_quoted(std::string& line, std::string_view word) {
  constexpr std::string_view kSpecial = "\\\"\n\r\t\a\b";
  constexpr std::string_view kEscaped = "\\\"nrtab";
  line += " \"";
  for (const char byte : word) {
    if (const std::size_t special = kSpecial.find(byte); special != std::string_view::npos) {
      line += {'\\', kEscaped[special]};
    } else if (byte >= ' ' && byte <= '~') {
      line += byte;
    } else {
      line += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  line += '"';
}

}  // namespace

void Monitors::show(const Command& command, const Call& call) const {
  if (command.has(kAdmin)) return;
  const std::uint64_t microseconds = call.host.wall_time() / 1000;
  std::string line =
      fmt::format("+{}.{:06} [{} {}]", microseconds / 1'000'000, microseconds % 1'000'000,
                  int{call.session.db}, call.is_in_script ? "lua" : call.session.address);
  const std::size_t shown = words_without_secrets(command, call.words);
  for (std::size_t at = 0; at < call.size(); ++at)
    append_quoted(line, at < shown ? call[at] : "(redacted)");
  line += "\r\n";
  for (const auto& [id, session] : sessions_) session->mailbox->deliver(line);
}

}  // namespace joinery::commands
