"""Faults to plant in the source, each with what must then fail."""

from dataclasses import dataclass


@dataclass
class Fault:
    """`wrong` takes the place of `right`, which occurs once in the file at `path`.

    In a .cpp file of src/replication, both are whole expressions, or whole statements that end in
    a semicolon, so that switches.py can choose between them while the program runs.
    """

    name: str
    path: str
    right: str
    wrong: str
    test: str = ""  # The scripted test that must fail.
    simulated: bool = True  # The simulator must find it too.
    quick: bool = False  # It does so within its first few dozen seeds.
    part: str = "replication"  # The folder of tests that has the scripted one.


def scripted(name, file, right, wrong, test):
    """One in src/replication that only its scripted test has to find."""
    return Fault(name, f"src/replication/{file}", right, wrong, test, simulated=False)


def in_keyspace(name, file, right, wrong, test, simulated=False):
    return Fault(name, f"src/keyspace/{file}", right, wrong, test, simulated)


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
          "core_.ledger.durable().durable", "core_.ledger.applied()", quick=True),
    Fault("acknowledged before durable", "src/replication/ledger/ledger.cpp",
          "return append(batch, entry);",
          "const Position at = append(batch, entry);"
          "raise(durable_.durable, batch.writer, batch.head); return at;", quick=True),
    Fault("a gap is passed over", "src/replication/ledger/history.cpp",
          "return Fit::early;", "return Fit::fits;", quick=True),
    Fault("nobody relays", "src/replication/links/link_set.cpp",
          "core_.env.listening_time() - *last_up < kRelayAfter", "true",
          "ALivingMemberIsRelayedWithItsSkew"),
    Fault("snapshot lacks the batches made meanwhile",
          "src/replication/sending/snapshot_stream.cpp",
          "ledger.index().next(pin_.copied(), end_.history.applied)", "std::nullopt",
          "AreLoadedInSlicesFromASnapshotToo"),
    Fault("snapshot ends before it is durable", "src/replication/sending/snapshot_stream.cpp",
          "ledger.durable_extent() < extent_", "false"),
    Fault("clients read half a snapshot", "src/replication/replica.hpp",
          " && !ledger().is_loading(); }", "; }"),
    Fault("forgets on acknowledgements alone", "src/replication/forgetting.cpp",
          "!covers(ledger_.applied(), round.acknowledged->applied)", "false"),
    Fault("runs are not told apart", "src/replication/ledger/history.cpp",
          "std::prev(after)->id != head.run", "false", "AHistoryKeepsOnlyAWritersLatestRuns"),
    Fault("a batch that the disk has yet to give is skipped", "src/replication/sending/feed.cpp",
          "if (entry == nullptr) return std::nullopt;",
          "if (entry == nullptr) return held_[next->writer].number = next->number, std::nullopt;",
          quick=True),

    # The hub.
    Fault("published before durable", "src/replication/hub/publisher.cpp",
          "ledger.durable().durable", "ledger.applied()", quick=True),
    Fault("nobody repairs what the hub has lost", "src/replication/hub/repair_requester.cpp",
          "  look();", ";", "AreAppliedASliceAtATimeOnceTheGapIsRepaired", quick=True),
    Fault("a snapshot may lack a part", "src/replication/hub/receiver.cpp",
          "part.index > staging_->next_index", "false"),
    scripted("a piece may count twice", "hub/pieces.cpp",
             "found->second.bytes.size() != head.offset", "false",
             "APieceThatComesTwiceDoesNotStandInForAnother"),

    # The guards against the histories that break simpler designs.
    Fault("forgets during a checkpoint", "src/replication/replica.hpp",
          "checkpoint_ || core_.retention.has_pins()", "core_.retention.has_pins()",
          "NothingIsForgottenDuringACheckpoint"),
    Fault("checkpoint closes before the journal is durable", "src/replication/replica.cpp",
          "ledger().durable_extent() < checkpoint_->closing.replay_to", "false",
          "ACheckpointHoldsNoWriteThatTheJournalLacks"),
    scripted("acknowledgements ignore the member list", "membership/reports.cpp",
             "ack->roster == ledger_.roster_digest()", "true",
             "AnAcknowledgementCountsOnlyUnderTheSameMemberList"),
    scripted("a newcomer does not wait", "sending/feed.cpp",
             "core_.reports.is_roster_agreed()", "true", "ANewcomerWaitsUntilEveryMemberKnowsOfIt"),
    scripted("forgets while a snapshot is in flight", "replica.cpp",
             "is_copying() || ledger().is_taking_snapshot()", "is_copying()",
             "ASnapshotInFlightDoesNotBringADeletedKeyBack"),
    scripted("keeps no vector of what is forgotten", "forgetting.cpp",
             "ledger_.forget(round.batches);", ";",
             "AMemberRestoredFromBeforeAForgottenDeletionIsStopped"),
    scripted("checkpoint lacks the clock", "ledger/ledger.cpp",
             "keyspace_.clock().observe({.time = restored.clock});", ";",
             "TheClockOutlivesTheTombstonesThatRaisedIt"),
    Fault("each member leaves expiry to another", "src/replication/replica.cpp",
          "core_.env.name() < peers.front().name", "false",
          "OneMemberWritesEachExpiryAndAnotherOnceThatIsRetired"),
    Fault("expiry does not wait for the members", "src/replication/replica.cpp",
          "keys.expire(horizon_)", "keys.expire(INT64_MAX)", quick=True),
    Fault("a write keeps a dead key's deadline", "src/keyspace/key.cpp",
          "!stored_.has_content() && own().deadline.value()", "false",
          "ADeadlineDoesNotReturnWithTheKeysNextLife", simulated=False),
    Fault("a slot has 64 bits", "src/keyspace/key.cpp",
          "slot.total = slot.total + amount;",
          "slot.total.whole = std::int64_t((slot.total + amount).whole);",
          "ASlotDoesNotWrapHoweverFarItSwings", simulated=False),
    Fault("follows any wall clock", "src/engine/wall_clock.hpp",
          "std::min(wall, latest)", "wall",
          "AWallClockThatJumpsAYearHoldsNothingBack"),
    Fault("time steps back", "src/engine/wall_clock.hpp",
          "std::max(earliest, std::min(wall, latest))", "std::min(wall, latest)",
          "AnExpiredKeyStaysAwayWhenTheClockStepsBack", simulated=False, part="engine"),

    # Long jobs in the keyspace.
    Fault("a collection being rebuilt misses a merge", "src/keyspace/stored_key.cpp",
          "left->merge(place, cell, context);", "(void)left;",
          "GiveWhatMergingAtOnceGives", simulated=False, part="keyspace"),
    Fault("a flush spares keys that are new", "src/keyspace/stored_key.cpp",
          "database_.doomed->keys.add(db_, name_, state_.number());", "(void)0;",
          "AFlushTakesEffectAtOnceAndSparesNoKeyWrittenWhileItWasPrepared", simulated=False,
          part="keyspace"),

    # Large batches.
    scripted("a large batch is merged at once", "receiving/arrival.cpp",
             "deltas().size() > env.slice_bytes()", "false",
             "AreNotAcknowledgedWhileTheyAreRead"),
    scripted("a batch is taken during another's merge", "receiving/arrival.cpp",
             "keyspace_.is_merging()", "false", "AreNotHurriedByOtherBatchesOrABackup"),
    scripted("a snapshot is read during a merge", "sending/snapshot_stream.cpp",
             "core_.env.keyspace().is_merging()", "false",
             "AreNotHurriedByOtherBatchesOrABackup"),
    scripted("forgets during a merge", "replica.cpp",
             "!is_ready() || core_.env.keyspace().is_merging()", "!is_ready()",
             "AreMergedBeforeATombstoneThatBeatsThemIsForgotten"),
    scripted("a large chunk is loaded at once", "ledger/ledger.cpp",
             "deltas.size() > slice_bytes", "false", "AreLoadedInSlicesFromASnapshotToo"),
    scripted("the hub's queue outlives its sender", "hub/receiver.cpp",
             "core_.self.is_halted() || !directory_.admits(sender)", "false",
             "AreDroppedIfTheirSenderIsRetiredWhileTheyAreRead"),
    scripted("the hub's queue is applied at once", "hub/receiver.cpp",
             "bytes_this_turn_ >= core_.env.settings().slice_bytes", "false",
             "AreAppliedASliceAtATimeOnceTheGapIsRepaired"),

    # What the journal keeps.
    scripted("a snapshot is not followed to its end", "sending/snapshot_stream.cpp",
             "pin_.hand_over_to(peer);", ";", "TwoMembersTakeTurnsToLoadEachOthersSnapshots"),
    scripted("a snapshot earns no more journal", "sending/snapshot_stream.cpp",
             "pin_.note_sent(deltas.size());", ";",
             "OneSnapshotIsEnoughIfTheLinkIsFasterThanTheWrites"),
    scripted("a present peer keeps no more journal", "sending/retention.cpp",
             "claim.extra_bytes += data_bytes;", ";",
             "APresentPeerMayFallBehindByTheSizeOfTheData"),
    scripted("young batches are dropped", "ledger/batch_index.cpp",
             "location.arrived > limits.claimed_since", "false",
             "ABatchLargerThanTheJournalReachesAPresentPeerAsABatch"),
    scripted("a claim has no limit", "ledger/batch_index.cpp",
             "behind - limits.bytes <= claim.extra_bytes", "true",
             "TheOperatorIsToldIfTheWritesAreFasterAndTheJournalStaysBounded"),
    scripted("nothing is kept for the hub", "hub/hub.cpp",
             "return publisher_.published();", "return std::nullopt;",
             "ABatchLargerThanTheJournalReachesTheHubForAPeerThatIsAway"),
    scripted("old batches keep abandoned chunks on disk", "ledger/ledger.cpp",
             "index_.add_waste(staged_bytes_);", ";",
             "AbandonedChunksLeaveTheDiskBeforeTheNextSnapshotBegins"),
    scripted("the next snapshot leaves no time for a checkpoint", "receiving/intake.cpp",
             "!wants_checkpoint()", "true",
             "AbandonedChunksLeaveTheDiskBeforeTheNextSnapshotBegins"),
    scripted("runs are kept without limit", "ledger/history.cpp",
             "runs.size() > wire::kMaxElements", "false", "AHistoryKeepsOnlyAWritersLatestRuns"),

    # What is said of peers.
    scripted("a busy peer is dropped", "links/link.cpp",
             "feed_ ? kDroppedAfter : kSilentAfter", "kSilentAfter", "ABusyPeerKeepsItsLink"),
    Fault("a long turn counts as silence", "src/replication/environment.hpp",
          "std::clamp<Milliseconds>(now - now_, 0, kLongestTurn)", "now - now_",
          "AMembersOwnLongTurnIsNotItsPeersSilence", simulated=False),
    scripted("any relayed report is a sign of life", "membership/reports.cpp",
             "time_of(report) - heard->in_step_since >= kProofOfLife", "true",
             "ADeadMembersLastReportsOnTwoLinksAreNoSignOfLife"),
    scripted("a report has the time of the last write", "ledger/ledger.cpp",
             "if (is_all_durable()) durable_time_ = keyspace_.now();", ";",
             "AWriteAfterAnIdleHourDoesNotLookLikeASkew"),
    scripted("acknowledgements are recorded only at the end", "replica.cpp",
             "now - shared_recorded_at_ >= kSharedInterval", "false",
             "WhatTheyHoldIsOnDiskWithinASecondAndCostsNothingWhileIdle"),

    # Levels.
    scripted("the level rises past an older program", "membership/levels.cpp",
             "traits_of(run).top_level < top()", "false", "OnlyAnOperatorRaisesAnOldCluster"),
    scripted("the level rises under two member lists", "membership/levels.cpp",
             "reports_.agreeing_ack_of(peer.writer) == nullptr", "false",
             "ALevelDoesNotRiseWhileAMemberMayKnowOfAnother"),
    scripted("a founder raises before it has heard from all", "membership/levels.cpp",
             "reports_.is_roster_agreed()", "true", "NewFoundersRaiseNobody"),
    scripted("a stranger raises an old cluster", "membership/refusals.cpp",
             "high.level > low.level", "false", "ANodeThatBeganAloneDoesNotRaiseAnOldCluster"),
    scripted("the folder is not raised", "ledger/ledger.cpp",
             "journal_.raise_level(its_level);", ";", "Version2IsReadWholeAndRaisesTheFolder"),
    scripted("a checkpoint lacks the level", "ledger/ledger.cpp",
             "observe_level(header);", ";", "TheLevelOutlivesTheJournal"),

    # Coming back.
    scripted("ready with batches lacking", "catch_up.cpp",
             "progress.batches_lacking != 0 || hub_place", "false",
             "AMemberIsNotCaughtUpWhileItReadsWhatItsPeerHasDeleted"),
    scripted("ready before any peer is heard", "catch_up.cpp",
             "now - *began_at_ < kTimeToBeHeard", "false",
             "AMemberThatReachesNobodyIsCaughtUpAfterAFewSeconds"),
    scripted("never ready beside a paused peer", "catch_up.cpp",
             "now - progressed_at_ > kLongestStall", "false",
             "AMemberGivesUpOnAPeerThatWithholdsItsWrites"),
    scripted("nothing is kept during another's snapshot", "sending/retention.cpp",
             "for_after_snapshots.push_back(std::move(claim));", ";",
             "AMemberTakesOneSnapshotWhileAllItsPeersWrite"),
    scripted("all load at once", "receiving/intake.cpp", "!intake_.is_another_loading()", "true",
             "TwoMembersTakeTurnsToLoadEachOthersSnapshots"),

    # Paging.
    in_keyspace("a merge leaves pages on disk", "keyspace.cpp",
                "if (pager_.is_in_use()) pager_.page_in(delta);", "",
                "ATombstoneOnDiskBeatsAnOlderWrite", simulated=True),
    in_keyspace("a merge leaves an element's tombstone on disk", "paging/pager.cpp",
                "if (may_need_tombstone(delta)) page_in(delta.db, delta.key, delta.place);", "",
                "AnElementsTombstoneStillCounts", simulated=True),
    in_keyspace("a local write leaves its key on disk", "key.cpp",
                "  page_in();\n  write({}, overwrite(", "  write({}, overwrite(",
                "ALocalWriteIsInTheEpochOfTheTombstoneOnDisk"),
    in_keyspace("an epoch is forgotten with its page", "paging/sweeper.cpp",
                "state.number() != 0 || ", "", "AnEpochOutlivesItsTombstone"),
    in_keyspace("a checkpoint lacks what is on disk", "snapshot.cpp",
                "if (shelf->is_in_use) scans_.push_back(shelf->store->scan());", "(void)shelf;",
                "ATombstoneThatComesBackAfterACheckpointSurvivesACrash", simulated=True),
    in_keyspace("a snapshot lacks what comes back meanwhile", "paging/pager.cpp",
                "snapshots_.push_back(pages);", "",
                "ASnapshotHasATombstoneThatComesBackWhileItReadsMemory"),
    in_keyspace("a key that is still read is paged out", "paging/page_out.cpp",
                "key.is_live() || ", "", "AnExpiredKeyKeepsAFieldThatIsStampedPastItsDeadline"),
    in_keyspace("a copy outlives a write to its key", "paging/pager.cpp",
                "copied_->second == key) copied_.reset();", "false) copied_.reset();",
                "AWriteWhileALargeKeyIsBeingCopiedIsNotLost"),
    in_keyspace("a flush spares keys on disk", "flusher.cpp",
                " && pager_.expired_in(db) == 0)", ")", "AFlushDeletesExpiredKeysThatAreOnDisk"),
    in_keyspace("a flush in a script spares keys on disk", "keyspace.cpp",
                "sweeper_.finish_flushing(db, now());", "", "AFlushInAScriptDeletesThemToo"),
    in_keyspace("--max-dormant deletes every expired key", "paging/sweeper.cpp",
                "end_of_oldest(bytes - goal)", "end_of_oldest(bytes)",
                "PastItsLimitTheOldestExpiredKeysAreDeletedForReal"),
    Fault("expiry on disk does not wait for the members", "src/replication/replica.cpp",
          "may_sweep ? horizon_ : 0", "may_sweep ? INT64_MAX : 0",
          "ALargeKeyGoesAndComesBackWhole"),
    Fault("full memory expires keys early", "src/engine/memory_limit.cpp",
          "freed = free_dormant(outlook);",
          "keyspace_.expire(INT64_MAX); freed = free_dormant(outlook);",
          "MemoryPressureDoesNotDeleteAKeyThatAnotherSiteHasRenewed"),
    Fault("a page's checksum is not checked", "src/storage/paging/page_table.cpp",
          'throw Corruption(located("a checksum is wrong"));', "{}",
          "DamageIsNeverTakenForAPageThatIsNotThere", simulated=False, part="storage"),

    # Deadlines and deletions.
    in_keyspace("a write carries no deadline", "key.cpp",
                "deadline && context_.level > Level::one", "false",
                "AWriteKeepsItsDeadlineThroughADeletionThatItHadNotSeen", simulated=True),
    in_keyspace("a carried deadline undoes a renewal", "deadline.hpp",
                "is_deleted && carried.stamp.time != 0", "carried.stamp.time != 0", "",
                simulated=True),
    in_keyspace("a new life clears what it has not seen", "deadline.cpp",
                "delta.carried = {in_full(*this).stamp};", "",
                "AWriteKeepsItsDeadlineThoughAnotherSiteEmptiesTheKeyLater", simulated=True),

    # Eviction.
    in_keyspace("an eviction is stamped now", "key.cpp", "stored_.latest_stamp(), {}",
                "context_.clock.tick(), {}", "AWriteThatTheEvictorHadNotSeenSurvives"),
    in_keyspace("an eviction clears the deadline", "key.cpp",
                "state_of(epoch(), {.base = Assembler::lww<std::string_view>("
                "stored_.latest_stamp(), {})})", "overwrite(epoch(), stored_.latest_stamp())",
                "ACountThatSurvivesKeepsItsDeadline"),
    in_keyspace("a volatile policy takes any key", "eviction/evictor.cpp",
                "is_volatile ? database.expiring :", "is_volatile && false ? 0 :",
                "AVolatilePolicyTakesOnlyKeysWithDeadlinesAndThenRefuses"),
    in_keyspace("late keys are evicted by local use", "eviction/lateness.hpp",
                "written_at < older_mark_", "false", "APartitionNeitherFillsTheMemoryNorEmpties"),
    scripted("reads are not shared", "shared_reads.cpp",
             "env_.keyspace().merge_reads(reads.keys.bytes);", ";",
             "AKeyThatIsHotAtAnotherSiteStays"),
    scripted("reads wait behind the backlog", "links/link.cpp",
             "reads_place_ < reads_kept_at_first_", "false", "HotKeysOfEachSideOutliveAHealedCut"),
    scripted("reads are not relayed", "shared_reads.cpp", "!env_.settings().has_hub", "false",
             "AKeyThatIsOftenReadBeyondARelayStays"),
]
