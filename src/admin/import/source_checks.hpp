#pragma once

#include "admin/import/deployment.hpp"
#include "admin/import/import.hpp"

namespace joinery::admin {

/// Throws `std::invalid_argument` if what is written to the target would reach the source.
void refuse_writing_to_source(const Deployment& source, const Deployment& target);

/// If the target is a Joinery: of the commands that it lacks, or that shards restrict, and that the
/// source has run.
void warn_of_missing_commands(const Import& import, const Deployment& source,
                              const Deployment& target);

}  // namespace joinery::admin
