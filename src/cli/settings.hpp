#pragma once

// The one table of a node's settings. The flags of `joinery serve`, the keys of its config file,
// CONFIG and docs/server/settings.md all come from it.

#include "cli/lists.hpp"
#include "server/options.hpp"

#include <functional>
#include <map>
#include <variant>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace joinery::cli {

/// The settings as they are given, before they are checked against each other.
struct Flags {
  server::Options options;
  std::string config;
  std::string password_file;
  std::string peer_secret_file;
  std::string other_peer_secret_file;
  std::string etcd_password_file;
  std::string shard_map_file;
  std::string shard_password_file;
  std::uint64_t shards = 0;
  std::uint64_t shard_number = 0;  ///< With `shards`, in each one's process: from 1.
  Items peers;
  Items members;
  std::map<std::string, std::string> without_effect;
};

/// What a value has to look like.
struct Form {
  std::string name;

  /// Brings the text into its normal form, or returns what is wrong with it.
  std::function<std::string(std::string&)> check;

  /// Redis's words for some values, by ours.
  std::map<std::string, std::string> redis_words = {};
};

struct Setting {
  enum Traits : std::uint8_t {
    kLive = 1,    ///< `CONFIG SET` can change it.
    kSecret = 2,  ///< `CONFIG GET` leaves it out.
  };

  [[nodiscard]] bool is_called(std::string_view word) const {
    return word == name || (!word.empty() && word == redis_name);
  }

  /// A list has spaces between its items.
  [[nodiscard]] std::string text() const;

  /// As its flag would, if it were given once for each value. Throws `InputError`.
  void assign(const Items& values) const;

  CLI::Option* add_to(CLI::App& app) const;

  std::string name;
  std::variant<std::string*, bool*, std::uint16_t*, std::uint64_t*, std::int64_t*, Items*> value;
  Form form;
  std::string help;
  std::string redis_name = {};
  unsigned traits = 0;
  std::string group = {};  ///< Empty for one that has no effect, and is not listed.
};

/// Their values lie in `flags`.
std::vector<Setting> settings_of(Flags& flags);

/// docs/server/settings.md.
std::string settings_reference();

}  // namespace joinery::cli
