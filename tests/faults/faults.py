"""Faults to plant in the source, each with what must then fail."""

from dataclasses import dataclass


@dataclass
class Fault:
    name: str
    path: str
    right: str
    wrong: str
    test: str = ""
    simulated: bool = True
    test_path: str = "tests/replication/histories_test.cpp"


FAULTS = [
    # The two cases' faulty stages.
    Fault("clock ignores what it receives", "include/joinery/lww_register.hpp",
          "clock.observe(other.stamp_);", "(void)clock;"),
    Fault("clock is assigned what it receives", "include/joinery/lamport_clock.hpp",
          "time_ = std::max(time_, stamp.time);", "time_ = stamp.time;"),
    Fault("new epoch keeps the old state", "include/joinery/epoch.hpp",
          "State adopted;", "State adopted = state_;"),
    Fault("new state keeps the old epoch", "include/joinery/epoch.hpp",
          "Epoch(other.number_, std::move(adopted))", "Epoch(number_, std::move(adopted))"),

    # The protocol.
    Fault("sent before durable", "src/replication/sending/feed.cpp",
          "goal = site_.ledger.durable().durable;", "goal = site_.ledger.applied();"),
    Fault("acknowledged before durable", "src/replication/ledger/ledger.cpp",
          "  keyspace_.merge(batch.deltas.bytes);\n",
          "  keyspace_.merge(batch.deltas.bytes);\n"
          "  raise(durable_.durable, batch.writer, batch.head);\n"),
    Fault("a gap is passed over", "src/replication/ledger/history.cpp",
          "return Fit::early;", "return Fit::fits;"),
    Fault("nobody relays", "src/replication/replica.cpp",
          "site_.now - last->second < kRelayAfter", "true"),
    Fault("snapshot lacks the batches made meanwhile", "src/replication/sending/snapshot_stream.cpp",
          "next(copied_, end_->history.applied)", "next({}, {})"),
    Fault("snapshot ends before it is durable", "src/replication/sending/snapshot_stream.cpp",
          "ledger.durable_extent() < extent_", "false"),
    Fault("clients read half a snapshot", "src/replication/replica.hpp",
          " && !ledger().is_loading(); }", "; }"),
    Fault("forgets on acknowledgements alone", "src/replication/forgetting.cpp",
          "!covers(ledger_.applied(), round.acknowledged->applied)", "false"),
    Fault("runs are not told apart", "src/replication/ledger/history.cpp",
          "std::prev(after)->id != head.run", "false"),

    Fault("published before durable", "src/replication/hub/publisher.cpp",
          "number_in(ledger.durable().durable, ", "number_in(ledger.applied(), "),
    Fault("nobody mends what the hub has lost", "src/replication/hub/repair_requester.cpp",
          "  look();\n", ""),
    Fault("a snapshot may lack a part", "src/replication/hub/receiver.cpp",
          "part.index > staging_->next_index || is_first", "is_first"),
    Fault("a piece may count twice", "src/replication/hub/pieces.cpp",
          "found->second.bytes.size() != head.offset", "false",
          "APieceThatComesTwiceDoesNotStandInForAnother", simulated=False,
          test_path="tests/replication/pieces_test.cpp"),

    # The guards against the histories that break simpler designs.
    Fault("forgets during a checkpoint", "src/replication/replica.cpp",
          "is_copying = checkpoint_ || ", "is_copying = ",
          "NothingIsForgottenDuringACheckpoint"),
    Fault("checkpoint closes before the journal is durable", "src/replication/replica.cpp",
          "ledger().durable_extent() < checkpoint_->closing.replay_to", "false",
          "ACheckpointHoldsNoWriteThatTheJournalLacks"),
    Fault("acknowledgements ignore the member list", "src/replication/membership/reports.cpp",
          "ack->roster == ledger_.roster_digest()", "true",
          "AnAcknowledgementCountsOnlyUnderTheSameMemberList", simulated=False),
    Fault("a newcomer does not wait", "src/replication/site.cpp",
          "reports.agreeing_ack_of(peer.writer) != nullptr", "!peer.name.empty()",
          "ANewcomerWaitsUntilEveryMemberKnowsOfIt", simulated=False),
    Fault("forgets while a snapshot is in flight", "src/replication/replica.cpp",
          "!is_copying && !is_taking_snapshot()", "!is_copying",
          "ASnapshotInFlightDoesNotBringADeletedKeyBack", simulated=False),
    Fault("keeps no vector of what is forgotten", "src/replication/forgetting.cpp",
          "ledger_.forget(round.batches);", "",
          "AMemberRestoredFromBeforeAForgottenDeletionIsStopped", simulated=False),
    Fault("checkpoint lacks the clock", "src/replication/ledger/ledger.cpp",
          "keyspace_.clock().observe({.time = restored.clock});", "",
          "TheClockOutlivesTheTombstonesThatRaisedIt", simulated=False),
    Fault("each member leaves expiry to another", "src/replication/replica.cpp",
          "peers.front().name < site_.settings.name", "peers.front().name != site_.settings.name",
          "OneMemberWritesEachExpiryAndAnotherOnceThatIsRetired"),
    Fault("a write keeps a dead key's deadline", "src/keyspace/key.cpp",
          "} else if (own().deadline.value()) {", "} else if (false) {",
          "ADeadlineDoesNotReturnWithTheKeysNextLife", simulated=False),
    Fault("a slot has 64 bits", "src/keyspace/key.cpp",
          "slot.total = slot.total + amount;",
          "slot.total.whole = std::int64_t((slot.total + amount).whole);",
          "ASlotDoesNotWrapHoweverFarItSwings", simulated=False),
    Fault("follows any wall clock", "src/keyspace/wall_clock.hpp",
          "std::min(wall, anchor_->time + elapsed + (elapsed / kSlew))", "wall",
          "AWallClockThatJumpsAYearHoldsNothingBack"),
]
