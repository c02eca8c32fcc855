#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::keyspace {

/// A cell of an ordered kind that exists. It borrows its bytes.
struct Item {
  std::string_view name;
  std::string_view value;
  std::uint64_t time = 0;  ///< Of its stamp, or 0 if its name gives that.
  std::size_t writer = 0;  ///< By its number in `Writers`.
  /// What comes before the value, and is mostly the same as for its neighbours.
  std::string_view heading = {};
};

/// A few hundred neighbouring items of a `Sequence`, or one large one.
///
/// Neighbours have nearly the same name, time and heading, so an item keeps only how it differs
/// from the first that the block had. Each can be read, added or removed without touching the
/// others.
class Block {
 public:
  explicit Block(const Item& first)
      : model_name_(first.name),
        model_heading_(needs_its_own(first) ? "" : first.heading),
        model_time_(first.time) {}

  static bool needs_its_own(const Item& item) {
    return item.name.size() + item.heading.size() + item.value.size() >= kFullBytes;
  }

  [[nodiscard]] std::size_t size() const { return starts_.size(); }
  [[nodiscard]] bool is_full() const { return size() >= kFullItems || bytes_.size() >= kFullBytes; }
  [[nodiscard]] std::size_t footprint() const;

  /// The result borrows its name from `name`.
  [[nodiscard]] Item at(std::size_t index, std::string& name) const;
  [[nodiscard]] std::string_view value_at(std::size_t index) const { return read(index).value; }

  /// As `strcmp`, of that item's name and this one.
  [[nodiscard]] int compare(std::size_t index, std::string_view name) const;
  [[nodiscard]] std::size_t count_before(std::string_view name) const;

  /// It must not be full, and the item must borrow nothing from it.
  void insert(std::size_t index, const Item& item);
  void erase(std::size_t index);

  /// Takes out the items from this one on.
  Block split(std::size_t index);

  /// For a full block, beside which this one is begun.
  void take_over_from(Block& full);

 private:
  static constexpr std::size_t kFullItems = 256;
  static constexpr std::size_t kFullBytes = 8192;

  // The name is the model's first bytes, then `middle`, and then the model's last bytes.
  struct Stored {
    std::size_t first_bytes;
    std::string_view middle;
    std::size_t last_bytes;
    std::string_view value;
    std::uint64_t time;
    std::size_t writer;
    std::string_view heading;
    std::string_view all;
  };

  [[nodiscard]] Stored read(std::size_t index) const;
  [[nodiscard]] Block copy_of(std::size_t begin, std::size_t end) const;

  std::string model_name_;
  std::string model_heading_;
  std::uint64_t model_time_;
  std::vector<char> bytes_;            // The items in the order in which they came.
  std::vector<std::uint16_t> starts_;  // Of the items, in order of name.
  std::size_t unused_ = 0;             // The bytes of those that have been erased.
};

}  // namespace joinery::keyspace
