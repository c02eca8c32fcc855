#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace joinery::report {

/// Prints rows in columns. They are printed a few hundred at a time,
/// so that a table of any length takes little memory.
class TextTable {
 public:
  TextTable(std::ostream& out, std::string indent) : out_(out), indent_(std::move(indent)) {}

  /// The cells are printable. A row's last cell may be of any width.
  void add(std::vector<std::string> row);

  /// Prints the rows that were held back.
  void flush();

 private:
  std::ostream& out_;
  std::string indent_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> held_;
};

}  // namespace joinery::report
