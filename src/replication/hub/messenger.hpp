#pragma once

#include "replication/hub/directory.hpp"

namespace joinery::replication::hub {

/// Pub/sub through the hub's live lane. Interests go to all, and each bundle only to those that it
/// is for.
class Messenger {
 public:
  Messenger(Core& core, Outbox& outbox, const Directory& directory)
      : core_(core), outbox_(outbox), directory_(directory) {}

  void take(const Sender& sender, const InterestSum& sum);
  void take(const Sender& sender, InterestRequest request);
  void take(const Sender& sender, const Bundle& bundle);
  void take(const Sender& sender, const BundleReceipt& receipt);

  /// Lets that member, or with no name all, check what it knows of this node's interests.
  void post_sum(const std::string& to);

  /// Keeps a feed for each member that is present.
  void review(bool can_all_read);
  void step();

 private:
  void post_buckets(const std::string& to, std::uint64_t& place);

  Core& core_;
  Outbox& outbox_;
  const Directory& directory_;
  bool can_all_read_ = false;
  std::uint64_t interests_place_ = 0;
  Milliseconds next_sum_ = 0;
  std::map<std::string, BundleFeed> feeds_;
  std::map<std::string, BundleReceipt> owed_receipts_;
};

}  // namespace joinery::replication::hub
