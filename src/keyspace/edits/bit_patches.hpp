#pragma once

// `SETBIT` writes a *patch*: a cell for that one bit, which overlays the key's string. So
// concurrent writes to different bits all survive. Once no concurrent write can arrive, the patches
// are *folded* into the string, which takes the stamp of the last of them.

#include "keyspace/delta.hpp"
#include "keyspace/ordered/sequence.hpp"

#include <map>

namespace joinery::keyspace {

struct BitPatch {
  std::uint32_t offset = 0;  ///< Bit 0 is the first byte's most significant.
  bool is_set = false;

  [[nodiscard]] std::string name() const {
    std::string bytes;
    append_sortable(bytes, offset);
    return bytes;
  }

  [[nodiscard]] std::string_view value() const { return is_set ? "1" : "0"; }
  [[nodiscard]] std::size_t byte() const { return offset / 8; }

  static BitPatch of(std::string_view name, std::string_view value) {
    return {ByteReader(name).sortable<std::uint32_t>(), value == "1"};
  }

  void apply_to(char& its_byte) const {
    const unsigned bit = 0x80U >> (offset % 8);
    const unsigned old = static_cast<std::uint8_t>(its_byte);
    its_byte = static_cast<char>(is_set ? old | bit : old & ~bit);
  }
};

/// The keys that have patches, each with the stamp of its latest.
class PatchedKeys {
 public:
  using Stamps = std::map<std::pair<Db, std::string>, Stamp>;

  [[nodiscard]] bool empty() const { return newer_.empty() && marked_.empty(); }

  [[nodiscard]] std::size_t bytes() const { return 128 * (newer_.size() + marked_.size()); }

  void note(Db db, std::string_view key, const Stamp& stamp) {
    Stamp& latest = newer_[{db, std::string(key)}];
    latest = std::max(latest, stamp);
  }

  /// Its patches wait for the next mark.
  void postpone(Db db, std::string_view key) {
    if (const auto marked = marked_.extract({db, std::string(key)})) note(db, key, marked.mapped());
  }

  void remove(Db db, std::string_view key) {
    for (Stamps* stamps : {&newer_, &marked_}) stamps->erase({db, std::string(key)});
  }

  /// The patches so far may be folded once tombstones that are marked now may be forgotten.
  void mark() {
    newer_.merge(marked_);
    // That leaves the keys that are in both. A patch that came later may have an earlier stamp.
    for (const auto& [key, stamp] : marked_) note(key.first, key.second, stamp);
    marked_ = std::exchange(newer_, {});
  }

  /// Empty after the last.
  Stamps::node_type take_marked() {
    return marked_.empty() ? Stamps::node_type() : marked_.extract(marked_.begin());
  }

 private:
  Stamps newer_;
  Stamps marked_;
};

}  // namespace joinery::keyspace
