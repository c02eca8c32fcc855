#pragma once

#include "admin/import/follow/primary_link.hpp"
#include "admin/import/follow/writes.hpp"
#include "server/clients/request_parser.hpp"

namespace joinery::admin {

/// Follows one primary for as long as the connections to it and to the target last.
class Follower : private KeySink {
 public:
  /// What outlasts a connection.
  struct Job {
    std::size_t number;
    std::string name;  ///< Under which the target keeps its position.
    FollowScope scope;
    FollowReports& reports;
    const std::atomic<bool>& has_another_failed;
    Import::Totals totals;
    bool owns_keys = false;
  };

  Follower(Job& job, Target primary);

  /// Until it is told to stop. Throws `std::invalid_argument` for what trying again would not mend.
  void run();

 private:
  struct Stopped {};

  std::string_view read_some();
  std::string read_line();
  void copy();
  void follow();
  void apply_unparsed();
  std::uint64_t primarys_offset();
  void show_progress();

  bool select(int db) override;
  void take(std::span<const Piece> pieces) override;
  void take_stream(const SourceStream& stream) override;
  void count(int db, const SourceKey& key) override;

  Job& job_;
  Target primary_;
  Replayer replayer_;
  FollowedWrites writes_{job_.scope, replayer_, job_.reports};
  PrimaryLink link_{primary_, replayer_.position};
  std::string unparsed_;
  server::RequestParser parser_;
  int copied_db_ = 0;
};

}  // namespace joinery::admin
