#include "keyspace/record.hpp"

#include <algorithm>
#include <bit>

namespace joinery::keyspace {
namespace {

struct WholeTimes {
  static char* put(char* out, std::uint64_t time) {
    std::memcpy(out, &time, sizeof(time));
    return out + sizeof(time);
  }
  static std::uint64_t take(ByteReader& in) {
    std::uint64_t time = 0;
    std::memcpy(&time, in.take(sizeof(time)).begin(), sizeof(time));
    return time;
  }
};
constexpr WholeTimes kWholeTimes;

std::size_t varint_size(std::size_t number) { return (std::bit_width(number | 1U) + 6) / 7; }

}  // namespace

State Record::state(const Writers& writers, std::size_t* size) const {
  ByteReader in = ByteReader::trusting(packed());
  State state = unpack(in, writers, kWholeTimes);
  if (size != nullptr) *size = static_cast<std::size_t>(in.position() - bytes_);
  return state;
}

PackedRecord::PackedRecord(std::string_view name, Collection* collections, const State& state,
                           Writers& writers, std::optional<Rating> rating)
    : name_(name),
      collections_(collections),
      rating_(rating),
      packed_(state, writers, kWholeTimes),
      size_(varint_size(name.size() * Record::kNameUnit) + name.size() +
            (rating ? sizeof(Rating) : 0) + (collections == nullptr ? 0 : sizeof(void*)) +
            packed_.size()) {}

void PackedRecord::write(char* place) const {
  // The value goes first, since the rest may cover where it was.
  const std::string_view value = packed_.value();
  char* const tail = place + size_ - packed_.tail().size();
  if (tail - value.size() != value.begin())
    std::memmove(tail - value.size(), value.begin(), value.size());
  std::ranges::copy(packed_.tail(), tail);

  char* out = put_varint(place, (name_.size() * Record::kNameUnit) +
                                    (collections_ == nullptr ? 0 : Record::kHasCollections) +
                                    (rating_ ? Record::kHasRating : 0));
  if (out != name_.data()) std::ranges::copy(name_, out);
  out += name_.size();
  if (collections_ != nullptr) {
    std::memcpy(out, static_cast<const void*>(&collections_), sizeof(void*));
    out += sizeof(void*);
  }
  if (rating_)
    out = std::ranges::copy(std::bit_cast<std::array<char, sizeof(Rating)>>(*rating_), out).out;
  std::ranges::copy(packed_.head(), out);
}

std::size_t capacity_for(std::size_t size) {
  const std::size_t step = std::max<std::size_t>(16, std::bit_floor(size) / 4);
  return (size + step - 1) & ~(step - 1);
}

}  // namespace joinery::keyspace
