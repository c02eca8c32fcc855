#pragma once

#include "replication/hub/outbox.hpp"

namespace joinery::replication::hub {

/// Keeps the others up to date on this node: its status, that it is there, and what they have
/// asked.
class Announcer {
 public:
  Announcer(Site& site, Outbox& outbox) : site_(site), outbox_(outbox) {}

  /// It has just reached the hub, or the hub no longer has its status.
  void start_over();

  /// Posts its status again before long.
  void renew();

  void step(const Bookmark& bookmark);

  /// Its last status, and then that it is leaving.
  void take_leave(const Bookmark& bookmark);

  void take(const std::string& asker, const StatusRequest& question);

  /// Tells one member, or with no name all, that this one is there.
  void beat(const std::string& to, Heartbeat beat = {});

 private:
  // The oldest is kept, or a stream of questions would put every answer off.
  struct Asked {
    VersionVector oldest;
    VersionVector latest;
  };

  Status status(const Bookmark& bookmark);
  void post_status(const Bookmark& bookmark);
  void answer(const Bookmark& bookmark);

  Site& site_;
  Outbox& outbox_;
  std::optional<Status> posted_;
  Milliseconds posted_at_ = 0;
  std::optional<Milliseconds> news_due_;
  Milliseconds next_beat_ = 0;
  std::map<std::string, Asked> asked_;
};

}  // namespace joinery::replication::hub
