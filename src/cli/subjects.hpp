#pragma once

#include "cases/case.hpp"
#include "cli/commands.hpp"

namespace joinery::cli {

/// The program that `--exec` names.
checker::Subject adapter_subject(const AdapterArguments& arguments);

/// A stage of a case. One that is a command needs `--allow-exec`.
checker::Subject stage_subject(const cases::Stage& stage, AdapterArguments arguments);

}  // namespace joinery::cli
