#include "keyspace/record.hpp"

#include <algorithm>
#include <bit>

namespace joinery::keyspace {
namespace {

struct UnnamedWriters {
  ReplicaId operator[](std::size_t /*number*/) const { return {}; }
};

// Such a record always has room to point to collections, or each bit patch would move its value.
constexpr std::size_t kLongValue = 2048;

std::size_t varint_size(std::size_t number) { return (std::bit_width(number | 1U) + 6) / 7; }

}  // namespace

char* RecordTimes::put(char* out, std::uint64_t time) const {
  if (base != 0) return RelativeTimes{base}.put(out, time);
  std::memcpy(out, &time, sizeof(time));
  return out + sizeof(time);
}

std::uint64_t RecordTimes::take(ByteReader& in) const {
  if (base != 0) return RelativeTimes{base}.take(in);
  std::uint64_t time = 0;
  std::memcpy(&time, in.take(sizeof(time)).begin(), sizeof(time));
  return time;
}

State Record::state(const Writers& writers, std::size_t* size, RecordTimes times) const {
  ByteReader in = ByteReader::trusting(packed());
  State state = unpack(in, writers, times);
  if (size != nullptr) *size = static_cast<std::size_t>(in.position() - bytes_);
  return state;
}

std::size_t Record::size() const {
  ByteReader in = ByteReader::trusting(packed());
  const RecordTimes whole;
  unpack(in, UnnamedWriters(), whole);
  return static_cast<std::size_t>(in.position() - bytes_);
}

PackedRecord::PackedRecord(std::string_view name, Collection* collections, const State& state,
                           Writers& writers, const std::optional<Rating>& rating, RecordTimes times)
    : name_(name),
      collections_(collections),
      has_pointer_(collections != nullptr ||
                   state.state().cell.base.value().value_or("").size() >= kLongValue),
      rating_(rating),
      packed_(state, writers, times),
      size_(varint_size(name.size() * Record::kNameUnit) + name.size() +
            (rating ? sizeof(Rating) : 0) + (has_pointer_ ? sizeof(void*) : 0) + packed_.size()) {}

void PackedRecord::pad(std::size_t zeros) {
  size_ -= packed_.size();
  packed_.declare_size(packed_.value().size() + zeros);
  size_ += packed_.size() + zeros;
  zeros_ = zeros;
}

void PackedRecord::write(char* place) const {
  // The value goes first, since the rest may cover where it was.
  const std::string_view value = packed_.value();
  char* const tail = place + size_ - packed_.tail().size();
  char* const value_place = tail - zeros_ - value.size();
  if (value_place != value.begin()) std::memmove(value_place, value.begin(), value.size());
  if (zeros_ != 0) std::fill(tail - zeros_, tail, 0);
  std::ranges::copy(packed_.tail(), tail);

  char* out = put_varint(place, (name_.size() * Record::kNameUnit) +
                                    (has_pointer_ ? Record::kHasCollections : 0) +
                                    (rating_ ? Record::kHasRating : 0));
  if (out != name_.data()) std::ranges::copy(name_, out);
  out += name_.size();
  if (has_pointer_) {
    std::memcpy(out, static_cast<const void*>(&collections_), sizeof(void*));
    out += sizeof(void*);
  }
  if (rating_)
    out = std::ranges::copy(std::bit_cast<std::array<char, sizeof(Rating)>>(*rating_), out).out;
  std::ranges::copy(packed_.head(), out);
}

}  // namespace joinery::keyspace
