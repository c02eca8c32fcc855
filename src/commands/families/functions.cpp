#include "commands/glob.hpp"
#include "commands/scripts.hpp"
#include "commands/table.hpp"
#include "rdb/input.hpp"
#include "rdb/payload.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

Key libraries_key(const Call& call) {
  return call.keyspace.key(keyspace::kSystemDatabase, keyspace::kLibrariesKey);
}

template <bool ReadOnly>
void call_function(Call& call) {
  Scripts& scripts = call.host.scripts();
  require(scripts.has_function(call, call[1]), kNoSuchFunction);
  scripts.call_function(call,
                        Scripts::Request::of(call, ReadOnly, "ERR Bad number of keys provided"));
}

// What becomes of the libraries that are there.
enum class Policy : std::uint8_t { append, replace, flush };

void store_libraries(const Call& call, Words codes, Policy policy) {
  std::map<std::string, std::string_view> added;
  for (const std::string_view code : codes) {
    const std::string name = Library::name_in(code);
    if (!added.emplace(name, code).second ||
        (policy == Policy::append && call.host.scripts().libraries(call).contains(name))) {
      throw Error(fmt::format(fmt::runtime(call.is(1, "load") ? "ERR Library '{}' already exists"
                                                              : "ERR Library {} already exists"),
                              name));
    }
  }
  call.host.scripts().check_libraries(call, codes, [&](const std::string& name) {
    return policy != Policy::flush && !added.contains(name);
  });
  call.require_level_two();
  Key libraries = libraries_key(call);
  if (policy == Policy::flush) libraries.erase();
  for (const auto& [name, code] : added) libraries.put({Kind::hash, name}, code);
}

void load_library(Call& call) {
  for (std::size_t at = 2; at + 1 < call.size(); ++at) {
    if (!call.is(at, "replace"))
      throw Error(fmt::format("ERR Unknown option given: {}", call[at].substr(0, 128)));
  }
  store_libraries(call, call.words.last(1), call.size() > 3 ? Policy::replace : Policy::append);
  call.reply.bulk(Library::name_in(call.words.back()));
}

void delete_library(Call& call) {
  Key libraries = libraries_key(call);
  require(libraries.elements(Kind::hash).find(call[2]).has_value(), "ERR Library not found");
  libraries.remove({Kind::hash, call[2]});
  call.reply.ok();
}

void flush_libraries(Call& call) {
  if (call.size() > 3) throw wrong_subcommand_words(call);
  require(call.size() == 2 || call.is(2, "sync") || call.is(2, "async"),
          "ERR FUNCTION FLUSH only supports SYNC|ASYNC option");
  if (call.keyspace.level() > keyspace::Level::one) libraries_key(call).erase();
  call.reply.ok();
}

void dump_libraries(Call& call) {
  std::vector<std::string_view> codes;
  for (const auto& library : call.host.scripts().libraries(call))
    codes.emplace_back(library.second.code);
  call.reply.bulk(rdb::payload_of_libraries(codes));
}

std::vector<std::string> libraries_in(const Call& call, std::string_view bytes) try {
  const std::optional<rdb::Payload> payload = rdb::Payload::open(bytes);
  if (!payload) throw Error("ERR DUMP payload version or checksum are wrong");
  std::vector<std::string> codes;
  rdb::Input input(payload->body);
  input.max_string = std::min<std::uint64_t>(input.max_string, call.host.max_request());
  while (!input.is_at_end()) {
    require(static_cast<rdb::Opcode>(input.byte()) == rdb::Opcode::library,
            "ERR given type is not a function");
    input.max_string -= codes.emplace_back(input.string()).size();
  }
  return codes;
} catch (const rdb::Damage&) {
  throw Error("ERR can not read data type");
}

