#include "replication/format/messages.hpp"

namespace joinery::replication {

void validate(const Roster& roster) {
  if (roster.members.size() > kMaxWriters)
    keyspace::ByteReader::refuse("a member list is too long");
  for (const auto& [name, member] : roster.members) {
    if (!is_member_name(name) || member.generation == 0)
      keyspace::ByteReader::refuse("a member list is invalid");
  }
}

namespace {

using replication::validate;

void validate(const Hello& hello) {
  if (!is_member_name(hello.name)) keyspace::ByteReader::refuse("a member's name is invalid");
  validate(hello.state.roster);
}

void validate(const Welcome& welcome) { validate(welcome.roster); }
void validate(const auto& /*other*/) {}

}  // namespace

std::string message_bytes(const Message& message) { return wire::bytes_of(message); }

Message read_message(std::string_view bytes) {
  if (keyspace::ByteReader start(bytes); start.varint() == Message(Hello()).index()) {
    if (const std::uint64_t level = start.varint(); level > number_of(keyspace::kTopLevel))
      return Hello{static_cast<Level>(std::min<std::uint64_t>(level, UINT8_MAX))};
  }
  keyspace::ByteReader in(bytes);
  auto message = wire::take_whole<Message>(in);
  std::visit([](const auto& held) { validate(held); }, message);
  return message;
}

}  // namespace joinery::replication
