#pragma once

#include <initializer_list>
#include <string_view>

namespace joinery::admin {

/// A type that can be copied, and the commands that do so.
struct KeyType {
  std::string_view name;
  std::string_view count;  ///< Its bytes or members.
  std::string_view read;
  std::string_view write;
  std::string_view look_up;  ///< Several members at once.
  std::size_t width;         ///< How many words `read` gives for each member.
};

inline constexpr KeyType kString{"string", "STRLEN", "GET", "SET", "", 1};
inline constexpr KeyType kHash{"hash", "HLEN", "HSCAN", "HSET", "HMGET", 2};
inline constexpr KeyType kSet{"set", "SCARD", "SSCAN", "SADD", "SMISMEMBER", 1};
inline constexpr KeyType kSortedSet{"zset", "ZCARD", "ZSCAN", "ZADD", "ZMSCORE", 2};
inline constexpr KeyType kList{"list", "LLEN", "LRANGE", "RPUSH", "LRANGE", 1};
/// It is not read in pieces: see stream_reader.hpp.
inline constexpr KeyType kStream{"stream", "XLEN", "", "", "", 1};

/// Null for any other.
inline const KeyType* type_named(std::string_view name) {
  for (const KeyType* type : {&kString, &kHash, &kSet, &kSortedSet, &kList, &kStream}) {
    if (type->name == name) return type;
  }
  return nullptr;
}

}  // namespace joinery::admin
