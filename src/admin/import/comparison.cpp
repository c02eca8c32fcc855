#include "admin/import/comparison.hpp"

#include <fmt/core.h>

namespace joinery::admin {
namespace {

void ask_about(const Piece& piece, Endpoint& target) {
  const SourceKey& key = *piece.key;
  RedisClient& client = target.client();
  client.send({key.type->count, key.name});
  std::vector<std::string_view> words{key.type == &kString ? kString.read : key.type->look_up,
                                      key.name};
  for (std::size_t at = 0; key.type != &kString && at < piece.words.size(); at += key.type->width)
    words.emplace_back(piece.words[at]);
  client.send(words);
  target.ask_deadline(key.name);
}

bool has_same_content(const Piece& piece, const Answer& held) {
  const KeyType* type = piece.key->type;
  if (type == &kString) return held.text == piece.words[0];
  if (held.elements.size() * type->width != piece.words.size()) return false;
  for (std::size_t at = 0; at < held.elements.size(); ++at) {
    const std::optional<std::string>& found = held.elements[at].text;
    const std::string& value = type == &kSet ? "1" : piece.words[(2 * at) + 1];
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
      std::cmp_not_equal(count, piece.key->size)) {
    return fmt::format("its size is {}, and the target's {}", piece.key->size, count);
  }
  if (!has_same_content(piece, client.checked(std::move(held))))
    return "the target's has other content";
  return std::abs(deadline - piece.deadline) > slack ? "the target's has another deadline" : "";
}

}  // namespace

void compare(std::span<const Piece> pieces, Deployment& target, std::int64_t slack) {
  std::vector<const Piece*> asked;
  for (const Piece& piece : pieces) {
    if (!piece.key->flaw.empty() || piece.deadline == kNoKey || piece.words.empty()) continue;
    ask_about(piece, target.owner_of(piece.key->name));
    asked.push_back(&piece);
  }
  for (const Piece* piece : asked)
    piece->key->flaw = difference(*piece, target.owner_of(piece->key->name), slack);
}

}  // namespace joinery::admin
