#pragma once

#include "replication/environment.hpp"
#include "replication/ledger/ledger.hpp"
#include "replication/pubsub/bundle_queue.hpp"

namespace joinery::replication {

class BundleFeed;

/// Carries published messages between members. They are not journalled. Each arrives at most once,
/// in its member's order, and only after the writes that its member had made before it.
class Publications {
 public:
  Publications(const Environment& env, const Ledger& ledger) : env_(env), ledger_(ledger) {}

  void publish(const std::set<ReplicaId>& to, std::string_view topic, std::string_view payload);
  /// Hands what has been published to the feeds. Not in the middle of a transaction, whose later
  /// writes its messages have to wait for.
  void send_off();

  /// Throws `DecodeError`.
  void take(const Bundle& bundle);

  /// Shows some of the messages whose turn has come. Returns whether more are left.
  bool deliver(absl::FunctionRef<void(std::string_view topic, std::string_view payload)> visit);

  /// How many messages this node has given up sending to a peer, or waiting to deliver.
  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }

 private:
  friend class BundleFeed;

  struct Latest {
    std::uint64_t serial = 0;
    Milliseconds at = 0;
  };

  void offer(const std::shared_ptr<const KeptBundle>& kept);

  const Environment& env_;
  const Ledger& ledger_;
  std::uint64_t dropped_ = 0;

  std::vector<std::pair<std::set<ReplicaId>, std::string>> unsent_;  // Addressees and messages.
  std::size_t unsent_bytes_ = 0;
  std::uint64_t serial_ = 0;
  std::vector<BundleFeed*> feeds_;

  std::map<RunId, Latest> latest_;
  std::map<ReplicaId, BundleQueue> arrived_;
};

/// The bundles for one peer. It keeps so few on their way that a slow line stays free for batches.
class BundleFeed {
 public:
  using Test = std::function<bool(const Bundle&)>;

  BundleFeed(Publications& publications, Test is_wanted);
  BundleFeed(const BundleFeed&) = delete;
  BundleFeed& operator=(const BundleFeed&) = delete;
  ~BundleFeed() { std::erase(publications_.feeds_, this); }

  /// Null if there is nothing to send for now.
  std::shared_ptr<const KeptBundle> next();
  void take(const BundleReceipt& receipt);

  /// For a carrier that may lose a bundle or its receipt.
  void give_up_on_overdue();

 private:
  friend class Publications;

  static constexpr std::size_t kFirstWindow = 32'768;

  struct Sent {
    BundleReceipt receipt;
    std::size_t bytes = 0;
    Milliseconds at = 0;
  };

  Publications& publications_;
  Test is_wanted_;
  BundleQueue waiting_{publications_.dropped_};
  std::deque<Sent> sent_;
  std::size_t sent_bytes_ = 0;
  std::size_t window_ = kFirstWindow;
  Milliseconds quickest_receipt_ = INT64_MAX;
};

}  // namespace joinery::replication
