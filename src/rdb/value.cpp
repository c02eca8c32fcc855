#include "rdb/value.hpp"

#include "rdb/packed_list.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

namespace joinery::rdb {
namespace {

using keyspace::Kind;
using Form = PackedList::Form;

// The top 54 bits of its id are nine letters.
std::string module_type_name(std::uint64_t id) {
  constexpr std::string_view kLetters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string name;
  for (unsigned shift = 58; shift >= 10; shift -= 6) name += kLetters[(id >> shift) % 64];
  return name;
}

class ValueReader {
 public:
  ValueReader(Input& input, Type type, ValueVisitor& visitor)
      : input_(input), type_(type), visitor_(visitor) {}

  std::string read(Version version) {
    const bool is_valkeys = type_ == Type::valkey_hash_with_deadlines;
    if (type_ > Type::stream_with_active_times && is_valkeys != version.is_valkeys()) refuse_type();
    switch (type_) {
      case Type::string:
        visitor_.element(input_.string());
        break;
      case Type::hash_with_deadlines:
        input_.bytes(8);  // The soonest.
        [[fallthrough]];
      case Type::list:
      case Type::set:
      case Type::hash:
      case Type::zset:
      case Type::zset_with_text_scores:
      case Type::valkey_hash_with_deadlines:
        for (std::uint64_t left = input_.length(); left > 0; --left) read_element();
        break;
      case Type::set_intset:
        read_packed(Form::intset);
        break;
      case Type::list_ziplist:
      case Type::zset_ziplist:
      case Type::hash_ziplist:
        read_packed(Form::ziplist);
        break;
      case Type::hash_listpack_with_deadlines:
        input_.bytes(8);
        [[fallthrough]];
      case Type::hash_listpack:
      case Type::zset_listpack:
      case Type::set_listpack:
        read_packed(Form::listpack);
        break;
      case Type::list_of_ziplists:
      case Type::list_of_listpacks:
        for (std::uint64_t left = input_.length(); left > 0; --left) read_list_node();
        break;
      case Type::module:
        return skip_module_value();
      case Type::array:
        return skip_array();
      default:
        if (kind_of(type_) != Kind::stream) refuse_type();
        read_stream_value(input_, type_, visitor_);
    }
    return has_field_deadlines_
               ? "a field has a deadline of its own, which Joinery does not support"
               : "";
  }

 private:
  [[noreturn]] void refuse_type() const {
    input_.refuse(fmt::format("a key has the unknown type {}", static_cast<unsigned>(type_)));
  }

  void read_element() {
    if (type_ == Type::hash_with_deadlines) has_field_deadlines_ |= input_.length() != 0;
    std::string name = input_.string();
    if (kind_ == Kind::hash) {
      visitor_.field(std::move(name), input_.string());
    } else if (kind_ == Kind::zset) {
      show_scored(std::move(name), read_score());
    } else {
      visitor_.element(std::move(name));
    }
    if (type_ == Type::valkey_hash_with_deadlines)
      has_field_deadlines_ |= input_.little_endian(8) != UINT64_MAX;
  }

  double read_score() {
    if (type_ == Type::zset) return std::bit_cast<double>(input_.little_endian(8));
    const unsigned size = input_.byte();
    if (size >= 254) return size == 254 ? HUGE_VAL : -HUGE_VAL;
    return score_in(input_.bytes(size));
  }

  static double score_in(const std::string& text) {
    char* end = nullptr;
    const double score = std::strtod(text.c_str(), &end);
    return text.empty() || end != text.data() + text.size() ? std::nan("") : score;
  }

  void show_scored(std::string&& name, double score) {
    input_.require(!std::isnan(score), "a score is not a number");
    visitor_.scored(std::move(name), score);
  }

  void read_packed(Form form) {
    for (PackedList list(input_, form); !list.done();) {
      std::string name = list.next();
      if (kind_ == Kind::hash) {
        visitor_.field(std::move(name), list.next());
      } else if (kind_ == Kind::zset) {
        show_scored(std::move(name), score_in(list.next()));
      } else {
        visitor_.element(std::move(name));
      }
      if (type_ == Type::hash_listpack_with_deadlines)
        has_field_deadlines_ |= list.next_integer() != 0;
    }
  }

  void read_list_node() {
    constexpr std::uint64_t kPlain = 1;
    constexpr std::uint64_t kPacked = 2;
    if (type_ == Type::list_of_ziplists) {
      read_packed(Form::ziplist);
      return;
    }
    const std::uint64_t form = input_.length();
    input_.require(form == kPlain || form == kPacked, "a list's node is of an unknown form");
    form == kPlain ? visitor_.element(input_.string()) : read_packed(Form::listpack);
  }

  std::string skip_module_value() {
    const std::string name = module_type_name(input_.length());
    skip_module_data(input_);
    return fmt::format("it is of the type {}, which Joinery does not support", name);
  }

  // Each element has an index, and a tag that says whether it is a number.
  std::string skip_array() {
    std::uint64_t left = input_.length();
    if (input_.length() != 0) input_.length();
    for (; left > 0; --left) {
      input_.length();
      const std::uint64_t tag = input_.length();
      input_.require(tag <= 3, "an array's element is of an unknown form");
      std::ignore = tag == 1 || tag == 2 ? input_.bytes(8) : input_.string();
    }
    return "it is of the type array, which Joinery does not support";
  }

  Input& input_;
  Type type_;
  std::optional<Kind> kind_ = kind_of(type_);
  ValueVisitor& visitor_;
  bool has_field_deadlines_ = false;
};

}  // namespace

std::optional<Kind> kind_of(Type type) {
  using enum Type;
  switch (type) {
    case string:
      return Kind::string;
    case list:
    case list_ziplist:
    case list_of_ziplists:
    case list_of_listpacks:
      return Kind::list;
    case set:
    case set_intset:
    case set_listpack:
      return Kind::set;
    case zset:
    case zset_with_text_scores:
    case zset_ziplist:
    case zset_listpack:
      return Kind::zset;
    case hash:
    case hash_ziplist:
    case hash_listpack:
    case valkey_hash_with_deadlines:
    case hash_with_deadlines:
    case hash_listpack_with_deadlines:
      return Kind::hash;
    case stream:
    case stream_with_counts:
    case stream_with_active_times:
    case stream_with_producers:
    case stream_with_released_entries:
      return Kind::stream;
    default:
      return std::nullopt;
  }
}

std::string read_value(Input& input, Version version, Type type, ValueVisitor& visitor) {
  return ValueReader(input, type, visitor).read(version);
}

void skip_module_data(Input& input) {
  enum Tag : std::uint8_t { end, signed_number, unsigned_number, float32, float64, text };
  for (std::uint64_t tag = input.length(); tag != end; tag = input.length()) {
    input.require(tag <= text, "a module's data has an unknown tag");
    if (tag <= unsigned_number) {
      input.length();
    } else if (tag == text) {
      input.string();
    } else {
      input.bytes(tag == float32 ? 4 : 8);
    }
  }
}

}  // namespace joinery::rdb