void restore_libraries(Call& call) {
  if (call.size() > 4) throw wrong_subcommand_words(call);
  Policy policy = call.is(3, "flush") ? Policy::flush : Policy::append;
  if (call.is(3, "replace")) policy = Policy::replace;
  require(call.size() == 3 || policy != Policy::append || call.is(3, "append"),
          "ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
  const std::vector<std::string> codes = libraries_in(call, call[2]);
  store_libraries(call, std::vector<std::string_view>(codes.begin(), codes.end()), policy);
  call.reply.ok();
}

void describe_library(Reply& reply, const Library& library, bool with_code) {
  reply.map(with_code ? 4 : 3);
  for (const char* word : {"library_name", library.name.c_str(), "engine", "LUA", "functions"})
    reply.bulk(word);
  reply.array(library.functions.size());
  for (const auto& [name, function] : library.functions) {
    reply.map(3);
    for (const char* word : {"name", name.c_str(), "description"}) reply.bulk(word);
    function.description ? reply.bulk(*function.description) : reply.null();
    reply.bulk("flags");
    reply.set(function.flags.size());
    for (const std::string& flag : function.flags) reply.status(flag);
  }
  if (!with_code) return;
  reply.bulk("library_code");
  reply.bulk(library.code);
}

void list_libraries(Call& call) {
  bool with_code = false;
  std::optional<std::string> pattern;
  for (std::size_t at = 2; at < call.size(); ++at) {
    if (call.is(at, "withcode") && !with_code) {
      with_code = true;
    } else if (call.is(at, "libraryname") && !pattern) {
      require(++at < call.size(), "ERR library name argument was not given");
      pattern = lower_case(call[at]);
    } else {
      throw Error(fmt::format("ERR Unknown argument {}", call[at].substr(0, 128)));
    }
  }
  const std::size_t mark = call.reply.mark();
  std::size_t count = 0;
  for (const auto& [name, library] : call.host.scripts().libraries(call)) {
    if (pattern && !matches(*pattern, lower_case(name))) continue;
    describe_library(call.reply, library, with_code);
    ++count;
  }
  call.reply.array_since(mark, count);
}

void describe_functions(Call& call) {
  Reply& reply = call.reply;
  const Libraries& libraries = call.host.scripts().libraries(call);
  reply.map(2);
  reply.bulk("running_script");
  if (const auto running = call.host.scripts().running_function()) {
    reply.map(3);
    reply.bulk("name");
    reply.bulk(running->words[1]);
    reply.bulk("command");
    reply.list(running->words);
    reply.bulk("duration_ms");
    reply.integer(running->time.count());
  } else {
    reply.null();
  }
  std::size_t functions = 0;
  for (const auto& library : libraries) functions += library.second.functions.size();
  reply.bulk("engines");
  reply.map(1);
  reply.bulk("LUA");
  reply.map(2);
  reply.bulk("libraries_count");
  reply.integer(libraries.size());
  reply.bulk("functions_count");
  reply.integer(functions);
}

void kill_function(Call& call) {
  call.host.scripts().kill();
  call.reply.ok();
}

}  // namespace

Family function_commands() {
  constexpr unsigned kLooks = kNoScript | kAfterLoading;
  static constexpr auto kCommands = std::to_array<Command>({
      {"fcall", -3, call_function<false>, kRunsOthers | kEvaluates,
       counted_keys(kRW | kAccess | kUpdate, 2)},
      {"fcall_ro", -3, call_function<true>, kReads | kEvaluates, counted_keys(kRO | kAccess, 2)},
      {"function", -2, list_subcommands},
      {"function|delete", 3, delete_library, kWrites | kNoScript},
      {"function|dump", 2, dump_libraries, kLooks},
      {"function|flush", -2, flush_libraries, kWrites | kNoScript},
      {"function|help", 2, list_subcommands},
      {"function|kill", 2, kill_function, kLooks | kWhileBusy},
      {"function|list", -2, list_libraries, kLooks},
      {"function|load", -3, load_library, kGrows | kNoScript},
      {"function|restore", -3, restore_libraries, kGrows | kNoScript},
      {"function|stats", 2, describe_functions, kLooks | kWhileBusy},
  });
  return {kCommands, Category::scripting};
}

}  // namespace joinery::commands
