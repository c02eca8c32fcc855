#include <joinery/detail/wire.hpp>

#include <protozero/pbf_reader.hpp>

#include <cstring>
#include <limits>

namespace joinery::detail {
namespace {

using protozero::pbf_wire_type;

constexpr std::uint32_t tag_of(Field field, pbf_wire_type type) {
  return (field << 3U) | static_cast<std::uint32_t>(type);
}

constexpr std::uint64_t kVersion = 1;
constexpr char kChecksumTag = tag_of(3, pbf_wire_type::fixed32);
constexpr std::size_t kChecksumFieldSize = 5;
constexpr std::size_t kMaxMessageSize = std::numeric_limits<std::int32_t>::max();

thread_local int decode_depth = 0;

// Gives `read` the next field, and passes it, if that field has the number and type.
template <class Read>
void take_field(std::string_view& rest, Field field, pbf_wire_type type, Read read) try {
  protozero::pbf_reader reader(rest.data(), rest.size());
  if (!reader.next() || reader.tag() != field || reader.wire_type() != type) return;
  read(reader);
  rest.remove_prefix(rest.size() - reader.length());
} catch (const protozero::exception& error) {
  throw DecodeError(std::string("the bytes are not valid protobuf: ") + error.what());
}

std::size_t checked_size(std::size_t size) {
  if (size > kMaxMessageSize) throw std::length_error("cannot encode more than 2 GiB");
  return size;
}

}  // namespace

Writer& Writer::number(Field field, std::uint64_t value) {
  if (value == 0) return *this;
  varint(tag_of(field, pbf_wire_type::varint));
  varint(value);
  return *this;
}

Writer& Writer::numbers(Field field, std::span<const std::uint64_t> values) {
  if (values.empty()) return *this;
  const std::size_t start = open(field);
  for (const std::uint64_t value : values) varint(value);
  close(start);
  return *this;
}

Writer& Writer::bytes(Field field, std::string_view value) {
  varint(tag_of(field, pbf_wire_type::length_delimited));
  varint(checked_size(value.size()));
  append(value);
  return *this;
}

// It leaves one byte for the length, which is enough for a delta.
std::size_t Writer::open(Field field) {
  varint(tag_of(field, pbf_wire_type::length_delimited));
  varint(0);
  return message_.size();
}

void Writer::close(std::size_t start) {
  const std::size_t size = message_.size() - start;
  if (size < 0x80) {
    message_[start - 1] = static_cast<char>(size);
  } else {
    message_.replace(start - 1, 1, encode_varint(checked_size(size)));
  }
}

EnvelopeWriter::EnvelopeWriter() {
  message_.reserve(55);
  state_start_ = number(1, kVersion).open(2);
}

std::string EnvelopeWriter::seal() {
  close(state_start_);
  varint(kChecksumTag);
  const std::uint32_t sum = checksum({message_.data(), message_.size() - 1});
  append({reinterpret_cast<const char*>(&sum), sizeof(sum)});
  return take();
}

std::uint64_t Reader::number(Field field) {
  std::uint64_t value = 0;
  take_field(rest_, field, pbf_wire_type::varint,
             [&](protozero::pbf_reader& reader) { value = reader.get_uint64(); });
  return value;
}

std::vector<std::uint64_t> Reader::numbers(Field field) {
  std::vector<std::uint64_t> values;
  take_field(rest_, field, pbf_wire_type::length_delimited, [&](protozero::pbf_reader& reader) {
    for (const std::uint64_t value : reader.get_packed_uint64()) values.push_back(value);
  });
  return values;
}

std::optional<std::string_view> Reader::optional_bytes(Field field) {
  std::optional<std::string_view> value;
  take_field(rest_, field, pbf_wire_type::length_delimited, [&](protozero::pbf_reader& reader) {
    const protozero::data_view view = reader.get_view();
    value.emplace(view.data(), view.size());
  });
  return value;
}

std::string_view Reader::only(Field field, std::string_view type) {
  const std::optional<std::string_view> member = optional_bytes(field);
  if (!member) throw DecodeError("the bytes hold another type than " + std::string(type));
  finish();
  return *member;
}

void Reader::finish() const {
  require(rest_.empty(), "a field is unknown, repeated or out of order");
}

void refuse(const char* cause) { throw DecodeError(cause); }

std::string seal(std::string_view state) {
  EnvelopeWriter envelope;
  envelope.append(state);
  return envelope.seal();
}

bool has_checksum(std::string_view envelope) {
  if (envelope.size() < kChecksumFieldSize) return false;
  const std::size_t covered = envelope.size() - kChecksumFieldSize;
  std::uint32_t sum = 0;
  std::memcpy(&sum, &envelope[covered + 1], sizeof(sum));
  return envelope[covered] == kChecksumTag && sum == checksum(envelope.substr(0, covered));
}

std::string_view unseal(std::string_view envelope, std::size_t limit) {
  if (envelope.size() > limit) {
    throw DecodeError(std::to_string(envelope.size()) + " bytes are more than the limit of " +
                      std::to_string(limit) + "; pass a larger one to decode");
  }
  require(envelope.size() >= kChecksumFieldSize, "the bytes are truncated");
  require(has_checksum(envelope),
          "the checksum does not match: the bytes are truncated, corrupt or not Joinery's");
  Reader reader(envelope.substr(0, envelope.size() - kChecksumFieldSize));
  if (const std::uint64_t version = reader.number(1); version != kVersion) {
    throw DecodeError("the bytes are of format version " + std::to_string(version) +
                      ", and this Joinery reads version " + std::to_string(kVersion));
  }
  return reader.only(2, "a state");
}

DecodeDepth::DecodeDepth() {
  require(decode_depth < kLimit, "states are nested in values more than 64 deep");
  ++decode_depth;
}

DecodeDepth::~DecodeDepth() { --decode_depth; }

std::string encode_varint(std::uint64_t number) {
  Writer bytes;
  bytes.varint(number);
  return bytes.take();
}

std::uint64_t take_varint(std::string_view& bytes) try {
  const char* next = bytes.data();
  const std::uint64_t number = protozero::decode_varint(&next, next + bytes.size());
  bytes.remove_prefix(static_cast<std::size_t>(next - bytes.data()));
  return number;
} catch (const protozero::exception&) {
  throw DecodeError("an integer is not a varint");
}

std::uint64_t decode_varint(std::string_view bytes) {
  const std::uint64_t number = take_varint(bytes);
  require(bytes.empty(), "an integer is followed by other bytes");
  return number;
}

}  // namespace joinery::detail
