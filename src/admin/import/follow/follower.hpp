#pragma once

#include "admin/import/follow/primary_link.hpp"
#include "admin/import/follow/writes.hpp"
#include "server/clients/request_parser.hpp"

namespace joinery::admin {

/// Follows one primary for as long as the connections to it and to the target last.
class Follower : private KeySink {
 public:
  /// The target keeps its position under that name.
  Follower(FollowJob& job, const std::string& name, Target primary);

  /// For a job that is told to stop, and cannot reach its primary.
  static void disown_keys(FollowJob& job, const std::string& name);

  /// Until it is told to stop. Throws `std::invalid_argument` for what trying again would not mend.
  void run();

 private:
  struct Stopped {};

  std::string_view read_some();
  std::string read_line();
  void copy(const std::string& history);
  void follow();
  void apply_unparsed();
  std::uint64_t primarys_offset();
  void show_progress();

  bool select(int db) override;
  void take(std::span<const Piece> pieces) override;
  void take_stream(const SourceStream& stream) override;
  void count(int db, const SourceKey& key) override;

  FollowJob& job_;
  Target primary_;
  Replayer replayer_;
  FollowedWrites writes_{job_, replayer_};
  PrimaryLink link_{
      primary_, job_.import.replaces && !job_.has_begun ? FollowPosition() : replayer_.position};
  std::string unparsed_;
  server::RequestParser parser_;
  int copied_db_ = 0;
};

}  // namespace joinery::admin
