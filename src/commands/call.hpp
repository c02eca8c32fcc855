#pragma once

#include "commands/error.hpp"
#include "commands/host.hpp"
#include "commands/reply.hpp"
#include "keyspace/keyspace.hpp"

#include <span>

namespace joinery::commands {

using keyspace::Element;
using keyspace::Elements;
using keyspace::Event;
using keyspace::EventClass;
using keyspace::Key;
using keyspace::Kind;
using keyspace::Place;

/// A command's name, and then its arguments.
using Words = std::span<const std::string_view>;

std::string lower_case(std::string_view text);

/// One command being run, with the ways to read its words. Those throw Redis's errors.
struct Call {
  keyspace::Keyspace& keyspace;
  Host& host;
  Session& session;
  Reply& reply;
  Words words;
  bool may_wait = true;  ///< Not inside a transaction.
  std::size_t max_write =
      SIZE_MAX;  ///< In bytes. A script has a limit, since no command is cut short.

  bool is_in_script = false;
  unsigned traits = 0;  ///< Of the command, while it runs.

  [[nodiscard]] std::size_t size() const { return words.size(); }
  std::string_view operator[](std::size_t at) const { return words[at]; }

  /// Whether there is such a word, and in some case it is this lower-case keyword.
  [[nodiscard]] bool is(std::size_t at, std::string_view keyword) const;

  /// The same, if a value follows it.
  [[nodiscard]] bool is_option(std::size_t at, std::string_view keyword) const {
    return at + 1 < size() && is(at, keyword);
  }

  [[nodiscard]] std::int64_t integer(std::size_t at, const char* otherwise = kNotAnInteger) const;
  [[nodiscard]] std::size_t at_least(std::int64_t least, std::size_t at,
                                     const char* otherwise) const;
  /// Its error names the range, unless it is given one.
  [[nodiscard]] std::int64_t between(std::int64_t least, std::int64_t most, std::size_t at,
                                     const char* otherwise = nullptr) const;
  [[nodiscard]] double score(std::size_t at, const char* otherwise = kNotAFloat) const;
  [[nodiscard]] keyspace::Db db(std::size_t at) const;

  /// For a command that only reads, this counts as a hit or a miss.
  [[nodiscard]] Key key(std::size_t at) const;

  /// The key must be of this kind, or missing.
  [[nodiscard]] Key key(std::size_t at, Kind kind) const {
    Key found = key(at);
    require_kind(found, kind);
    return found;
  }

  static void require_kind(const Key& key, Kind kind) {
    require(key.kind().value_or(kind) == kind,
            "WRONGTYPE Operation against a key holding the wrong kind of value");
  }

  /// Raises a lone node to level 2. In a cluster that is below it, it throws.
  void require_level_two() const {
    if (keyspace.level() == keyspace::Level::one) host.cluster().require_top_level();
  }

  /// Gives a keyspace notification.
  void notify(Event event, const Key& key) const {
    keyspace.events().tell(event, session.db, key.name());
  }

  /// The same, followed by `del` if the key is gone.
  void notify_removal(Event event, const Key& key) const {
    notify(event, key);
    if (keyspace.events().are_wanted() && !key.exists()) notify(keyspace::kDeleted, key);
  }

  /// For a key that the command has replaced with a collection, which may be empty.
  void notify_stored(Event event, const Key& key, bool existed) const {
    if (key.exists() || existed) notify(key.exists() ? event : keyspace::kDeleted, key);
  }

  /// Requires the words from this one on to come in pairs.
  void require_pairs(std::size_t from) const;
};

WrongArity wrong_arity(std::string_view command);

/// For a subcommand that is given words which it does not take.
Error wrong_subcommand_words(const Call& call);

std::string upper_case(std::string_view text);

}  // namespace joinery::commands
