#pragma once

#include "replication/membership/levels.hpp"
#include "replication/pubsub/interests.hpp"
#include "replication/pubsub/publications.hpp"
#include "replication/receiving/intake.hpp"
#include "replication/sending/pause_control.hpp"
#include "replication/sending/retention.hpp"
#include "replication/shared_reads.hpp"
#include "replication/tunnels/tunnels.hpp"

namespace joinery::replication {

/// The parts of a replica that links and the hub both use. Each guards its own state, and depends
/// only on those above it.
struct Core {
  Core(keyspace::Keyspace& keyspace, Journal& journal, Settings settings, RunId run)
      : env(keyspace, std::move(settings)), ledger(keyspace, journal, env.name(), run) {}
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  Environment env;
  Ledger ledger;
  Reports reports{ledger};
  LocalMember self{env, ledger, reports};
  Levels levels{env, ledger, reports};
  ClockGuard clock_guard{env};
  Retention retention{env, ledger, reports};
  Intake intake{env, ledger, self, clock_guard, reports, retention};
  PauseControl pause_control{env, ledger, reports};
  SharedReads reads{env, ledger};
  Interests interests{env, ledger, reports};
  Publications publications{env, ledger};
  Packets packets{env, ledger, reports, pause_control};
  Tunnels tunnels{env, ledger, reports, packets};
};

}  // namespace joinery::replication
