#include "cli/subjects.hpp"

#include "check/message.hpp"
#include "check/subjects/in_process.hpp"

#include <cmath>

namespace joinery::cli {

checker::Subject adapter_subject(const AdapterArguments& arguments) {
  if (std::isnan(arguments.timeout) || arguments.timeout <= 0)
    throw checker::InputError("--timeout must be above 0");
  return checker::adapter(arguments.exec, std::chrono::duration<double>(arguments.timeout));
}

checker::Subject stage_subject(const cases::Stage& stage, AdapterArguments arguments) {
  if (stage.make) return checker::in_process(stage.make);
  if (!arguments.allow_exec) {
    throw checker::InputError(
        "the case's stage \"" + stage.name +
        "\" is a command. Read its \"exec\", and pass --allow-exec if you trust it");
  }
  arguments.exec = stage.command;
  return adapter_subject(arguments);
}

}  // namespace joinery::cli
