// `struct`, which packs numbers and strings by a format, as C lays them out.

#include "commands/lua/interpreter.hpp"
#include "commands/lua/libraries.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <utility>

namespace joinery::commands::lua {
namespace {

constexpr int kMaxIntegerBytes = 32;
constexpr int kMaxAlignment = 8;

// Reads the format, which is the first argument, a letter at a time.
class StructFormat {
 public:
  explicit StructFormat(lua_State* state) : state_(state), rest_(luaL_checkstring(state, 1)) {}

  // Goes on to the next letter that stands for a field. Returns false at the end.
  bool next() {
    while (!rest_.empty()) {
      Interpreter::check_time(state_);
      letter = rest_[0];
      rest_.remove_prefix(1);
      if (take_field()) return true;
      take_setting();
    }
    return false;
  }

  [[nodiscard]] std::size_t padding_at(std::size_t offset) const {
    if (size == 0 || letter == 'c') return 0;
    const std::size_t mask = std::min(size, alignment_) - 1;
    return (mask + 1 - (offset & mask)) & mask;
  }

  [[nodiscard]] bool is_integer() const {
    return std::string_view("bBhHlLTiI").find(letter) != std::string_view::npos;
  }

  // From least significant first to the format's order, or back.
  void reorder(std::string& bytes) const {
    if (is_big_endian_) std::ranges::reverse(bytes);
  }

  char letter = 0;
  std::size_t size = 0;  // 0 for a string whose length is not given.

 private:
  bool take_field() {
    static constexpr std::string_view kLetters = "sxbBhHfdlLT";
    static constexpr std::array<std::size_t, kLetters.size()> kSizes{0, 1, 1, 1, 2, 2,
                                                                     4, 8, 8, 8, 8};
    if (const std::size_t at = kLetters.find(letter); at != std::string_view::npos) {
      size = kSizes.at(at);
      return true;
    }
    if (letter != 'c' && letter != 'i' && letter != 'I') return false;
    const int number = take_number(letter == 'c' ? 1 : 4);
    if (letter != 'c' && number > kMaxIntegerBytes)
      luaL_error(state_, "integral size %d is larger than limit of %d", number, kMaxIntegerBytes);
    size = static_cast<std::size_t>(number);
    return true;
  }

  void take_setting() {
    if (letter == '<' || letter == '>') {
      is_big_endian_ = letter == '>';
    } else if (letter == '!') {
      const int number = take_number(kMaxAlignment);
      alignment_ = static_cast<std::size_t>(number);
      if (!std::has_single_bit(alignment_))
        luaL_error(state_, "alignment %d is not a power of 2", number);
    } else if (letter != ' ') {
      luaL_argerror(state_, 1, lua_pushfstring(state_, "invalid format option '%c'", letter));
    }
  }

  int take_number(int otherwise) {
    const auto has_digit = [&] { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; };
    if (!has_digit()) return otherwise;
    std::int64_t number = 0;
    for (; has_digit(); rest_.remove_prefix(1)) {
      number = (10 * number) + (rest_[0] - '0');
      if (number > INT_MAX) luaL_error(state_, "integral size overflow");
    }
    return static_cast<int>(number);
  }

  lua_State* state_;
  std::string_view rest_;
  bool is_big_endian_ = false;
  std::size_t alignment_ = 1;
};

template <class Number>
std::string bytes_of_number(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

template <class Number>
Number number_in_bytes(std::string_view bytes) {
  Number number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), sizeof(number));
  return number;
}

std::string packed_number(const StructFormat& format, double number) {
  std::string bytes;
  if (format.is_integer()) {
    const bool fits = number >= -0x1p63 && number < 0x1p64;
    const auto kept = fits ? number : 0;
    const auto bits = kept < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(kept))
                               : static_cast<std::uint64_t>(kept);
    bytes = bytes_of_number(bits);
    bytes.resize(format.size);
  } else {
    bytes = format.letter == 'f' ? bytes_of_number(static_cast<float>(number))
                                 : bytes_of_number(number);
  }
  format.reorder(bytes);
  return bytes;
}

