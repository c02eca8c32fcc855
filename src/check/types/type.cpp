#include "check/types/type.hpp"

#include "check/message.hpp"

#include <algorithm>

namespace joinery::checker {
namespace {

std::span<const Type> all_types() {
  static const std::vector<Type> kTypes{
#define JOINERY_TYPE(describe) describe(),
#include "check/types/table.inc"
#undef JOINERY_TYPE
  };
  return kTypes;
}

}  // namespace

const Type* find_type(std::string_view name) {
  const auto found = std::ranges::find(all_types(), name, &Type::name);
  return found == all_types().end() ? nullptr : &*found;
}

const Type& type_named(std::string_view name) {
  if (const Type* type = find_type(name)) return *type;
  std::vector<std::string> names;
  for (const Type& type : all_types()) names.emplace_back(type.name);
  throw unknown("type", name, names);
}

Value normalized(Shape shape, Value value) {
  if (shape == Shape::bag && value.is_array()) {
    std::vector<Value> elements = value.elements();
    std::ranges::sort(elements);
    return Value::array(elements);
  }
  if (shape == Shape::set && value.is_array()) return Value::set(value.elements());
  if (shape != Shape::map_of_sets || !value.is_object()) return value;
  std::map<Value, Value> members = value.members();
  for (auto& [key, member] : members) member = normalized(Shape::set, std::move(member));
  return Value::object(members);
}

}  // namespace joinery::checker
