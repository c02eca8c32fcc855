#include "report/text_table.hpp"

#include "check/message.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::report {

void TextTable::add(std::vector<std::string> row) {
  constexpr std::size_t kMostHeld = 500;
  widths_.resize(std::max(widths_.size(), row.size()));
  for (std::size_t i = 0; i + 1 < row.size(); ++i)
    widths_[i] = std::max(widths_[i], checker::width_of(row[i]));
  held_.push_back(std::move(row));
  if (held_.size() == kMostHeld) flush();
}

void TextTable::flush() {
  for (const std::vector<std::string>& row : held_) {
    std::string line = indent_;
    for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:{}}  ", row[i], widths_[i]);
    line.erase(line.find_last_not_of(' ') + 1);
    out_ << line << '\n';
  }
  held_.clear();
}

}  // namespace joinery::report
