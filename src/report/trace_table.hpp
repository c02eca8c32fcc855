#pragma once

#include "check/subjects/subject.hpp"
#include "report/text_table.hpp"

namespace joinery::report {

/// Every replica after every event.
class TraceTable {
 public:
  TraceTable(std::ostream& out, const checker::Setting& setting);

  void add(std::size_t index, const checker::Event& event, const checker::Answer& after);
  void flush() { table_.flush(); }

 private:
  const checker::Setting& setting_;
  TextTable table_;
};

/// A replica's value, and its report in brackets if there is one: `"x" (clock 3)`.
std::string reading(const checker::Setting& setting, const checker::Answer& answer,
                    std::size_t replica, std::size_t width);

}  // namespace joinery::report
