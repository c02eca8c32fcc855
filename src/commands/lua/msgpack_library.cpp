// `cmsgpack`: Lua's values as MessagePack, by the rules of the library that Redis has.
//
// Of Debian's libraries for the format, one needs another version of Boost, and one writes -129 as
// 127.

#include "commands/lua/interpreter.hpp"
#include "commands/lua/libraries.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace joinery::commands::lua {
namespace {

// A table that is nested deeper is packed as nil, so one that contains itself comes to an end.
constexpr int kMaxPackedNesting = 16;
constexpr int kMaxUnpackedNesting = 1000;
constexpr std::size_t kMaxPacked = std::size_t{64} << 20U;

// A value's first byte. Those of one family follow each other, for 1, 2, 4 and 8 bytes after it.
struct Tag {
  static constexpr unsigned kShortMap = 0x80;
  static constexpr unsigned kShortArray = 0x90;
  static constexpr unsigned kShortString = 0xA0;
  static constexpr unsigned kNil = 0xC0;
  static constexpr unsigned kFalse = 0xC2;
  static constexpr unsigned kTrue = 0xC3;
  static constexpr unsigned kFloat = 0xCA;
  static constexpr unsigned kDouble = 0xCB;
  static constexpr unsigned kUnsigned = 0xCC;
  static constexpr unsigned kSigned = 0xD0;
  static constexpr unsigned kString = 0xD9;
  // These two families have no tag for a size of one byte.
  static constexpr unsigned kArray = 0xDC - 1;
  static constexpr unsigned kMap = 0xDE - 1;
  static constexpr unsigned kShortNegative = 0xE0;
};

class ValuePacker {
 public:
  explicit ValuePacker(lua_State* state) : state_(state) {}

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  void pack(int at, int depth) {
    const int type = lua_type(state_, at);
    if (type == LUA_TSTRING) {
      const std::string_view text = text_at(state_, at);
      text.size() < 32 ? write(Tag::kShortString + text.size())
                       : write_shortest(Tag::kString, text.size());
      bytes_ += text;
    } else if (type == LUA_TNUMBER) {
      pack_number(lua_tonumber(state_, at));
    } else if (type == LUA_TBOOLEAN) {
      write(lua_toboolean(state_, at) != 0 ? Tag::kTrue : Tag::kFalse);
    } else if (type == LUA_TTABLE && depth < kMaxPackedNesting) {
      pack_table(at, depth);
    } else {
      write(Tag::kNil);
    }
    if (bytes_.size() > kMaxPacked)
      luaL_error(state_, "MessagePack of more than %d MiB", static_cast<int>(kMaxPacked >> 20U));
  }

 private:
  void write(std::uint64_t tag, std::uint64_t bits = 0, unsigned size = 0) {
    bytes_ += static_cast<char>(tag);
    while (size-- > 0) bytes_ += static_cast<char>(bits >> (8 * size));
  }

  // With the first tag of the family that has room for so many bits, or else for the number.
  void write_shortest(unsigned family, std::uint64_t number, std::uint64_t width = 0) {
    const std::uint64_t needed = width == 0 ? std::bit_width(number) : width;
    const auto bits = std::max<std::uint64_t>(needed, 8);
    const auto size = static_cast<unsigned>(std::bit_ceil(bits) / 8);
    write(family + static_cast<unsigned>(std::countr_zero(size)), number, size);
  }

  void write_size(unsigned short_tag, unsigned family, std::uint32_t size) {
    size < 16 ? write(short_tag + size)
              : write_shortest(family, size, size <= UINT16_MAX ? 16 : 32);
  }

  void pack_number(double number) {
    if (number >= -0x1p63 && number < 0x1p63 && number == std::trunc(number)) {
      const auto bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(number));
      if (number >= -32 && number < 128) {
        write(bits);
      } else {
        number > 0 ? write_shortest(Tag::kUnsigned, bits)
                   : write_shortest(Tag::kSigned, bits, std::bit_width(~bits) + 1);
      }
    } else if (const auto single = static_cast<float>(number); single == number) {
      write(Tag::kFloat, std::bit_cast<std::uint32_t>(single), sizeof(single));
    } else {
      write(Tag::kDouble, std::bit_cast<std::uint64_t>(number), sizeof(number));
    }
  }

  // It is an array if its keys are just 1, 2, 3 and so on.
  void pack_table(int at, int depth) {
    Interpreter::check_time(state_);
    luaL_checkstack(state_, 3, "MessagePack");
    std::uint32_t size = 0;
    double greatest_key = 0;
    for (lua_pushnil(state_); lua_next(state_, at) != 0; lua_pop(state_, 1), ++size) {
      const double key = lua_type(state_, -2) == LUA_TNUMBER ? lua_tonumber(state_, -2) : 0;
      greatest_key = key >= 1 && key == std::trunc(key) ? std::max(greatest_key, key) : HUGE_VAL;
    }
    if (greatest_key == size) {
      write_size(Tag::kShortArray, Tag::kArray, size);
      for (int index = 1; index <= greatest_key; ++index, lua_pop(state_, 1)) {
        lua_rawgeti(state_, at, index);
        pack(lua_gettop(state_), depth + 1);
      }
      return;
    }
    write_size(Tag::kShortMap, Tag::kMap, size);
    for (lua_pushnil(state_); lua_next(state_, at) != 0; lua_pop(state_, 1)) {
      pack(lua_gettop(state_) - 1, depth + 1);
      pack(lua_gettop(state_), depth + 1);
    }
  }

