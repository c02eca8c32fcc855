#pragma once

#include "check/message.hpp"
#include "check/subjects/subject.hpp"

namespace joinery::checker {

/// An adapter's line about a history. Throws `InputError` if it is no answer.
Answer parse_answer(std::string_view line, const Question& question);

/// The same for a step, whose answer is about one replica.
Answer parse_step_answer(std::string_view line);

InputError stray_line(std::string_view line, std::string_view why);

}  // namespace joinery::checker
