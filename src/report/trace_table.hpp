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

}  // namespace joinery::report
