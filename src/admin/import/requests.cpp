#include "admin/import/requests.hpp"

#include <fmt/core.h>

namespace joinery::admin {
namespace {

// At most, beyond its words.
constexpr std::uint64_t kBytesPerRequest = 128;

void for_string(const Piece& piece, Requests::Send send) {
  if (piece.deadline == kNoDeadline) {
    send({"SET", piece.key->name, piece.words[0]});
  } else {
    send({"SET", piece.key->name, piece.words[0], "PXAT", std::to_string(piece.deadline)});
  }
}

}  // namespace

Requests::Requests(Endpoint& target) : takes_deadlines_(target.fact("clock_mode") != "logical") {
  // Hosts often hide it.
  const auto settings = target.client().attempt({"CONFIG", "GET", "proto-max-bulk-len"}).fields();
  if (!settings.empty()) max_request_ = std::stoull(settings.begin()->second);
}

void Requests::for_piece(const Piece& piece, bool may_begin_one, Send send) {
  const std::string& name = piece.key->name;
  const std::uint64_t size = measure(piece);
  if (!piece.key->flaw.empty() || piece.deadline == kNoKey) {
    if (!piece.is_first) send({"DEL", name});  // Part of it must not pass for the whole.
    return;
  }
  bytes_ += size;
  if (piece.key->type == &kString) {
    for_string(piece, send);
    return;
  }
  const bool is_at_once = may_begin_one && piece.is_first && piece.is_last &&
                          4 * (size + kBytesPerRequest) <= max_request_;
  if (is_at_once) send({"MULTI"});
  if (piece.is_first) send({"DEL", name});
  for_members(piece, send);
  // With each piece, so that what an interruption leaves expires too.
  if (piece.deadline != kNoDeadline) {
    send({"PEXPIREAT", name, std::to_string(piece.deadline)});
  } else if (piece.is_last && !piece.is_first) {
    send({"PERSIST", name});
  }
  if (is_at_once) send({"EXEC"});
}

void Requests::for_stream(const SourceStream& stream, Send send, absl::FunctionRef<void()> pause) {
  SourceKey& key = stream.key;
  check_deadline(key, stream.deadline);
  const auto send_all = [&](const std::vector<StreamCommand>& commands) {
    for (const StreamCommand& command : commands) {
      check_size(key, command);
      if (!key.flaw.empty()) break;
      for (const std::string& word : command) bytes_ += word.size();
      send(std::vector<std::string_view>(command.begin(), command.end()));
    }
    pause();
  };
  if (!key.flaw.empty() || !stream.read(StreamDetail::all, send_all)) return;
  if (stream.deadline >= 0) send_all({{"PEXPIREAT", key.name, std::to_string(stream.deadline)}});
  if (!key.flaw.empty()) send({"DEL", key.name});
}

void Requests::check_size(SourceKey& key, std::span<const std::string> words) const {
  if (key.name.size() + size_of(words) + kBytesPerRequest > max_request_)
    key.flaw = fmt::format("a value does not fit in the target's largest request, of {} bytes",
                           max_request_);
}

void Requests::check_deadline(SourceKey& key, std::int64_t deadline) const {
  if (deadline >= 0 && !takes_deadlines_)
    key.flaw = "it has a deadline, which a target with --clock logical refuses";
}

std::uint64_t Requests::measure(const Piece& piece) const {
  SourceKey& key = *piece.key;
  check_deadline(key, piece.deadline);
  for (std::size_t at = 0; at < piece.words.size(); at += key.type->width)
    check_size(key, std::span(piece.words).subspan(at, key.type->width));
  return (piece.is_first ? kBytesPerWord + key.name.size() : 0) + size_of(piece.words);
}

void Requests::for_members(const Piece& piece, Send send) const {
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
    } while (!rest.empty() && size + size_of(rest.first(type.width)) <= max_request_ / 2);
    send(words);
  }
}

}  // namespace joinery::admin
