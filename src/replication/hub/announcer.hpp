#pragma once

#include "replication/hub/outbox.hpp"

namespace joinery::replication::hub {

/// Posts this node's status and heartbeats, and answers requests for its status.
class Announcer {
 public:
  Announcer(Core& core, Outbox& outbox) : core_(core), outbox_(outbox) {}

  /// This node has just reached the hub, or the hub no longer has its status.
  void start_over();

  /// Posts its status again before long.
  void renew();

  void step(const Bookmark& bookmark);

  /// Posts its last status, and then that it is leaving.
  void take_leave(const Bookmark& bookmark);

  void take(const std::string& asker, const StatusRequest& request);

  /// Tells one member, or with no name all, that this node is present.
  void beat(const std::string& to, Heartbeat beat = {});

 private:
  // One member's requests. The oldest is kept, or a stream of them would put every answer off.
  struct Asked {
    VersionVector oldest;
    VersionVector latest;
  };

  Status status(const Bookmark& bookmark);
  void post_status(const Bookmark& bookmark);
  void answer(const Bookmark& bookmark);

  Core& core_;
  Outbox& outbox_;
  std::optional<Status> posted_;
  Milliseconds posted_at_ = 0;
  std::optional<Milliseconds> news_due_;
  Milliseconds next_beat_ = 0;
  std::map<std::string, Asked> asked_;
};

}  // namespace joinery::replication::hub
