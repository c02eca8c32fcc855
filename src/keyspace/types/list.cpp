#include "keyspace/types/list.hpp"

namespace joinery::keyspace {

void List::visit_from(Side side, Visitor visit) const {
  items().visit_from(
      side == Side::left ? 0 : size() - 1,
      side == Side::left ? Direction::forward : Direction::backward,
      [&](const Item& item) { return visit(item.name, list_cells::element_in(item.value)); });
}

void List::visit(std::size_t index, std::size_t count,
                 absl::FunctionRef<void(std::string_view)> visit) const {
  items().visit_values(index, count,
                       [&](std::string_view value) { visit(list_cells::element_in(value)); });
}

std::string_view List::at(std::size_t index) const {
  std::string_view found;
  visit(index, 1, [&](std::string_view element) { found = element; });
  return found;
}

void List::push(Side side, std::span<const std::string_view> elements) {
  const Stamp stamp = key_.begin_write();
  for (std::uint32_t index = 0; const std::string_view element : elements) {
    key_.put({Kind::list, list_cells::pushed_position(side, stamp, index++)},
             list_cells::first_value(element), stamp);
  }
}

void List::pop(Side side, absl::FunctionRef<void(std::string_view)> take) {
  std::string outermost;
  visit_from(side, [&](std::string_view position, std::string_view element) {
    outermost = position;
    take(element);
    return false;
  });
  remove(outermost);
}

bool List::insert(std::size_t index, std::string_view element) {
  if (index == 0 || index == size()) {
    push(index == 0 ? Side::left : Side::right, {&element, 1});
    return true;
  }
  const Stamp stamp = key_.begin_write();
  const std::string position =
      list_cells::position_between(items().name_at(index - 1), items().name_at(index), stamp);
  if (position.size() > kMaxPosition) return false;
  key_.put({Kind::list, position}, list_cells::first_value(element), stamp);
  return true;
}

void List::set(std::size_t index, std::string_view element) {
  const Stamp version = key_.begin_write();
  const std::string position = items().name_at(index);
  key_.put({Kind::list, position},
           list_cells::later_value(element, key_.cell({Kind::list, position}).base.value().value(),
                                   version),
           list_cells::stamp_of(position));
}

void List::copy_to(Key& target) const {
  const Stamp stamp = target.begin_write();
  std::uint32_t index = 0;
  visit(0, size(), [&](std::string_view element) {
    target.put({Kind::list, list_cells::pushed_position(Side::right, stamp, index++)},
               list_cells::first_value(element), stamp);
  });
}

}  // namespace joinery::keyspace
