#include "admin/import/import.hpp"

#include "admin/import/comparison.hpp"
#include "admin/import/dump_file.hpp"
#include "admin/import/dump_keys.hpp"
#include "admin/import/follow/follow.hpp"
#include "admin/import/reader.hpp"
#include "admin/import/requests.hpp"
#include "admin/import/source_checks.hpp"
#include "admin/import/stream_reader.hpp"
#include "commands/glob.hpp"
#include "keyspace/digest.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace joinery::admin {
namespace {

constexpr std::int64_t kInexactSlack = 2000;

std::uint64_t fingerprint_of(std::uint64_t db, std::string_view key) {
  return keyspace::checksum(key) + db;
}

class Importer : private KeySink {
 public:
  explicit Importer(const Import& import) : import_(import) {}

  Import::Totals run() {
    source_ ? go_through_server(*source_) : go_through_file();
    await_target();
    if (verifies_) {
      for (Endpoint* primary : target_.primaries()) {
        for (const auto& entry : primary->databases()) look_for_extras(*primary, entry.first);
      }
    }
    if (source_) source_->check_unchanged();
    target_.check_unchanged();
    if (import_.mode == Import::Mode::dry_run) check_room();
    totals_.bytes = requests_.bytes();
    return totals_;
  }

 private:
  void go_through_server(Deployment& source) {
    if (!verifies_) refuse_writing_to_source(source, target_);
    if (import_.mode == Import::Mode::dry_run) warn_of_missing_commands(import_, source, target_);
    if (const std::size_t slots = source.unserved_slots(); slots > 0)
      note(fmt::format("no primary of the source serves {} of its cluster's slots", slots));
    totals_.expected = source.keys();
    import_.on_progress(totals_);
    if (!std::ranges::all_of(source.primaries(), &Endpoint::has_exact_deadlines))
      slack_ = kInexactSlack;
    for (Endpoint* primary : source.primaries()) {
      for (const auto& [db, database] : primary->databases()) go_through(*primary, db, database);
    }
    Endpoint& first = *source.primaries().front();
    if (first.number("number_of_libraries") > 0 && import_.patterns.empty())
      take_libraries(libraries_of(first));
  }

  // The first pass finds any damage, before anything is written.
  void go_through_file() {
    read_dump_file(import_.from_file, [&](rdb::DumpReader& dump) {
      const auto count = [&](const rdb::DumpReader::Key&) {
        ++totals_.expected;
        return false;
      };
      read_dump_keys(dump, count, *this);
    });
    const auto is_wanted = [&](const rdb::DumpReader::Key& key) {
      const bool is_chosen =
          import_.chooses(key.name) && (!key.deadline || *key.deadline > milliseconds_now());
      if (is_chosen && verifies_) fingerprints_.push_back(fingerprint_of(key.db, key.name));
      if (!is_chosen) ++totals_.passed_over;
      return is_chosen;
    };
    read_dump_file(import_.from_file, [&](rdb::DumpReader& dump) {
      read_dump_keys(dump, is_wanted, *this);
      if (import_.patterns.empty()) take_libraries(dump.libraries());
    });
    std::ranges::sort(fingerprints_);
  }

  void go_through(Endpoint& source, int db, const Endpoint::Database& database) {
    if (!source.select(db)) source.client().fail(fmt::format("it refuses SELECT {}", db));
    const bool has_place = select(db);
    Reader reader(source, database.has_field_deadlines);
    source.scan([&](std::vector<std::string> names) {
      totals_.passed_over +=
          std::erase_if(names, [&](const std::string& name) { return !import_.chooses(name); });
      if (has_place) {
        const auto visit = [&](std::span<const Piece> pieces) { take(pieces); };
        for (SourceKey& key : reader.read(std::move(names), visit)) {
          if (key.type == &kStream) go_through_stream(source, key);
          count(db, key);
        }
      } else {
        for (const std::string& name : names) count(db, {.name = name, .flaw = kNoSuchDatabase});
      }
      import_.on_progress(totals_);
      keep_alive();
    });
  }

  void go_through_stream(Endpoint& source, SourceKey& key) {
    source.ask_deadline(key.name);
    const auto read = [&](StreamDetail detail, StreamVisitor visit) {
      return read_stream(source.client(), key.name, detail, visit);
    };
    take_stream({key, source.receive_deadline(), read});
  }

  bool select(int db) override {
    await_target();
    return target_.select(db);
  }

  // The target works on them while the next are read.
  void take(std::span<const Piece> pieces) override {
    await_target();
    if (verifies_) {
      compare(pieces, target_, slack_);
    } else {
      for (const Piece& piece : pieces) {
        requests_.for_piece(piece, /*may_begin_one=*/true,
                            [&](RedisClient::Words words) { send(*piece.key, words); });
      }
      for (Endpoint* primary : target_.primaries()) primary->client().flush();
    }
    import_.on_progress(totals_);
    keep_alive();
  }

