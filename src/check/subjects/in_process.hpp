#pragma once

#include "check/subjects/replica.hpp"
#include "check/subjects/subject.hpp"

namespace joinery::checker {

/// Replays histories on replicas in this process. An exception becomes an error that names its
/// event. A question that continues the previous one's history costs only the events that it adds.
Subject in_process(ReplicaFactory make);

}  // namespace joinery::checker
