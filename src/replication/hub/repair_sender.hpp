#pragma once

#include "replication/hub/directory.hpp"
#include "replication/sending/feed.hpp"

namespace joinery::replication::hub {

/// Mails other members what they have asked for, or what an operator pushes: batches from the
/// journal, or a snapshot.
///
/// A member that is present sets the pace with receipts. For one that is away, the whole repair is
/// mailed at once and waits on the hub.
class RepairSender {
 public:
  RepairSender(Core& core, Outbox& outbox, const Directory& directory)
      : core_(core), outbox_(outbox), directory_(directory) {}

  void take(const Sender& sender, const RepairRequest& request);
  void take(const Sender& sender, const RepairReceipt& receipt);

  /// Takes up the pushes, and drops repairs that have stalled or are no longer needed.
  void review();

  /// Mails one part, and returns whether there was any.
  bool step();

  [[nodiscard]] bool is_empty() const { return repairs_.empty(); }
  void clear() { repairs_.clear(); }
  [[nodiscard]] bool is_sending_snapshot_to(const std::string& name) const;

 private:
  struct Repair {
    Repair(Core& core, const std::string& name, RunId its_run, const RepairRequest& request,
           std::uint64_t its_number)
        : feed(core, name, request.is_joining, request.held),
          generation(core.ledger.member_state().roster.members.at(name).generation),
          run(its_run),
          number(its_number) {}

    Feed feed;
    std::uint64_t generation;
    RunId run;
    std::uint64_t number;
    std::uint64_t parts = 0;
    bool is_withdrawn = false;  // Its snapshot was withdrawn. The member will ask again.
    std::size_t bytes_since_asking = 0;
    std::deque<std::uint64_t> awaited;  // The parts that want receipts.
    Milliseconds waiting_since = 0;
  };

  Repair& begin(const std::string& name, RunId run, const RepairRequest& request);
  bool advance(const std::string& name, Repair& repair);

  Core& core_;
  Outbox& outbox_;
  const Directory& directory_;
  std::map<std::string, Repair> repairs_;
  std::uint64_t last_number_ = 0;
  std::string last_served_;
  Milliseconds next_push_ = 0;
  std::map<std::string, Milliseconds> pushed_;  // Until when each push that was taken up lasts.
};

}  // namespace joinery::replication::hub
