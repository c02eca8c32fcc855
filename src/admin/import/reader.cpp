#include "admin/import/reader.hpp"

#include <fmt/core.h>

namespace joinery::admin {
namespace {

constexpr std::uint64_t kGroupBytes = std::uint64_t{4} << 20U;

}  // namespace

std::vector<SourceKey> Reader::read(std::vector<std::string> names, Visitor visit) {
  std::vector<SourceKey> keys = describe(std::move(names));
  for (auto first = keys.begin(), last = first; first != keys.end(); first = last) {
    for (std::uint64_t bytes = 0; last != keys.end() && bytes < kGroupBytes; ++last) {
      bytes += last->size.value_or(0) * (last->type == &kString ? 1 : member_bytes_);
    }
    read_group({first, last}, visit);
  }
  return keys;
}

std::vector<SourceKey> Reader::describe(std::vector<std::string> names) {
  for (const std::string& name : names) client_.send({"TYPE", name});
  std::vector<SourceKey> keys;
  for (std::string& name : names) {
    const std::string type = client_.checked(client_.receive()).text.value_or("");
    if (type == "none") continue;
    SourceKey& key = keys.emplace_back(SourceKey{std::move(name), type_named(type)});
    if (key.type == nullptr)
      key.flaw = fmt::format("it is of the type {}, which Joinery does not support", type);
  }
  for (const SourceKey& key : keys) {
    if (key.type != nullptr) client_.send({key.type->count, key.name});
  }
  for (SourceKey& key : keys) {
    if (key.type == nullptr) continue;
    const Answer size = client_.receive();
    if (size.error_code() != "WRONGTYPE")  // That shows again when it is read.
      key.size = static_cast<std::uint64_t>(client_.checked(size).number());
  }
  return keys;
}

void Reader::read_group(std::span<SourceKey> keys, Visitor visit) {
  std::vector<std::pair<SourceKey*, std::string>> cursors;
  for (SourceKey& key : keys) cursors.emplace_back(&key, "0");
  std::erase_if(cursors, [](const auto& entry) {
    return !entry.first->flaw.empty() || entry.first->type == &kStream;
  });
  while (!cursors.empty()) {
    for (const auto& [key, cursor] : cursors) ask(*key, cursor);
    std::vector<Piece> pieces;
    for (auto& [key, cursor] : cursors) pieces.push_back(receive(*key, cursor));
    if (has_field_deadlines_) look_for_field_deadlines(pieces);
    learn_sizes(pieces);
    visit(pieces);
    std::erase_if(cursors, [](const auto& entry) {
      return entry.second == "0" || !entry.first->flaw.empty();
    });
  }
}

void Reader::ask(const SourceKey& key, std::string_view cursor) {
  if (key.type == &kString) {
    client_.send({key.type->read, key.name});
  } else if (key.type == &kList) {  // Its cursor is an index.
    client_.send({key.type->read, key.name, cursor,
                  std::to_string(std::stoull(std::string(cursor)) + kPieceMembers - 1)});
  } else {
    client_.send({key.type->read, key.name, cursor, "COUNT", std::to_string(kPieceMembers)});
  }
  source_.ask_deadline(key.name);
}

Piece Reader::receive(SourceKey& key, std::string& cursor) {
  Answer answer = client_.receive();
  Piece piece{.key = &key, .deadline = source_.receive_deadline(), .is_first = cursor == "0"};
  if (answer.error_code() == "WRONGTYPE") {
    key.flaw = "its type changed while it was being read; run this again";
  } else if (answer = client_.checked(std::move(answer)); key.type == &kList) {
    piece.first_index = std::stoull(cursor);
    for (Answer& element : answer.elements)
      piece.words.push_back(std::move(element.text).value_or(""));
    cursor =
        std::to_string(piece.words.size() < kPieceMembers ? 0 : piece.first_index + kPieceMembers);
  } else if (key.type != &kString) {
    Answer::Page page = answer.take_page();
    cursor = page.cursor;
    piece.words = std::move(page.words);
  } else if (answer.text) {
    piece.words.push_back(std::move(*answer.text));
  } else {
    piece.deadline = kNoKey;
  }
  if (piece.deadline == kNoKey) cursor = "0";
  piece.is_last = cursor == "0";
  return piece;
}

void Reader::learn_sizes(std::span<const Piece> pieces) {
  std::uint64_t bytes = 0;
  std::uint64_t members = 0;
  for (const Piece& piece : pieces) {
    if (piece.key->type == &kString) continue;
    for (const std::string& word : piece.words) bytes += sizeof(std::string) + word.size();
    members += piece.words.size() / piece.key->type->width;
  }
  if (members > 0) member_bytes_ = std::max(member_bytes_ / 4, bytes / members);
}

void Reader::look_for_field_deadlines(std::span<const Piece> pieces) {
  std::vector<SourceKey*> asked;
  for (const Piece& piece : pieces) {
    if (piece.key->type != &kHash || piece.words.empty()) continue;
    const std::string count = std::to_string(piece.words.size() / 2);
    std::vector<std::string_view> words{"HPTTL", piece.key->name, "FIELDS", count};
    for (std::size_t at = 0; at < piece.words.size(); at += 2) words.emplace_back(piece.words[at]);
    client_.send(words);
    asked.push_back(piece.key);
  }
  for (SourceKey* key : asked) {
    for (const Answer& left : client_.checked(client_.receive()).elements) {
      if (left.number() >= 0)
        key->flaw = "a field has a deadline of its own, which Joinery does not support";
    }
  }
}

}  // namespace joinery::admin
