#include "commands/lua/script_cache.hpp"

#include "commands/digests.hpp"
#include "commands/library.hpp"
#include "commands/lua/interpreter.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace joinery::commands::lua {
namespace {

constexpr std::size_t kMaxSource = std::size_t{4} << 20U;
constexpr std::size_t kMaxCacheBytes = std::size_t{32} << 20U;
constexpr std::size_t kMaxScripts = 10'000;

std::vector<std::string> words_of(std::string_view text, const char* separators) {
  return absl::StrSplit(std::string(text), absl::ByAnyChar(separators), absl::SkipEmpty());
}

// Takes a line such as "#!lua flags=no-writes", but for its line feed, so that lines still count.
std::optional<ScriptRights> take_shebang(std::string_view& source) {
  if (!source.starts_with("#!")) return std::nullopt;
  const std::size_t end = source.find('\n');
  require(end < 1024, "ERR Invalid script shebang");
  const std::vector<std::string> words = words_of(source.substr(0, end), " \t\r");
  source.remove_prefix(end);
  if (words[0] != "#!lua") throw Error("ERR Unexpected engine in script shebang: " + words[0]);
  ScriptRights rights;
  for (const std::string& option : std::span(words).subspan(1)) {
    if (!option.starts_with("flags=")) throw Error("ERR Unknown lua shebang option: " + option);
    for (const std::string& flag : words_of(option.substr(6), ",")) {
      if (!apply_flag(flag, rights)) throw Error("ERR Unexpected flag in script shebang: " + flag);
    }
  }
  return rights;
}

Script compiled(lua_State* state, std::string_view source, std::string sha) {
  require(source.size() <= kMaxSource, "ERR a script can have at most 4 MiB");
  std::string whole(source);
  const std::optional<ScriptRights> declared = take_shebang(source);
  const std::size_t before = Interpreter::of(state).allocated();
  if (!Interpreter::compile(state, source, "@user_script")) {
    throw Error(fmt::format("ERR Error compiling script (new function): {}", text_at(state, -1)));
  }
  const std::size_t bytes = Interpreter::of(state).allocated() - before + whole.size();
  return {std::move(sha), luaL_ref(state, LUA_REGISTRYINDEX), declared, bytes, std::move(whole)};
}

}  // namespace

const Script* ScriptCache::find(const std::string& sha) {
  const auto found = by_sha_.find(sha);
  if (found == by_sha_.end()) return nullptr;
  Scripts& list = list_of(*found->second);
  list.splice(list.end(), list, found->second);
  return &list.back();
}

const Script& ScriptCache::add(lua_State* state, std::string_view source, bool is_loaded) {
  const std::string sha = sha1_of(source);
  if (find(sha) == nullptr) {
    Script script = compiled(state, source, sha);
    make_room(state, script.bytes);
    bytes_ += script.bytes;
    by_sha_[sha] = evaluated_.insert(evaluated_.end(), std::move(script));
  }
  const auto place = by_sha_.at(sha);
  if (is_loaded && !std::exchange(place->was_loaded, true))
    loaded_.splice(loaded_.end(), evaluated_, place);
  return *place;
}

void ScriptCache::make_room(lua_State* state, std::size_t bytes) {
  while (size() >= kMaxScripts || (size() > 0 && bytes_ + bytes > kMaxCacheBytes)) {
    Scripts& list = evaluated_.empty() ? loaded_ : evaluated_;
    luaL_unref(state, LUA_REGISTRYINDEX, list.front().function);
    bytes_ -= list.front().bytes;
    by_sha_.erase(list.front().sha);
    list.pop_front();
  }
}

}  // namespace joinery::commands::lua
