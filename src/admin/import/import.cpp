#include "admin/import/import.hpp"

#include "admin/import/comparison.hpp"
#include "admin/import/writer.hpp"

#include <fmt/core.h>

namespace joinery::admin {
namespace {

constexpr std::int64_t kInexactSlack = 2000;

class Importer {
 public:
  explicit Importer(const Import& import)
      : import_(import),
        source_(import.from),
        target_(import.to),
        writer_(target_, import.mode == Import::Mode::dry_run) {}

  Import::Totals run() {
    const bool verifies = import_.mode == Import::Mode::verify;
    if (!verifies && target_.feeds(source_)) {
      throw std::invalid_argument(
          "--to is the same server as --from, or replicates to it, and the source is never written "
          "to");
    }
    if (source_.fact("cluster_enabled") == "1")
      note("the source is one node of a Redis Cluster; import from each other primary too");
    for (const auto& entry : source_.databases()) totals_.expected += entry.second.keys;
    import_.on_progress(totals_);
    for (const auto& [db, database] : source_.databases()) go_through(db, database);
    if (verifies) {
      for (const auto& entry : target_.databases()) look_for_extras(entry.first);
    }
    const std::uint64_t room = target_.number("maxmemory");
    if (import_.mode == Import::Mode::dry_run && room != 0 && writer_.bytes() > room) {
      note(fmt::format("the keys need about {} bytes, and the target's limit on memory is {}",
                       writer_.bytes(), room));
    }
    totals_.bytes = writer_.bytes();
    return totals_;
  }

 private:
  void go_through(int db, const Endpoint::Database& database) {
    if (!source_.select(db)) source_.client().fail(fmt::format("it refuses SELECT {}", db));
    const bool has_place = target_.select(db);
    const std::int64_t slack =
        source_.has_exact_deadlines() && target_.has_exact_deadlines() ? 0 : kInexactSlack;
    Reader reader(source_, database.has_field_deadlines);
    const auto visit = [&](std::span<const Piece> pieces) {
      import_.mode == Import::Mode::verify ? compare(pieces, target_, slack)
                                           : writer_.write(pieces);
    };
    source_.scan([&](std::vector<std::string> names) {
      if (has_place) {
        for (const SourceKey& key : reader.read(std::move(names), visit))
          count(db, key.name, key.flaw);
      } else {
        for (const std::string& name : names) count(db, name, "the target has no such database");
      }
      import_.on_progress(totals_);
    });
    writer_.finish();
  }

  void look_for_extras(int db) {
    target_.select(db);
    const bool is_in_source = source_.select(db);
    RedisClient& source = source_.client();
    target_.scan([&](const std::vector<std::string>& names) {
      for (const std::string& name : names) source.send({"EXISTS", name});
      for (const std::string& name : names) {
        const bool is_extra = source.checked(source.receive()).number() == 0 || !is_in_source;
        // It may have expired on both since.
        if (is_extra && target_.client().call({"EXISTS", name}).number() == 1)
          count(db, name, "only the target has it");
      }
    });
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
  Endpoint source_;
  Endpoint target_;
  Writer writer_;
  Import::Totals totals_;
};

}  // namespace

Import::Totals Import::run() const { return Importer(*this).run(); }

}  // namespace joinery::admin
