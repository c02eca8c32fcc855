#include "rdb/dump_reader.hpp"

#include <fmt/core.h>

namespace joinery::rdb {

DumpReader::DumpReader(Input& input) : input_(input) {
  const std::string head = input.bytes(9);
  const std::size_t digits = head.starts_with("VALKEY") ? 6 : 5;
  if ((digits == 5 && !head.starts_with("REDIS")) ||
      head.find_first_not_of("0123456789", digits) != std::string::npos)
    throw Damage("at byte 0, it does not begin as a dump does; if it is compressed, unpack it");
  version_.number = static_cast<unsigned>(std::stoul(head.substr(digits)));
  if (version_.number < 5 || !version_.is_known()) {
    throw Damage(fmt::format(
        "at byte {}, its version is {}, and Joinery reads 5 to 14, and Valkey's 80; load it into "
        "its own server, and import from that",
        digits, version_.number));
  }
}

std::optional<DumpReader::Key> DumpReader::next_key() {
  for (std::optional<Milliseconds> deadline;;) {
    const unsigned first = input_.byte();
    switch (static_cast<Opcode>(first)) {
      case Opcode::end:
        check_sum();
        return std::nullopt;
      case Opcode::database:
        db_ = input_.length();
        input_.require(db_ <= INT32_MAX, "a database's number is too large");
        break;
      case Opcode::deadline:
        deadline = std::max<Milliseconds>(sign_extended(input_.little_endian(8), 64), 1);
        break;
      case Opcode::deadline_in_seconds:
        deadline = std::max<Milliseconds>(1000 * sign_extended(input_.little_endian(4), 32), 1);
        break;
      case Opcode::note:
        read_note();
        break;
      case Opcode::library:
        libraries_.push_back(input_.string());
        break;
      case Opcode::frequency:
        input_.byte();
        break;
      case Opcode::idle_time:
        skip_lengths(1);
        break;
      case Opcode::database_sizes:
        skip_lengths(2);
        break;
      case Opcode::slot_sizes:
        skip_lengths(3);
        break;
      case Opcode::module_data:
        skip_lengths(1);
        skip_module_data(input_);
        break;
      case Opcode::key_metadata:
        skip_key_metadata();
        break;
      default:
        return Key{db_, input_.string(), deadline, static_cast<Type>(first)};
    }
  }
}

void DumpReader::read_note() {
  const std::string name = input_.string();
  const std::string value = input_.string();
  if (name == "repl-stream-db") selected_db_ = std::strtoull(value.c_str(), nullptr, 10);
}

void DumpReader::skip_key_metadata() {
  input_.require(!version_.is_valkeys(),
                 "it was saved while a slot was moving, and so has only some of that slot's keys");
  for (std::uint64_t left = input_.length(); left > 0; --left) {
    input_.bytes(4);
    skip_module_data(input_);
  }
}

void DumpReader::skip_lengths(int count) {
  for (; count > 0; --count) input_.length();
}

// The stored checksum is 0 with `rdbchecksum no`.
void DumpReader::check_sum() {
  const std::uint64_t found = input_.checksum();
  const std::uint64_t stored = input_.little_endian(8);
  input_.require(stored == 0 || stored == found,
                 "the checksum shows that some earlier byte has changed");
}

}  // namespace joinery::rdb
