#include "admin/import/import.hpp"

#include "admin/import/comparison.hpp"
#include "admin/import/writer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace joinery::admin {
namespace {

constexpr std::int64_t kInexactSlack = 2000;

class Importer {
 public:
  explicit Importer(const Import& import)
      : import_(import),
        source_(import.from, Endpoint::Side::source),
        target_(import.to, Endpoint::Side::target),
        writer_(target_, import.mode == Import::Mode::dry_run) {}

  Import::Totals run() {
    const bool verifies = import_.mode == Import::Mode::verify;
    if (!verifies) refuse_writing_to_source();
    if (const std::size_t slots = source_.unserved_slots(); slots > 0)
      note(fmt::format("no primary of the source serves {} of its cluster's slots", slots));
    for (const Endpoint* primary : source_.primaries()) {
      for (const auto& entry : primary->databases()) totals_.expected += entry.second.keys;
    }
    import_.on_progress(totals_);
    for (Endpoint* primary : source_.primaries()) {
      for (const auto& [db, database] : primary->databases()) go_through(*primary, db, database);
    }
    if (verifies) {
      for (Endpoint* primary : target_.primaries()) {
        for (const auto& entry : primary->databases()) look_for_extras(*primary, entry.first);
      }
    }
    source_.check_unchanged();
    target_.check_unchanged();
    if (import_.mode == Import::Mode::dry_run) check_room();
    totals_.bytes = writer_.bytes();
    return totals_;
  }

 private:
  void refuse_writing_to_source() {
    for (Endpoint* target : target_.primaries()) {
      for (const Endpoint* source : source_.primaries()) {
        if (!target->feeds(*source)) continue;
        throw std::invalid_argument(
            "--to is the same server as --from, or replicates to it, and the source is never "
            "written to");
      }
    }
  }

  void go_through(Endpoint& source, int db, const Endpoint::Database& database) {
    if (!source.select(db)) source.client().fail(fmt::format("it refuses SELECT {}", db));
    const bool has_place = target_.select(db);
    const bool is_exact = source.has_exact_deadlines() &&
                          std::ranges::all_of(target_.primaries(), &Endpoint::has_exact_deadlines);
    const std::int64_t slack = is_exact ? 0 : kInexactSlack;
    Reader reader(source, database.has_field_deadlines);
    const auto visit = [&](std::span<const Piece> pieces) {
      import_.mode == Import::Mode::verify ? compare(pieces, target_, slack)
                                           : writer_.write(pieces);
      keep_alive();
    };
    source.scan([&](std::vector<std::string> names) {
      if (has_place) {
        for (SourceKey& key : reader.read(std::move(names), visit)) {
          if (key.type == &kStream) go_through_stream(source, key, slack);
          count(db, key.name, key.flaw);
        }
      } else {
        for (const std::string& name : names) count(db, name, "the target has no such database");
      }
      import_.on_progress(totals_);
      keep_alive();
    });
    writer_.finish();
  }

  void go_through_stream(Endpoint& source, SourceKey& key, std::int64_t slack) {
    import_.mode == Import::Mode::verify
        ? compare_stream(source, key, target_.owner_of(key.name), slack)
        : writer_.write_stream(source, key);
  }

  void look_for_extras(Endpoint& target, int db) {
    target.select(db);
    const bool is_in_source = source_.select(db);
    target.scan([&](const std::vector<std::string>& names) {
      for (const std::string& name : names) source_.owner_of(name).client().send({"EXISTS", name});
      for (const std::string& name : names) {
        RedisClient& source = source_.owner_of(name).client();
        const bool is_extra = source.checked(source.receive()).number() == 0 || !is_in_source;
        // It may have expired on both since.
        if (is_extra && target.client().call({"EXISTS", name}).number() == 1)
          count(db, name, "only the target has it");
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
    if (writer_.bytes() <= room) return;
    note(fmt::format("the keys need about {} bytes, and the target's limit on memory is {}",
                     writer_.bytes(), room));
  }

  void keep_alive() {
    source_.keep_alive();
    target_.keep_alive();
  }

  void count(int db, std::string_view key, std::string_view flaw) {
    ++(flaw.empty() ? totals_.keys : totals_.flaws);
    if (!flaw.empty()) import_.on_flaw(db, key, flaw);
  }

  void note(std::string_view flaw) {
    ++totals_.flaws;
    import_.on_general_flaw(flaw);
  }

  const Import& import_;
  Deployment source_;
  Deployment target_;
  Writer writer_;
  Import::Totals totals_;
};

}  // namespace

Import::Totals Import::run() const { return Importer(*this).run(); }

}  // namespace joinery::admin
