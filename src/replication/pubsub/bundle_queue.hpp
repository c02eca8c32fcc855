#pragma once

#include "replication/format/messages.hpp"

#include <deque>
#include <memory>

namespace joinery::replication {

/// A bundle with its own bytes.
struct KeptBundle {
  /// Throws `DecodeError`.
  KeptBundle(const Bundle& original, keyspace::Milliseconds now)
      : bundle(original), bytes(original.messages.bytes), made_at(now) {
    bundle.messages = {bytes};
    for (keyspace::ByteReader in(bytes); !in.done(); in.sized(), in.sized()) ++messages;
  }

  KeptBundle(const KeptBundle&) = delete;
  KeptBundle& operator=(const KeptBundle&) = delete;

  Bundle bundle;
  std::string bytes;
  keyspace::Milliseconds made_at;
  std::size_t messages = 0;
};

/// Bundles that wait, up to a limit of size and one of time. It counts the messages that it drops.
class BundleQueue {
 public:
  static constexpr std::size_t kMaxBytes = std::size_t{32} << 20U;
  static constexpr keyspace::Milliseconds kMaxWait = 60'000;

  explicit BundleQueue(std::uint64_t& dropped) : dropped_(dropped) {}
  BundleQueue(const BundleQueue&) = delete;
  BundleQueue& operator=(const BundleQueue&) = delete;

  ~BundleQueue() {
    while (!waiting_.empty()) dropped_ += pop()->messages;
  }

  void push(const std::shared_ptr<const KeptBundle>& kept) {
    if (bytes_ + size_of(*kept) > kMaxBytes) {
      dropped_ += kept->messages;
      return;
    }
    bytes_ += size_of(*kept);
    waiting_.push_back(kept);
  }

  /// Null if none is left.
  const Bundle* front(keyspace::Milliseconds now) {
    while (!waiting_.empty() && now - waiting_.front()->made_at > kMaxWait)
      dropped_ += pop()->messages;
    return waiting_.empty() ? nullptr : &waiting_.front()->bundle;
  }

  std::shared_ptr<const KeptBundle> pop() {
    std::shared_ptr<const KeptBundle> first = std::move(waiting_.front());
    waiting_.pop_front();
    bytes_ -= size_of(*first);
    return first;
  }

 private:
  static std::size_t size_of(const KeptBundle& kept) { return sizeof(kept) + kept.bytes.size(); }

  std::uint64_t& dropped_;
  std::deque<std::shared_ptr<const KeptBundle>> waiting_;
  std::size_t bytes_ = 0;
};

}  // namespace joinery::replication
