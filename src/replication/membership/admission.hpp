#pragma once

// Whether to replicate with a node that has introduced itself, on a link or through the hub.

#include "replication/core.hpp"

namespace joinery::replication {

/// How this node introduces itself.
Hello hello_from(const Core& core);

struct Admission {
  enum class Verdict : std::uint8_t {
    foreign,    ///< It is not of this cluster, or has halted.
    undecided,  ///< This node is itself a newcomer, and has no roster to judge by.
    refused,
    welcomed,  ///< It is a newcomer, and this node's roster has a generation for it.
    admitted,  ///< It is a member, and its roster has been merged.
  };

  Verdict verdict{};
  std::optional<Refusal> refusal;  ///< If it is foreign or refused.
};

/// `dialed` is the name that this node called, if it did. What the peer holds may halt this node.
Admission admit(Core& core, const Hello& peer, const std::string& dialed = "");

}  // namespace joinery::replication
