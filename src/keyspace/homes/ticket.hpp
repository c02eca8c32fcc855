#pragma once

#include <cstdint>
#include <memory>

namespace joinery::keyspace {

/// Whether the reply to a command on a home's keys may leave. If it is lost, the command may or may
/// not count, and its client must be told neither.
enum class Clearance : std::uint8_t { pending, given, lost };

using Ticket = std::shared_ptr<const Clearance>;

}  // namespace joinery::keyspace
