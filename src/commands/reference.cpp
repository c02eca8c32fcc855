#include "commands/reference.hpp"

#include "commands/call.hpp"

#include <absl/strings/str_split.h>

#include <map>

namespace joinery::commands {

std::string_view embedded(std::string_view path);  // NOLINT(*-internal-linkage): generated

namespace {

class SyntaxReader {
 public:
  explicit SyntaxReader(std::string_view text) : rest_(text) {}

  // Up to the end, or a bracket that closes, or a bar.
  std::vector<Argument> read_sequence() {
    std::vector<Argument> all;
    while (take(" "), !rest_.empty() && rest_.find_first_of("])>|") != 0) {
      Argument next = read_one();
      next.is_repeated |= take("...");
      const bool follows_keyword = !all.empty() && all.back().type == "pure-token" &&
                                   !all.back().is_optional && next.token.empty() &&
                                   !next.is_optional;
      if (follows_keyword) {
        next.token = all.back().token;
        all.pop_back();
      }
      all.push_back(std::move(next));
    }
    return all;
  }

 private:
  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  Argument read_block() {
    std::vector<Argument> parts = read_sequence();
    if (parts.size() == 1) return parts[0];
    return {.name = parts.at(0).name, .type = "block", .parts = std::move(parts)};
  }

  Argument read_one() {
    if (take("<")) {
      Argument choice{.name = "choice", .type = "oneof", .parts = {read_block()}};
      while (take("|")) choice.parts.push_back(read_block());
      take(">");
      return choice;
    }
    const bool is_optional = take("[");
    if (!is_optional && !take("(")) return read_word();
    Argument block = read_block();
    block.is_optional = is_optional;
    rest_.remove_prefix(1);
    return block;
  }

  Argument read_word() {
    static const std::map<std::string, std::string> kTypes{
        {"", "string"}, {"float", "double"},    {"int", "integer"},
        {"key", "key"}, {"pattern", "pattern"}, {"time", "unix-time"}};
    const std::string word(rest_.substr(0, rest_.find_first_of(" .])>|")));
    rest_.remove_prefix(word.size());
    if (word == upper_case(word))
      return {.name = lower_case(word), .type = "pure-token", .token = word};
    const std::pair<std::string, std::string> parts = absl::StrSplit(word, ':');
    return {.name = parts.first, .type = kTypes.at(parts.second)};
  }

  std::string_view rest_;
};

std::map<std::string, Reference, std::less<>> read_reference() {
  std::map<std::string, Reference, std::less<>> all;
  const std::vector<std::string> lines =
      absl::StrSplit(std::string(embedded("src/commands/reference.txt")), '\n', absl::SkipEmpty());
  for (std::string name; const std::string& line : lines) {
    if (line.starts_with('#')) continue;
    if (!line.starts_with(' ')) {
      name = line.substr(0, line.find(' '));
      all[name].arguments =
          SyntaxReader(std::string_view(line).substr(name.size())).read_sequence();
    } else if (all[name].summary.empty()) {
      all[name].summary = line.substr(2);
    } else {
      all[name].tips = absl::StrSplit(line, ' ', absl::SkipEmpty());
    }
  }
  return all;
}

}  // namespace

const Reference& reference_for(std::string_view command) {
  static const Reference kHelp{.summary = "Lists the subcommands."};
  static const auto kReference = read_reference();
  return command.ends_with("|help") ? kHelp : kReference.at(std::string(command));
}

}  // namespace joinery::commands
