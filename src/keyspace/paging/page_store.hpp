#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace joinery::keyspace {

/// Dormant cells on disk: one tombstone, or one whole key. page.hpp has its format.
struct Page {
  std::string name;
  std::string bytes;
};

/// Where pages wait. It is scratch: it starts empty, and checkpoints hold its cells too.
///
/// Only `take` and `wait` may wait for the disk. Whatever else is not ready is read in the
/// background, and the owner then gives the keyspace another turn.
class PageStore {
 public:
  enum class Room : std::uint8_t {
    ready,
    busy,     ///< It will be ready soon.
    failing,  ///< The disk takes no more. What was put can still be read.
  };

  struct Size {
    std::size_t pages = 0;
    std::uint64_t bytes = 0;       ///< Of their names and contents.
    std::size_t filter_bytes = 0;  ///< The memory that keeps most misses off the disk.
  };

  /// The pages that there were when it began, whatever has happened to them since.
  class Scan {
   public:
    virtual ~Scan() = default;
    /// A few more, or none at the end. Nothing if they have yet to be read.
    virtual std::optional<std::vector<Page>> next() = 0;
  };

  virtual ~PageStore() = default;

  /// Once it is ready, it takes a slice of puts.
  virtual Room room() = 0;
  /// `may_replace` says that there may be a page of this name already.
  virtual void put(std::string_view name, std::string_view bytes, bool may_replace) = 0;

  /// The page's size, or 0 if there is none, once `take` would not wait. Until then, nothing.
  virtual std::optional<std::size_t> prepare(std::string_view name) = 0;
  /// Removes the page and returns its bytes.
  virtual std::optional<std::string> take(std::string_view name) = 0;

  virtual std::unique_ptr<Scan> scan() = 0;
  /// Drops every page, and frees the disk.
  virtual void clear() = 0;

  /// Call it each turn. Returns whether a read or a merge has ended, so that some job may go on.
  virtual bool poll() = 0;
  /// Whether some `prepare` is waiting for the disk.
  [[nodiscard]] virtual bool is_reading() const = 0;
  /// Waits until the background work has got somewhere.
  virtual void wait() = 0;

  [[nodiscard]] virtual Size size() const = 0;
  /// Why it is failing, if it is.
  [[nodiscard]] virtual std::optional<std::string> failure() const = 0;
};

/// Tombstones and expired keys leave at different times, so each have a store of their own.
struct PageStores {
  PageStore* tombstones = nullptr;
  PageStore* expired = nullptr;
};

}  // namespace joinery::keyspace
