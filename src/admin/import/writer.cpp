#include "admin/import/writer.hpp"

#include "admin/import/stream_reader.hpp"

#include <fmt/core.h>

namespace joinery::admin {
namespace {

// At most, beyond the bytes themselves.
constexpr std::uint64_t kBytesPerWord = 32;
constexpr std::uint64_t kBytesPerRequest = 128;

std::uint64_t size_of(std::span<const std::string> words) {
  std::uint64_t size = 0;
  for (const std::string& word : words) size += kBytesPerWord + word.size();
  return size;
}

void write_string(RedisClient& client, const Piece& piece) {
  if (piece.deadline == kNoDeadline) {
    client.send({"SET", piece.key->name, piece.words[0]});
  } else {
    client.send({"SET", piece.key->name, piece.words[0], "PXAT", std::to_string(piece.deadline)});
  }
}

}  // namespace

Writer::Writer(Deployment& target, bool is_dry_run)
    : target_(target),
      is_dry_run_(is_dry_run),
      takes_deadlines_(target.primaries().front()->fact("clock_mode") != "logical") {
  RedisClient& client = target.primaries().front()->client();
  const auto settings =
      client.attempt({"CONFIG", "GET", "proto-max-bulk-len"}).fields();  // Hosts often hide it.
  if (!settings.empty()) max_request_ = std::stoull(settings.begin()->second);
}

void Writer::write(std::span<const Piece> pieces) {
  finish();
  for (const Piece& piece : pieces) {
    const std::uint64_t size = measure(piece);
    const bool is_abandoned = !piece.key->flaw.empty() || piece.deadline == kNoKey;
    if (!is_abandoned) bytes_ += size;
    if (is_dry_run_) continue;
    RedisClient& client = target_.owner_of(piece.key->name).client();
    if (is_abandoned) {
      if (!piece.is_first)
        client.send({"DEL", piece.key->name});  // Part of it must not pass for the whole.
    } else {
      piece.key->type == &kString ? write_string(client, piece)
                                  : write_collection(client, piece, size);
    }
  }
  for (Endpoint* primary : target_.primaries()) primary->client().flush();
}

void Writer::write_stream(Endpoint& source, SourceKey& key) {
  finish();
  RedisClient& client = target_.owner_of(key.name).client();
  source.ask_deadline(key.name);
  const std::int64_t deadline = source.receive_deadline();
  check_deadline(key, deadline);
  const auto send = [&](const std::vector<StreamCommand>& commands) {
    for (const StreamCommand& command : commands) {
      check_size(key, command);
      if (!key.flaw.empty()) break;
      for (const std::string& word : command) bytes_ += word.size();
      if (!is_dry_run_) client.send(std::vector<std::string_view>(command.begin(), command.end()));
    }
    finish();
  };
  if (!key.flaw.empty() || !read_stream(source.client(), key.name, StreamDetail::all, send)) return;
  if (deadline >= 0) send({{"PEXPIREAT", key.name, std::to_string(deadline)}});
  if (!key.flaw.empty() && !is_dry_run_) client.call({"DEL", key.name});
}

void Writer::check_size(SourceKey& key, std::span<const std::string> words) const {
  if (key.name.size() + size_of(words) + kBytesPerRequest > max_request_)
    key.flaw = fmt::format("a value does not fit in the target's largest request, of {} bytes",
                           max_request_);
}

void Writer::check_deadline(SourceKey& key, std::int64_t deadline) const {
  if (deadline >= 0 && !takes_deadlines_)
    key.flaw = "it has a deadline, which a target with --clock logical refuses";
}

std::uint64_t Writer::measure(const Piece& piece) const {
  SourceKey& key = *piece.key;
  check_deadline(key, piece.deadline);
  for (std::size_t at = 0; at < piece.words.size(); at += key.type->width)
    check_size(key, std::span(piece.words).subspan(at, key.type->width));
  return (piece.is_first ? kBytesPerWord + key.name.size() : 0) + size_of(piece.words);
}

void Writer::write_collection(RedisClient& client, const Piece& piece, std::uint64_t size) const {
  const std::string& name = piece.key->name;
  const bool is_at_once =
      piece.is_first && piece.is_last && 4 * (size + kBytesPerRequest) <= max_request_;
  if (is_at_once) client.send({"MULTI"});
  if (piece.is_first) client.send({"DEL", name});
  write_members(client, piece);
  // With each piece, so that what an interruption leaves expires too.
  if (piece.deadline != kNoDeadline) {
    client.send({"PEXPIREAT", name, std::to_string(piece.deadline)});
  } else if (piece.is_last && !piece.is_first) {
    client.send({"PERSIST", name});
  }
  if (is_at_once) client.send({"EXEC"});
}

void Writer::write_members(RedisClient& client, const Piece& piece) const {
  const KeyType& type = *piece.key->type;
  for (std::span<const std::string> rest = piece.words; !rest.empty();) {
    std::vector<std::string_view> words{type.write, piece.key->name};
    std::uint64_t size = kBytesPerRequest + piece.key->name.size();
    do {
      size += size_of(rest.first(type.width));
      words.insert(words.end(), rest.begin(),
                   rest.begin() + static_cast<std::ptrdiff_t>(type.width));
      if (&type == &kSortedSet) std::swap(words.back(), words.end()[-2]);
      rest = rest.subspan(type.width);
    } while (!rest.empty() && size + size_of(rest.first(type.width)) <= max_request_);
    client.send(words);
  }
}

void Writer::finish() {
  for (Endpoint* primary : target_.primaries()) {
    RedisClient& client = primary->client();
    while (client.awaited() > 0) {
      for (Answer& step : client.checked(client.receive()).elements)
        client.checked(std::move(step));
    }
  }
}

}  // namespace joinery::admin
