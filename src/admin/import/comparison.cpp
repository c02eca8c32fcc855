#include "admin/import/comparison.hpp"

#include "admin/import/stream_reader.hpp"
#include "keyspace/digest.hpp"

#include <fmt/core.h>

namespace joinery::admin {
namespace {

void ask_about(const Piece& piece, Endpoint& target) {
  const SourceKey& key = *piece.key;
  RedisClient& client = target.client();
  client.send({key.type->count, key.name});
  std::vector<std::string_view> words{key.type == &kString ? kString.read : key.type->look_up,
                                      key.name};
  const std::array range{std::to_string(piece.first_index),
                         std::to_string(piece.first_index + piece.words.size() - 1)};
  if (key.type == &kList) {
    words.insert(words.end(), range.begin(), range.end());
  } else if (key.type != &kString) {
    for (std::size_t at = 0; at < piece.words.size(); at += key.type->width)
      words.emplace_back(piece.words[at]);
  }
  client.send(words);
  target.ask_deadline(key.name);
}

bool has_same_content(const Piece& piece, const Answer& held) {
  const KeyType* type = piece.key->type;
  if (type == &kString) return held.text == piece.words[0];
  if (held.elements.size() * type->width != piece.words.size()) return false;
  for (std::size_t at = 0; at < held.elements.size(); ++at) {
    const std::optional<std::string>& found = held.elements[at].text;
    const std::string& value = type == &kSet ? "1" : piece.words[((at + 1) * type->width) - 1];
    const bool is_same = found == value || (found && type == &kSortedSet &&
                                            std::strtod(found->c_str(), nullptr) ==
                                                std::strtod(value.c_str(), nullptr));
    if (!is_same) return false;
  }
  return true;
}

std::string difference(const Piece& piece, Endpoint& target, std::int64_t slack) {
  RedisClient& client = target.client();
  Answer size = client.receive();
  Answer held = client.receive();
  const std::int64_t deadline = target.receive_deadline();
  if (deadline == kNoKey) {
    const bool has_just_expired =
        piece.deadline >= 0 && piece.deadline <= milliseconds_now() + slack;
    return has_just_expired ? "" : "the target lacks it";
  }
  if (size.error_code() == "WRONGTYPE") return "the target's is of another type";
  if (const std::int64_t count = client.checked(std::move(size)).number();
      piece.key->size && std::cmp_not_equal(count, *piece.key->size)) {
    return fmt::format("its size is {}, and the target's {}", *piece.key->size, count);
  }
  if (!has_same_content(piece, client.checked(std::move(held))))
    return "the target's has other content";
  return std::abs(deadline - piece.deadline) > slack ? "the target's has another deadline" : "";
}

std::optional<std::uint64_t> stream_checksum(
    absl::FunctionRef<bool(StreamDetail, StreamVisitor)> read) {
  std::uint64_t sum = 0;
  const auto add = [&](const std::vector<StreamCommand>& commands) {
    for (const StreamCommand& command : commands) {
      for (const std::string& word : command)
        sum = keyspace::checksum(std::to_string(sum) + ' ' + word);
    }
  };
  return read(StreamDetail::comparable, add) ? std::optional(sum) : std::nullopt;
}

}  // namespace

void compare(std::span<const Piece> pieces, Deployment& target, std::int64_t slack) {
  std::vector<const Piece*> asked;
  for (const Piece& piece : pieces) {
    if (!piece.key->flaw.empty() || piece.deadline == kNoKey || piece.words.empty()) continue;
    ask_about(piece, target.owner_of(piece.key->name));
    asked.push_back(&piece);
  }
  for (const Piece* piece : asked) {
    std::string flaw = difference(*piece, target.owner_of(piece->key->name), slack);
    if (piece->key->flaw.empty()) piece->key->flaw = std::move(flaw);
  }
}

void compare_stream(const SourceStream& stream, Endpoint& target, std::int64_t slack) {
  SourceKey& key = stream.key;
  const auto read_target = [&](StreamDetail detail, StreamVisitor visit) {
    return read_stream(target.client(), key.name, detail, visit);
  };
  const std::optional<std::uint64_t> wanted = stream_checksum(stream.read);
  if (!wanted) return;
  target.ask_deadline(key.name);
  const std::int64_t deadline = target.receive_deadline();
  if (deadline == kNoKey) {
    key.flaw = "the target lacks it";
  } else if (stream_checksum(read_target) != wanted) {
    key.flaw = "the target's has other content";
  } else if (std::abs(deadline - stream.deadline) > slack) {
    key.flaw = "the target's has another deadline";
  }
}

}  // namespace joinery::admin
