#pragma once

// What a circuit carries. Requests go as in RESP, each with one more word at its end. Each reply
// has a head: its length in eight bytes, least first, and the database that is selected after it.

#include "commands/session.hpp"

#include <boost/endian/conversion.hpp>

namespace joinery::server {

/// That last word.
struct Envelope {
  keyspace::Db db = 0;
  commands::Protocol protocol = commands::Protocol::resp2;
  bool is_quiet = false;  ///< It gets no reply.

  /// The name and permissions of the client's user, between spaces, unless it may do anything or
  /// the command is its member's own. So the home can check what a script calls.
  std::string_view user;

  [[nodiscard]] std::string word() const {
    return std::string{static_cast<char>(db), static_cast<char>(protocol),
                       static_cast<char>(is_quiet)}
        .append(user);
  }

  /// A 0 after the user, and any later bytes, are passed over.
  static std::optional<Envelope> read(std::string_view word) {
    if (word.size() < 3 || static_cast<keyspace::Db>(word[0]) >= keyspace::kClientDatabases ||
        (word[1] != 2 && word[1] != 3))
      return std::nullopt;
    return Envelope{static_cast<keyspace::Db>(word[0]), static_cast<commands::Protocol>(word[1]),
                    word[2] != 0, word.substr(3, word.find('\0', 3) - 3)};
  }
};

struct ReplyHead {
  static constexpr std::size_t kSize = 9;

  std::uint64_t length = 0;
  keyspace::Db db = 0;

  [[nodiscard]] std::string bytes() const {
    std::string head(kSize, static_cast<char>(db));
    boost::endian::store_little_u64(reinterpret_cast<unsigned char*>(head.data()), length);
    return head;
  }

  /// There must be that many bytes.
  static ReplyHead read(std::string_view bytes) {
    return {boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(bytes.data())),
            static_cast<keyspace::Db>(static_cast<keyspace::Db>(bytes[kSize - 1]) %
                                      keyspace::kClientDatabases)};
  }
};

}  // namespace joinery::server