double unpacked_number(const StructFormat& format, std::string bytes) {
  format.reorder(bytes);
  if (format.letter == 'f') return number_in_bytes<float>(bytes);
  if (format.letter == 'd') return number_in_bytes<double>(bytes);
  if (format.letter < 'a') return static_cast<double>(number_in_bytes<std::uint64_t>(bytes));
  const bool is_negative = !bytes.empty() && static_cast<std::int8_t>(bytes.back()) < 0;
  bytes.resize(sizeof(std::int64_t), is_negative ? '\xFF' : '\0');
  return static_cast<double>(number_in_bytes<std::int64_t>(bytes));
}

int pack_struct(lua_State* state) {
  std::string packed;
  int argument = 1;
  for (StructFormat format(state); format.next();) {
    packed.append(format.padding_at(packed.size()), '\0');
    if (format.letter == 'x') {
      packed += '\0';
    } else if (format.letter == 'c' || format.letter == 's') {
      const std::string_view text = text_argument(state, ++argument);
      luaL_argcheck(state, text.size() >= format.size, argument + 1, "string too short");
      packed.append(format.size == 0 ? text : text.substr(0, format.size))
          .append(format.letter == 's' ? 1 : 0, '\0');
    } else {
      packed += packed_number(format, luaL_checknumber(state, ++argument));
    }
    if (packed.size() > Interpreter::kMaxMemory) luaL_error(state, "not enough memory");
  }
  push(state, packed);
  return 1;
}

// "c0" takes its size from the value before it, in place of that value.
std::size_t take_size_from_last(lua_State* state, int results) {
  if (results == 0 || lua_isnumber(state, -1) == 0)
    luaL_error(state, "format 'c0' needs a previous size");
  const double size = lua_tonumber(state, -1);
  lua_pop(state, 1);
  return size >= 0 && size < 0x1p62 ? static_cast<std::size_t>(size) : SIZE_MAX;
}

int unpack_struct(lua_State* state) {
  StructFormat format(state);
  const std::string_view data = text_argument(state, 2);
  auto offset = static_cast<std::size_t>(luaL_optinteger(state, 3, 1));
  luaL_argcheck(state, offset-- != 0, 3, "offset must be 1 or greater");
  const int arguments = lua_gettop(state);
  const auto take = [&](std::size_t size) {
    luaL_argcheck(state, offset <= data.size() && size <= data.size() - offset, 2,
                  "data string too short");
    return data.substr(std::exchange(offset, offset + size), size);
  };
  while (format.next()) {
    take(format.padding_at(offset));
    luaL_checkstack(state, 2, "too many results");
    if (format.letter == 's') {
      const std::size_t end = data.find('\0', offset);
      if (end == std::string_view::npos) luaL_error(state, "unfinished string in data");
      push(state, take(end - offset));
      ++offset;
    } else if (format.letter == 'c') {
      push(state, take(format.size == 0 ? take_size_from_last(state, lua_gettop(state) - arguments)
                                        : format.size));
    } else if (const std::string_view bytes = take(format.size); format.letter != 'x') {
      lua_pushnumber(state, unpacked_number(format, std::string(bytes)));
    }
  }
  lua_pushinteger(state, static_cast<lua_Integer>(offset + 1));
  return lua_gettop(state) - arguments;
}

int size_of_struct(lua_State* state) {
  std::size_t size = 0;
  for (StructFormat format(state); format.next();) {
    luaL_argcheck(state, format.letter != 's', 1, "option 's' has no fixed size");
    luaL_argcheck(state, format.letter != 'c' || format.size != 0, 1,
                  "option 'c0' has no fixed size");
    size += format.padding_at(size) + format.size;
  }
  lua_pushinteger(state, static_cast<lua_Integer>(size));
  return 1;
}

}  // namespace

void open_struct(lua_State* state) {
  static constexpr auto kFunctions = std::to_array<luaL_Reg>(
      {{"pack", pack_struct}, {"size", size_of_struct}, {"unpack", unpack_struct}, {}});
  lua_newtable(state);
  luaL_register(state, nullptr, kFunctions.data());
}

}  // namespace joinery::commands::lua
