#include "admin/import/follow/follower.hpp"

#include "admin/import/dump_keys.hpp"

namespace joinery::admin {
namespace {

using Stage = Import::Totals::Stage;

constexpr std::size_t kLongestLine = 4096;

}  // namespace

Follower::Follower(FollowJob& job, const std::string& name, Target primary)
    : job_(job),
      primary_(std::move(primary)),
      replayer_(job.target, name,
                std::bind_front(FollowedWrites::report_failure, std::ref(job.reports))) {
  job.may_erase |= replayer_.position.owns_keys;
}

void Follower::disown_keys(FollowJob& job, const std::string& name) {
  Replayer replayer(job.target, name, {});
  replayer.position.owns_keys = false;
  if (replayer.position.has_copy()) replayer.finish();
}

// The answer is "+FULLRESYNC history offset", or "+CONTINUE" and perhaps a new history.
void Follower::run() try {
  const std::string line = read_line();
  std::istringstream words(line);
  std::string verdict;
  FollowPosition next = replayer_.position;
  words >> verdict >> next.history >> next.offset;
  if (verdict == "+FULLRESYNC" && words) {
    copy(next.history);
    next.db = replayer_.position.db;
    next.has_flaws = job_.reports.has_flaws();
  } else if (verdict != "+CONTINUE") {
    link_.refuse(line);
  } else if (!std::exchange(job_.has_begun, true) && next.has_flaws) {
    job_.reports.general_flaw("an earlier run has left out keys or writes, which it listed");
  }
  replayer_.position = next;
  follow();
} catch (const Stopped&) {
  if (!job_.reports.has_failed)
    job_.reports.general_flaw("it was stopped before it had a whole copy");
}

std::string_view Follower::read_some() {
  for (;;) {
    if (job_.reports.has_failed || (*job_.import.is_told_to_stop && !replayer_.position.has_copy()))
      throw Stopped();
    if (const std::string_view bytes = link_.read(); !bytes.empty()) return bytes;
    show_progress();
  }
}

// Skips the empty lines that a primary sends while it makes its dump.
std::string Follower::read_line() {
  for (;; unparsed_ += read_some()) {
    unparsed_.erase(0, unparsed_.find_first_not_of('\n'));
    const std::size_t end = unparsed_.find("\r\n");
    if (end == std::string::npos && unparsed_.size() < kLongestLine) continue;
    std::string line = unparsed_.substr(0, std::min(end, kLongestLine));
    unparsed_.erase(0, line.size() + 2);
    return line;
  }
}

// The dump follows its length; or "$EOF:" and a mark, which comes again after it.
void Follower::copy(const std::string& history) {
  job_.totals.stage = Stage::copying;
  job_.totals.keys = job_.totals.passed_over = 0;
  std::optional<std::uint64_t> source_keys;
  if (history != replayer_.position.history)
    source_keys = Endpoint(primary_, Endpoint::Side::source).keys();
  TargetKeys(job_, replayer_).make_room_for_copy(source_keys);
  const std::string head = read_line();
  if (!head.starts_with('$')) link_.refuse(head);

  bool has_begun = unparsed_.empty();
  rdb::Input input(
      [&] { return std::exchange(has_begun, true) ? read_some() : std::string_view(unparsed_); });
  try {
    rdb::DumpReader dump(input);
    const auto is_wanted = [&](const rdb::DumpReader::Key& key) {
      const bool is_chosen = job_.has(key.name);
      if (!job_.import.chooses(key.name)) ++job_.totals.passed_over;
      return is_chosen;
    };
    read_dump_keys(dump, is_wanted, *this);
    if (head.starts_with("$EOF:"))
      input.require(input.bytes(head.size() - 5) == head.substr(5), "its end mark is missing");
    for (const std::string& code : dump.libraries())
      writes_.apply(std::array<std::string_view, 3>{"FUNCTION", "LOAD", code});
    replayer_.position.db = static_cast<int>(dump.selected_db());
  } catch (const rdb::Damage& damage) {
    throw std::invalid_argument(fmt::format("the dump that {} has sent cannot be read: {}",
                                            primary_.address.text(), damage.what()));
  }
  unparsed_ = std::string(input.rest());
}

void Follower::follow() {
  job_.totals.stage = Stage::following;
  std::optional<std::uint64_t> goal;
  for (;; unparsed_ += link_.read()) {
    if (job_.reports.has_failed) throw Stopped();
    replayer_.position.owns_keys = job_.may_erase && !*job_.import.is_told_to_stop;
    replayer_.position.has_flaws |= job_.reports.has_flaws();
    if (!goal && *job_.import.is_told_to_stop) goal = primarys_offset();
    apply_unparsed();
    if (writes_.is_in_transaction()) continue;
    if (goal && replayer_.position.offset >= *goal) break;
    if (link_.unread() == 0) replayer_.finish();
    if (replayer_.applied().has_copy()) link_.acknowledge(replayer_.applied().offset);
    show_progress();
  }
  replayer_.finish();
  replayer_.position.has_flaws |= job_.reports.has_flaws();
  replayer_.finish();
  show_progress();
}

void Follower::apply_unparsed() {
  std::string_view rest = unparsed_;
  std::vector<std::string_view> words;
  while (const std::size_t size = parser_.parse(rest, SIZE_MAX / 2, words)) {
    if (!words.empty() && writes_.apply(words)) ++job_.totals.writes;
    replayer_.position.offset += size;
    rest.remove_prefix(size);
    words.clear();
  }
  unparsed_.erase(0, unparsed_.size() - rest.size());
}

std::uint64_t Follower::primarys_offset() {
  return std::stoull('0' + RedisClient(primary_).info("replication")["master_repl_offset"]);
}

void Follower::show_progress() {
  const FollowPosition& applied = replayer_.applied();
  job_.totals.lag = link_.unread() + unparsed_.size() +
                    (applied.has_copy() ? replayer_.position.offset - applied.offset : 0);
  job_.reports.progress(job_.number, job_.totals);
}

bool Follower::select(int db) {
  copied_db_ = db;
  return db < job_.databases();
}

void Follower::take(std::span<const Piece> pieces) {
  for (const Piece& piece : pieces) {
    replayer_.requests().for_piece(piece, /*may_begin_one=*/false, [&](RedisClient::Words words) {
      replayer_.add_apart(copied_db_, words);
    });
  }
  show_progress();
}

void Follower::take_stream(const SourceStream& stream) {
  replayer_.requests().for_stream(
      stream, [&](RedisClient::Words words) { replayer_.add_apart(copied_db_, words); },
      [&] { show_progress(); });
}

void Follower::count(int db, const SourceKey& key) {
  if (key.flaw.empty()) {
    ++job_.totals.keys;
  } else {
    job_.reports.flaw(db, key.name, key.flaw);
  }
}

}  // namespace joinery::admin