  lua_State* state_;
  std::string bytes_;
};

class ValueUnpacker {
 public:
  ValueUnpacker(lua_State* state, std::string_view bytes) : state_(state), rest_(bytes) {}

  [[nodiscard]] std::size_t left() const { return rest_.size(); }

  void push_next(int depth) {
    luaL_checkstack(state_, 3,
                    "too many return values at once; use unpack_one or unpack_limit instead.");
    const auto tag = static_cast<unsigned>(take_number(1));
    if (tag < Tag::kShortMap || tag >= Tag::kShortNegative) {
      lua_pushnumber(state_, static_cast<std::int8_t>(tag));
    } else if (tag < Tag::kShortString) {
      push_table(tag % 16, tag < Tag::kShortArray, depth + 1);
    } else if (tag < Tag::kNil) {
      push(state_, take(tag % 32));
    } else if (tag == Tag::kNil) {
      lua_pushnil(state_);
    } else if (tag == Tag::kFalse || tag == Tag::kTrue) {
      lua_pushboolean(state_, tag == Tag::kTrue ? 1 : 0);
    } else if (tag >= Tag::kFloat && tag < Tag::kSigned + 4) {
      lua_pushnumber(state_, take_tagged_number(tag));
    } else if (tag > Tag::kArray) {
      const bool is_map = tag > Tag::kMap;
      push_table(take_number(1U << (tag - (is_map ? Tag::kMap : Tag::kArray))), is_map, depth + 1);
    } else if (tag >= Tag::kString) {
      push(state_, take(take_number(1U << (tag - Tag::kString))));
    } else {
      luaL_error(state_, "Bad data format in input.");
    }
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > left()) luaL_error(state_, "Missing bytes in input.");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::uint64_t take_number(unsigned size) {
    std::uint64_t number = 0;
    for (const char byte : take(size)) number = (number << 8U) | static_cast<std::uint8_t>(byte);
    return number;
  }

  double take_tagged_number(unsigned tag) {
    if (tag == Tag::kFloat) return std::bit_cast<float>(static_cast<std::uint32_t>(take_number(4)));
    if (tag == Tag::kDouble) return std::bit_cast<double>(take_number(8));
    const unsigned size = 1U << (tag % 4);
    const std::uint64_t bits = take_number(size);
    if (tag < Tag::kSigned) return static_cast<double>(bits);
    const unsigned unused = 64 - (8 * size);
    return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
  }

  void push_table(std::uint64_t size, bool is_map, int depth) {
    if (depth > kMaxUnpackedNesting)
      luaL_error(state_, "MessagePack nested more than %d deep", kMaxUnpackedNesting);
    lua_newtable(state_);
    for (std::uint64_t index = 1; index <= size; ++index) {
      Interpreter::check_time(state_);
      is_map ? push_next(depth) : lua_pushnumber(state_, static_cast<double>(index));
      push_next(depth);
      lua_rawset(state_, -3);
    }
  }

  lua_State* state_;
  std::string_view rest_;
};

int pack_values(lua_State* state) {
  const int count = lua_gettop(state);
  if (count == 0) luaL_argerror(state, 0, "MessagePack pack needs input.");
  ValuePacker packer(state);
  for (int at = 1; at <= count; ++at) packer.pack(at, 0);
  push(state, packer.bytes());
  return 1;
}

// With both 0 it gives all the values. Otherwise the next offset, or -1, comes before them.
int unpack_values(lua_State* state, int limit, int start) {
  const std::string_view bytes = text_argument(state, 1);
  const auto size = static_cast<int>(bytes.size());
  if (start < 0 || limit < 0)
    luaL_error(state, "Invalid request to unpack with offset of %d and limit of %d.", start, size);
  if (start > size) luaL_error(state, "Start offset %d greater than input length %d.", start, size);
  const bool takes_all = limit == 0 && start == 0;

  lua_settop(state, 1);
  ValueUnpacker unpacker(state, bytes.substr(static_cast<std::size_t>(start)));
  for (; unpacker.left() > 0 && (takes_all || limit > 0); --limit) unpacker.push_next(0);
  if (!takes_all) {
    lua_pushinteger(state, unpacker.left() == 0
                               ? -1
                               : static_cast<lua_Integer>(bytes.size() - unpacker.left()));
    lua_insert(state, 2);
  }
  return lua_gettop(state) - 1;
}

int unpack_all(lua_State* state) { return unpack_values(state, 0, 0); }
int unpack_one(lua_State* state) { return unpack_values(state, 1, luaL_optint(state, 2, 0)); }

int unpack_some(lua_State* state) {
  const int limit = luaL_checkint(state, 2);
  return unpack_values(state, limit, luaL_optint(state, 3, 0));
}

}  // namespace

void open_msgpack(lua_State* state) {
  static constexpr auto kFunctions = std::to_array<luaL_Reg>({{"pack", pack_values},
                                                              {"unpack", unpack_all},
                                                              {"unpack_limit", unpack_some},
                                                              {"unpack_one", unpack_one},
                                                              {}});
  lua_newtable(state);
  luaL_register(state, nullptr, kFunctions.data());
}

}  // namespace joinery::commands::lua
