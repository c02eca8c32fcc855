#pragma once

#include "keyspace/types/stream.hpp"

namespace joinery::keyspace {

/// A consumer group of a stream. It borrows the stream and the name.
///
/// An entry from another site can arrive after later ones have been delivered, so one id cannot say
/// what has been. But each writer's entries arrive in order. So a group has a *cursor* for each
/// writer: a cell that takes the stamp of the last entry of that writer's that was delivered
/// anywhere. Cursors belong to one *start* of the group: its last restart, or else its first
/// creation, since sites often create the same group at once.
class Group {
 public:
  using Pending = stream_cells::Pending;
  using Progress = stream_cells::Progress;

  Group(Stream& stream, std::string_view name) : stream_(stream), name_(name) {}

  static std::vector<std::string> names_in(const Stream& stream);

  [[nodiscard]] std::string_view name() const { return name_; }

  /// Only `create` may be called otherwise.
  [[nodiscard]] bool exists() const { return start().has_value(); }

  struct Start {
    Stamp stamp;
    Progress progress;
  };

  [[nodiscard]] std::optional<Start> start() const;

  void create(const Progress& from);
  /// It delivers the entries after this id next.
  void start_at(const Progress& from);
  void destroy();

  /// With the greatest id that it has delivered.
  [[nodiscard]] Progress progress() const;
  /// About how many entries it has yet to deliver, if that can be told.
  [[nodiscard]] std::optional<std::uint64_t> lag() const;
  /// A start from which a new group would miss none of those.
  [[nodiscard]] Progress safe_start() const;

  struct NewEntry {
    StreamId id;
    Stamp stamp;
  };

  /// The first so many of them.
  [[nodiscard]] std::vector<NewEntry> new_entries(std::size_t count) const;
  [[nodiscard]] bool has_new_entries() const { return !new_entries(1).empty(); }
  /// Counts those as delivered.
  void deliver(std::span<const NewEntry> entries);

  // Pending entries.

  /// Returns whether to go on.
  using PendingVisitor = absl::FunctionRef<bool(StreamId, const Pending&)>;

  [[nodiscard]] std::size_t pending_count() const;
  [[nodiscard]] std::optional<Pending> pending(StreamId id) const;
  void visit_pending(StreamId from, PendingVisitor visit) const;
  void set_pending(StreamId id, const Pending& pending);
  /// Returns whether it was pending.
  bool acknowledge(StreamId id);

  // Consumers.

  struct Consumer {
    Milliseconds seen_at = 0;
    std::size_t pending = 0;
  };

  /// It takes a step for each pending entry.
  [[nodiscard]] std::map<std::string, Consumer> consumers() const;
  /// Nothing if there is no such consumer.
  [[nodiscard]] std::optional<Milliseconds> seen_at(std::string_view consumer) const;
  void set_seen_at(std::string_view consumer, Milliseconds time);
  /// Returns how many entries it had pending.
  std::size_t remove_consumer(std::string_view consumer);

 private:
  [[nodiscard]] const Sequence& cells() const { return stream_.cells(); }
  [[nodiscard]] std::string prefix(stream_cells::Part part) const { return prefix_of(part, name_); }
  [[nodiscard]] std::string cursor_prefix(const Stamp& start) const;
  [[nodiscard]] std::string cursor_prefix() const { return cursor_prefix(start().value().stamp); }
  void remove_all(const std::string& name_prefix);
  void remove_cursors_of(stream_cells::Part starts);

  Stream& stream_;
  std::string_view name_;
};

}  // namespace joinery::keyspace
