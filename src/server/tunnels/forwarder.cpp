#include "server/tunnels/forwarder.hpp"

#include "commands/acl/user.hpp"
#include "commands/named_keys.hpp"
#include "commands/tracking.hpp"
#include "server/tunnels/envelope.hpp"

namespace joinery::server {
namespace {

using commands::Words;
using Request = std::initializer_list<std::string_view>;

constexpr Milliseconds kTimeToKeepIdleCircuit = 60'000;
constexpr Milliseconds kTimeToHurryAgain = 500;
constexpr std::size_t kMostScriptsRemembered = 1000;
constexpr std::size_t kMostRepliesOwed = 65'536;

}  // namespace

void Forwarder::close() {
  for (auto& entry : lines_) entry.second.circuit->close();
}

Forwarder::Line* Forwarder::line_to(const std::string& member) {
  const auto found = lines_.find(member);
  if (found != lines_.end()) return &found->second;
  const std::shared_ptr<replication::Circuit> circuit = node_.replica().tunnels().open(member);
  if (circuit == nullptr) return nullptr;
  circuit->on_news = on_news_;
  return &(lines_[member] = {circuit});
}

void Forwarder::write(Line& line, Words words, keyspace::Db db, bool is_quiet,
                      std::string_view user) const {
  std::string bytes;
  commands::Reply request(bytes, session_.protocol, SIZE_MAX);
  request.array(words.size() + 1);
  for (const std::string_view word : words) request.bulk(word);
  request.bulk(Envelope{db, session_.protocol, is_quiet, user}.word());
  line.circuit->write(bytes);
}

bool Forwarder::send(const commands::Forward& forward, Words words, bool drops_reply) {
  Line* line = line_to(forward.member);
  if (line == nullptr) return false;
  line->used_at = node_.steady_time();
  commands::Routing& routing = session_.routing;
  routing.tunnel = forward.member;
  const keyspace::Db db = session_.db;
  Owed& owed = owed_.emplace_back(Owed{.flushed = forward.flushed, .drops_reply = drops_reply});
  if (forward.flushed) {
    write(*line, Request{"crdt.home", "flush", forward.flushed->text}, forward.flushed->db, false);
    routing.waits_for_tunnel = true;
    return true;
  }

  const commands::Command& command = *session_.last_command;
  const commands::User& own = *session_.user;
  const std::string user = own.may_do_anything() ? "" : own.name() + ' ' + own.permissions();
  unsigned traits = command.traits;
  if (forward.unwatches_first) write(*line, Request{"unwatch"}, db, true);
  prepare_script(*line, command, words, owed);
  note_reads(command, words, db, owed);
  if (forward.transaction) {
    traits = forward.transaction->traits & ~commands::kBlocks;
    for_each_step(*forward.transaction, db,
                  [&](const commands::Command& step, Words its_words, keyspace::Db its_db) {
                    note_reads(step, its_words, its_db, owed);
                    prepare_script(*line, step, its_words, owed);
                    owed.selects |= step.name == "select";
                  });
    write(*line, Request{"multi"}, db, true);
    for_each_step(*forward.transaction, db, [&](const auto&, Words its_words, auto) {
      write(*line, its_words, db, true, user);
    });
  }
  write(*line, words, db, false, user);
  if (session_.tracking) session_.tracking->is_exception = false;
  owed.may_block = (traits & commands::kBlocks) != 0 || command.name == "wait";
  blocking_ += owed.may_block ? 1 : 0;
  if (commands::may_write(traits)) routing.last_write_at = forward.member;
  return true;
}

// What a script reads at the home is not known here, so the keys that it names stand for that.
void Forwarder::note_reads(const commands::Command& command, Words words, keyspace::Db db,
                           Owed& owed) {
  if (!session_.tracking || !commands::Tracking::remembers(session_)) return;
  if (!command.is_read_only() && !command.has(commands::kEvaluates)) return;
  for_each_named_key(command, words, db, [&](keyspace::Db its_db, std::string_view key) {
    const auto changes = node_.keyspace().watches().changes_to(its_db, key);
    owed.read.push_back(
        {std::string(key), changes, *changes, its_db, node_.keyspace().key(its_db, key).exists()});
  });
}

void Forwarder::track_last_reply() {
  for (const ReadKey& key : std::exchange(last_read_, {})) {
    if (*key.changes == key.changes_then &&
        node_.keyspace().key(key.db, key.name).exists() == key.existed) {
      host_.tracking().remember(session_, key.name);
    } else {
      host_.tracking().invalidate(session_, key.name);
    }
  }
}

// Each member has its own scripts. This one keeps what it forwards too, for when the home moves.
void Forwarder::prepare_script(Line& line, const commands::Command& command, Words words,
                               Owed& owed) {
  if (!command.name.starts_with("eval")) return;
  owed.has_scripts = true;
  if (!command.name.starts_with("evalsha")) {
    try {
      host_.scripts().load(host_, words[1], /*is_lasting=*/false);
    } catch (const commands::Error&) {  // NOLINT(*-empty-catch): the home replies with it
    }
    return;
  }
  const std::string* source = host_.scripts().source_of(words[1]);
  if (line.scripts.size() >= kMostScriptsRemembered) line.scripts.clear();
  if (source != nullptr && line.scripts.emplace(words[1]).second)
    write(line, Request{"script", "load", *source}, session_.db, true);
}

std::optional<std::string_view> Forwarder::next_reply() {
  commands::Routing& routing = session_.routing;
  while (!owed_.empty()) {
    std::optional<std::string_view> reply;
    if (owed_.front().reply) {
      reply = deferred_ = std::move(*owed_.front().reply);
    } else if (reply = read_reply(); !reply) {
      return std::nullopt;
    }
    Owed answered = std::move(owed_.front());
    owed_.pop_front();
    blocking_ -= answered.may_block ? 1 : 0;
    hurried_at_.reset();
    if (owed_.empty()) {
      lines_.at(std::exchange(routing.tunnel, "")).used_at = node_.steady_time();
      routing.waits_for_tunnel = false;
    }
    last_read_ = std::move(answered.read);
    if (!answered.flushed) return answered.drops_reply ? "" : reply;
    routing.flushed.insert(*answered.flushed);
    if (reply->starts_with('-')) routing.flush_error = reply->substr(1, reply->find('\r') - 1);
  }
  input_ = std::string();
  read_ = 0;
  return std::nullopt;
}

std::optional<std::string_view> Forwarder::read_reply() {
  Line& line = lines_.at(session_.routing.tunnel);
  const auto has_whole_reply = [&] {
    const std::string_view left = std::string_view(input_).substr(read_);
    return left.size() >= ReplyHead::kSize &&
           left.size() - ReplyHead::kSize >= ReplyHead::read(left).length;
  };
  if (!has_whole_reply()) {
    input_.erase(0, std::exchange(read_, 0)).append(line.circuit->take());
    is_starved_ = !has_whole_reply();
    if (is_starved_) return std::nullopt;
  }
  const ReplyHead head = ReplyHead::read(std::string_view(input_).substr(read_));
  const std::string_view reply =
      std::string_view(input_).substr(read_ + ReplyHead::kSize, head.length);
  read_ += ReplyHead::kSize + head.length;
  if (owed_.front().selects) session_.db = head.db;
  if (owed_.front().has_scripts && reply.find("-NOSCRIPT") != std::string_view::npos)
    line.scripts.clear();
  return reply;
}

bool Forwarder::has_failed() const {
  if (owed_.empty()) return false;
  const replication::Circuit& circuit = *lines_.at(session_.routing.tunnel).circuit;
  return is_starved_ && circuit.is_closed() && !circuit.has_input();
}

bool Forwarder::is_full() const {
  return !owed_.empty() &&
         (owed_.back().selects || owed_.size() >= kMostRepliesOwed ||
          lines_.at(session_.routing.tunnel).circuit->unsent() >= replication::Circuit::kWindow);
}

std::size_t Forwarder::bytes() const {
  return owed_.empty() ? 0
                       : (owed_.size() * sizeof(Owed)) + input_.size() - read_ +
                             lines_.at(session_.routing.tunnel).circuit->unsent();
}

void Forwarder::unblock(std::optional<std::string_view> error) {
  lines_.at(session_.routing.tunnel).circuit->interrupt(std::string(error.value_or("")));
}

void Forwarder::hurry() {
  const Milliseconds now = node_.steady_time();
  if (!may_be_blocked() || now - hurried_at_.value_or(0) < kTimeToHurryAgain) return;
  hurried_at_ = now;
  unblock(std::nullopt);
}

void Forwarder::review() {
  std::optional<commands::WatchedHome>& watched = session_.routing.watched;
  std::erase_if(lines_, [&](const auto& entry) {
    const auto& [member, line] = entry;
    const bool keeps_watches = watched && watched->member == member;
    const bool is_needed = keeps_watches || member == session_.routing.tunnel;
    if (!is_needed && node_.steady_time() - line.used_at > kTimeToKeepIdleCircuit)
      line.circuit->close();
    if (!line.circuit->is_closed()) return false;
    if (keeps_watches) watched->is_broken = true;
    return member != session_.routing.tunnel;
  });
}

}  // namespace joinery::server
