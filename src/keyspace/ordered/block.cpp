#include "keyspace/ordered/block.hpp"

#include "keyspace/bytes.hpp"
#include "keyspace/slabs.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace joinery::keyspace {
namespace {

// A name that is as long as the model's mostly needs one byte for its two lengths. Otherwise this
// byte stands before all three.
constexpr unsigned kThreeLengths = 0xFF;
constexpr std::size_t kMiddleSizes = 8;

}  // namespace

std::size_t Block::footprint() const {
  return sizeof(Block) + capacity_for(model_name_.size()) + model_heading_.size() +
         capacity_for(bytes_.capacity()) + capacity_for(starts_.capacity() * sizeof(std::uint16_t));
}

Block::Stored Block::read(std::size_t index) const {
  const char* const start = &bytes_[starts_[index]];
  ByteReader in = ByteReader::trusting(start);
  Stored stored{};
  if (const unsigned lengths = in.byte(); lengths == kThreeLengths) {
    stored.first_bytes = in.varint();
    stored.last_bytes = in.varint();
    stored.middle = in.sized();
  } else {
    stored.first_bytes = lengths / kMiddleSizes;
    stored.middle = in.take(lengths % kMiddleSizes);
    stored.last_bytes = model_name_.size() - stored.first_bytes - stored.middle.size();
  }
  if (model_time_ != 0) {
    stored.time = model_time_ + static_cast<std::uint64_t>(unzigzag(in.varint()));
    const std::uint64_t writer = in.varint();
    stored.writer = writer / 2;
    stored.heading = writer % 2 == 0 ? std::string_view(model_heading_) : in.sized();
  }
  stored.value = in.sized();
  stored.all = {start, in.position()};
  return stored;
}

Item Block::at(std::size_t index, std::string& name) const {
  const Stored stored = read(index);
  name.assign(model_name_, 0, stored.first_bytes)
      .append(stored.middle)
      .append(model_name_, model_name_.size() - stored.last_bytes);
  return {name, stored.value, stored.time, stored.writer, stored.heading};
}

int Block::compare(std::size_t index, std::string_view name) const {
  const Stored stored = read(index);
  const std::string_view model = model_name_;
  for (const std::string_view part : {model.substr(0, stored.first_bytes), stored.middle}) {
    if (const int order = part.compare(name.substr(0, part.size())); order != 0) return order;
    name.remove_prefix(part.size());
  }
  return model.substr(model.size() - stored.last_bytes).compare(name);
}

std::size_t Block::count_before(std::string_view name) const {
  const auto indexes = std::views::iota(std::size_t{0}, size());
  return *std::ranges::partition_point(indexes,
                                       [&](std::size_t index) { return compare(index, name) < 0; });
}

void Block::insert(std::size_t index, const Item& item) {
  const std::string_view name = item.name;
  const std::string_view model = model_name_;
  const auto first =
      static_cast<std::size_t>(std::ranges::mismatch(name, model).in1 - name.begin());
  const auto last = static_cast<std::size_t>(
      std::mismatch(name.rbegin(), name.rend() - static_cast<std::ptrdiff_t>(first), model.rbegin(),
                    model.rend() - static_cast<std::ptrdiff_t>(first))
          .first -
      name.rbegin());
  const std::string_view middle = name.substr(first, name.size() - first - last);

  starts_.insert(starts_.begin() + static_cast<std::ptrdiff_t>(index),
                 static_cast<std::uint16_t>(bytes_.size()));
  std::array<char, 3 * kMaxVarint> numbers;  // NOLINT(*-member-init)
  char* out = numbers.data();
  const std::size_t lengths = (first * kMiddleSizes) + middle.size();
  if (name.size() == model.size() && middle.size() < kMiddleSizes && lengths < kThreeLengths) {
    *out++ = static_cast<char>(lengths);
  } else {
    *out++ = static_cast<char>(kThreeLengths);
    out = put_varint(put_varint(put_varint(out, first), last), middle.size());
  }
  bytes_.insert(bytes_.end(), numbers.data(), out);
  bytes_.insert(bytes_.end(), middle.begin(), middle.end());

  out = numbers.data();
  if (model_time_ != 0) {
    const auto step = static_cast<std::int64_t>(item.time - model_time_);
    const bool has_own_heading = item.heading != model_heading_;
    out = put_varint(put_varint(out, static_cast<std::uint64_t>(zigzag(step))),
                     (2 * item.writer) + (has_own_heading ? 1 : 0));
    if (has_own_heading) {
      bytes_.insert(bytes_.end(), numbers.data(), put_varint(out, item.heading.size()));
      bytes_.insert(bytes_.end(), item.heading.begin(), item.heading.end());
      out = numbers.data();
    }
  }
  bytes_.insert(bytes_.end(), numbers.data(), put_varint(out, item.value.size()));
  bytes_.insert(bytes_.end(), item.value.begin(), item.value.end());
}

void Block::erase(std::size_t index) {
  unused_ += read(index).all.size();
  starts_.erase(starts_.begin() + static_cast<std::ptrdiff_t>(index));
  if (size() > 0 && unused_ > bytes_.size() / 2 && unused_ > kFullBytes / 4)
    *this = copy_of(0, size());
}

Block Block::split(std::size_t index) {
  Block rest = copy_of(index, size());
  *this = copy_of(0, index);
  return rest;
}

void Block::take_over_from(Block& full) {
  full.bytes_.shrink_to_fit();
  if (full.size() == 1) return;
  bytes_.reserve(full.bytes_.size());
  starts_.reserve(full.size());
}

Block Block::copy_of(std::size_t begin, std::size_t end) const {
  Block copy({.name = model_name_, .time = model_time_});
  copy.model_heading_ = model_heading_;
  copy.starts_.reserve(end - begin);
  for (std::size_t index = begin; index < end; ++index) {
    const std::string_view all = read(index).all;
    copy.starts_.push_back(static_cast<std::uint16_t>(copy.bytes_.size()));
    copy.bytes_.insert(copy.bytes_.end(), all.begin(), all.end());
  }
  copy.bytes_.shrink_to_fit();
  return copy;
}

}  // namespace joinery::keyspace
