#pragma once

// A page's name is its cell's: the database and kind, the key, and any element. Its bytes are a
// number that says when it may leave the store, its cell's state, and for a whole key the elements.
// Stamps name their writers by this process's numbers, since no page outlives it.

#include "keyspace/delta.hpp"
#include "keyspace/paging/page_store.hpp"

namespace joinery::keyspace {

/// Replaces `name` with that of this cell's page.
void name_page(std::string& name, Db db, std::string_view key, Place place = {});

class PageWriter {
 public:
  /// `due` is a tombstone's list in the graveyard, or an expired key's deadline.
  PageWriter(std::uint64_t due, const State& state, Writers& writers);

  void add_element(Place place, const State& state);

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  void add(const State& state);

  Writers* writers_;
  RelativeTimes times_;
  std::string bytes_;
};

/// Reads a page as deltas. It borrows the page.
class PageReader {
 public:
  PageReader(const Page& page, const Writers& writers);

  [[nodiscard]] Db db() const { return db_; }
  [[nodiscard]] std::string_view key() const { return key_; }
  [[nodiscard]] std::uint64_t due() const { return due_; }

  [[nodiscard]] bool done() const { return in_.done(); }
  Delta next();

 private:
  const Writers* writers_;
  ByteReader in_;
  std::uint64_t due_;
  Db db_ = 0;
  std::string_view key_;
  Place first_place_;
  std::optional<std::uint64_t> epoch_;  // Once the first state has been read.
  RelativeTimes times_;
};

}  // namespace joinery::keyspace
