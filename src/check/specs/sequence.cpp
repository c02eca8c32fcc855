#include "check/specs/sequence.hpp"

#include "check/message.hpp"

namespace joinery::checker {

std::optional<Elements> elements_of(SequenceForm form, const Value& read) {
  if (form == SequenceForm::list)
    return read.is_array() ? std::optional(read.elements()) : std::nullopt;
  if (!read.is_string()) return std::nullopt;
  const std::string text = read.as_string();
  Elements elements;
  for (const std::string_view point : code_points(text)) elements.push_back(Value::string(point));
  return elements;
}

Value read_of(SequenceForm form, const Elements& elements) {
  if (form == SequenceForm::list) return Value::array(elements);
  std::string text;
  for (const Value& element : elements) text += element.as_string();
  return Value::string(text);
}

Edit::Edit(SequenceForm form, const Update& update)
    : index(update.arguments[0].as_unsigned().value_or(0)) {
  const Value& last = update.arguments.back();
  if (update.name == "insert") {
    count = 0;
    inserted =
        form == SequenceForm::list ? Elements{last} : elements_of(form, last).value_or(Elements());
  } else if (update.name == "move") {
    kind = Kind::move;
    to = last.as_unsigned().value_or(0);
  } else {
    kind = Kind::erase;
    if (form == SequenceForm::text) count = last.as_unsigned().value_or(0);
  }
}

bool Edit::fits(std::size_t size) const {
  return index <= size && count <= size - index && (kind != Kind::move || to < size);
}

Elements Edit::applied_to(Elements elements) const {
  const auto at = [&](std::size_t place) {
    return elements.begin() + static_cast<std::ptrdiff_t>(place);
  };
  const Elements placed = kind == Kind::move ? Elements{elements[index]} : inserted;
  elements.erase(at(index), at(index + count));
  elements.insert(at(kind == Kind::move ? to : index), placed.begin(), placed.end());
  return elements;
}

}  // namespace joinery::checker
