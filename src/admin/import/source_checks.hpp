#pragma once

#include "admin/import/deployment.hpp"
#include "admin/import/import.hpp"

namespace joinery::admin {

/// Throws `std::invalid_argument` if what is written to the target would reach the source.
void refuse_writing_to_source(const Deployment& source, const Deployment& target);

/// Warns of each command that the source has run and that Joinery lacks, or that shards restrict.
/// It does nothing unless the target is a Joinery.
void warn_of_missing_commands(const Import& import, const Deployment& source,
                              const Deployment& target);

}  // namespace joinery::admin