  void take_stream(const SourceStream& stream) override {
    await_target();
    if (verifies_) {
      compare_stream(stream, target_.owner_of(stream.key.name), slack_);
    } else {
      requests_.for_stream(
          stream, [&](RedisClient::Words words) { send(stream.key, words); },
          [&] { await_target(); });
    }
  }

  void send(const SourceKey& key, RedisClient::Words words) {
    if (import_.mode == Import::Mode::copy) target_.owner_of(key.name).client().send(words);
  }

  // Throws if it has refused a write.
  void await_target() {
    for (Endpoint* primary : target_.primaries()) {
      RedisClient& client = primary->client();
      while (client.awaited() > 0) {
        for (Answer& step : client.checked(client.receive()).elements)
          client.checked(std::move(step));
      }
    }
  }

  std::vector<std::string> libraries_of(Endpoint& server) {
    await_target();
    const Answer listed = server.client().attempt({"FUNCTION", "LIST", "WITHCODE"});
    if (listed.error) note("the libraries of functions cannot be listed: " + *listed.error);
    std::vector<std::string> codes;
    for (const Answer& library : listed.elements) codes.push_back(library.fields()["library_code"]);
    return codes;
  }

  void take_libraries(const std::vector<std::string>& codes) {
    if (codes.empty() || import_.mode == Import::Mode::dry_run) return;
    await_target();
    for (Endpoint* primary : target_.primaries()) {
      const std::vector<std::string> held =
          verifies_ ? libraries_of(*primary) : std::vector<std::string>();
      for (const std::string& code : codes) {
        std::optional<std::string> flaw;
        if (!verifies_) {
          flaw = primary->client().attempt({"FUNCTION", "LOAD", "REPLACE", code}).error;
        } else if (std::ranges::count(held, code) == 0) {
          flaw = "the target lacks it, or has other code";
        }
        if (!flaw) continue;
        note(fmt::format("the library that begins \"{}\", at {}: {}",
                         code.substr(0, code.find('\n')), primary->client().address(), *flaw));
      }
    }
  }

  std::vector<std::string> absent_from_source(int db, std::vector<std::string> names) {
    if (!source_) {
      std::erase_if(names, [&](const std::string& name) {
        return std::ranges::binary_search(fingerprints_,
                                          fingerprint_of(static_cast<std::uint64_t>(db), name));
      });
      return names;
    }
    if (!source_->select(db)) return names;
    for (const std::string& name : names) source_->owner_of(name).client().send({"EXISTS", name});
    std::vector<std::string> absent;
    for (std::string& name : names) {
      RedisClient& source = source_->owner_of(name).client();
      if (source.checked(source.receive()).number() == 0) absent.push_back(std::move(name));
    }
    return absent;
  }

  void look_for_extras(Endpoint& target, int db) {
    target.select(db);
    target.scan([&](std::vector<std::string> names) {
      std::erase_if(names, [&](const std::string& name) { return !import_.chooses(name); });
      for (const std::string& name : absent_from_source(db, std::move(names))) {
        // It may have expired on both since.
        if (target.client().call({"EXISTS", name}).number() == 1)
          count(db, {.name = name, .flaw = "only the target has it"});
      }
      keep_alive();
    });
  }

  void check_room() {
    std::uint64_t room = 0;
    for (const Endpoint* primary : target_.primaries()) {
      if (primary->number("maxmemory") == 0) return;
      room += primary->number("maxmemory");
    }
    if (requests_.bytes() <= room) return;
    note(fmt::format("the keys need about {} bytes, and the target's limit on memory is {}",
                     requests_.bytes(), room));
  }

  void keep_alive() {
    if (source_) source_->keep_alive();
    target_.keep_alive();
  }

  void count(int db, const SourceKey& key) override {
    ++(key.flaw.empty() ? totals_.keys : totals_.flaws);
    if (!key.flaw.empty()) import_.on_flaw(db, key.name, key.flaw);
  }

  void note(std::string_view flaw) {
    ++totals_.flaws;
    import_.on_general_flaw(flaw);
  }

  const Import& import_;
  bool verifies_ = import_.mode == Import::Mode::verify;
  std::unique_ptr<Deployment> source_ =
      import_.from_file.empty() ? std::make_unique<Deployment>(import_.from, Endpoint::Side::source)
                                : nullptr;
  Deployment target_{import_.to, Endpoint::Side::target};
  Requests requests_{*target_.primaries().front()};
  std::int64_t slack_ =
      std::ranges::all_of(target_.primaries(), &Endpoint::has_exact_deadlines) ? 0 : kInexactSlack;
  std::vector<std::uint64_t> fingerprints_;  // Of a file's keys, for `verify`.
  Import::Totals totals_;
};

}  // namespace

bool Import::chooses(std::string_view key) const {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return commands::matches(pattern, key);
         });
}

Import::Totals Import::run() const {
  return mode == Mode::follow ? follow(*this) : Importer(*this).run();
}

}  // namespace joinery::admin
