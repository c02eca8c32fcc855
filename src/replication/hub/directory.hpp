#pragma once

#include "replication/hub/outbox.hpp"

namespace joinery::replication::hub {

/// What the other members have said of themselves, and who is present. It does for the hub what the
/// exchange of `Hello` does for a link.
class Directory {
 public:
  struct Contact {
    RunId run = 0;
    std::uint64_t status = 0;  ///< The serial of its latest.
    std::uint64_t published = 0;
    bool withholds = false;    ///< It has paused sending to this node.
    std::string problem;       ///< Why nothing is taken from that run.
    std::string last_refusal;  ///< Why either has lately refused the other.
    Milliseconds refused_at = 0;
    Milliseconds refusal_sent_at = 0;
    std::optional<Milliseconds> heard_at;
    bool has_left = false;
    Milliseconds clock_skew = 0;
  };

  Directory(Core& core, Outbox& outbox) : core_(core), outbox_(outbox) {}

  void take(const Sender& sender, const Status& status);
  void take(const Sender& sender, const Heartbeat& beat);
  void take(const Sender& sender, const RefusalPost& post);

  /// Mails the refusal to that run of the sender, and logs it.
  void refuse(const Sender& sender, const Refusal& refusal);

  /// If this node is a newcomer, takes the generation that the statuses have for it. Lets in the
  /// unlisted nodes that have since been listed.
  void review();

  void mark_all_away();

  /// Whether it is a member whose data may be taken.
  [[nodiscard]] bool admits(const Sender& sender) const;

  [[nodiscard]] const Contact& contact_of(const std::string& name) const;
  [[nodiscard]] bool is_present(const std::string& name) const;

 private:
  std::optional<Refusal> judge(const Sender& sender, const Status& status);
  void gather_welcome(const Sender& sender, const Status& status);
  void record(const Sender& sender, const Status& status);
  void note_refusal(const std::string& name, std::string reason);
  void log_problem(std::string& last, const std::string& name, std::string text);
  void look_for_welcome();
  void retry_unlisted();

  Core& core_;
  Outbox& outbox_;
  std::map<std::string, Contact> contacts_;
  std::map<std::string, std::pair<Sender, Status>> unlisted_;  // With their last statuses.
  std::uint64_t roster_ = 0;  // The digest of the roster that does not list them.

  // For a newcomer, what all the statuses say together.
  Welcome cluster_;
  VersionVector written_;
};

}  // namespace joinery::replication::hub
