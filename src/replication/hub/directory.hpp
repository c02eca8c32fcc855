#pragma once

#include "replication/hub/outbox.hpp"

namespace joinery::replication::hub {

/// What the other members have said of themselves, and who is there now. It does for a hub what the
/// handshake does for a link.
class Directory {
 public:
  struct Contact {
    RunId run = 0;
    std::uint64_t status = 0;  ///< Its serial.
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

  Directory(Site& site, Outbox& outbox) : site_(site), outbox_(outbox) {}

  /// Another member's.
  void take(const Sender& sender, const Status& status);
  void take(const Sender& sender, const Heartbeat& beat);
  void take(const Sender& sender, const RefusalPost& post);

  /// Tells that run of the sender, and the operator.
  void refuse(const Sender& sender, const Refusal& refusal);

  /// A newcomer takes the member that the statuses so far keep for it, if they do; and
  /// strangers who have since been listed are let in.
  void review();

  void lose_sight_of_all();

  /// Whether it is a member whose data may be taken.
  [[nodiscard]] bool admits(const Sender& sender) const;

  [[nodiscard]] const Contact& contact_of(const std::string& name) const;
  [[nodiscard]] bool is_there(const std::string& name) const;

 private:
  std::optional<Refusal> admit(const Sender& sender, const Status& status);
  void record(const Sender& sender, const Status& status);
  void note_refusal(const std::string& name, std::string reason);
  void note(std::string& said, const std::string& name, std::string text);
  void look_for_welcome();
  void retry_strangers();

  Site& site_;
  Outbox& outbox_;
  std::map<std::string, Contact> contacts_;
  std::map<std::string, std::pair<Sender, Status>> strangers_;  // A later status may list them.
  std::uint64_t roster_ = 0;  // The digest of the list by which they are strangers.

  // For a newcomer, what all the statuses say together.
  Welcome cluster_;
  VersionVector written_;
};

}  // namespace joinery::replication::hub
