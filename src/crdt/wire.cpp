#include <joinery/detail/wire.hpp>

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <array>
#include <cstring>
#include <limits>

namespace joinery::detail {
namespace {

using protozero::pbf_wire_type;

constexpr std::uint64_t kVersion = 1;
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

std::array<char, kChecksumFieldSize> checksum_field(std::string_view covered) {
  std::array<char, kChecksumFieldSize> field{(3 << 3) | static_cast<char>(pbf_wire_type::fixed32)};
  const std::uint32_t sum = checksum(covered);
  std::memcpy(&field[1], &sum, sizeof(sum));
  return field;
}

}  // namespace

Writer& Writer::number(Field field, std::uint64_t value) {
  if (value != 0) protozero::pbf_writer(message_).add_uint64(field, value);
  return *this;
}

Writer& Writer::numbers(Field field, std::span<const std::uint64_t> values) {
  std::string packed;
  for (const std::uint64_t value : values) protozero::add_varint_to_buffer(&packed, value);
  return packed.empty() ? *this : bytes(field, packed);
}

Writer& Writer::bytes(Field field, std::string_view value) {
  if (value.size() > kMaxMessageSize) throw std::length_error("cannot encode more than 2 GiB");
  protozero::pbf_writer(message_).add_bytes(field, value.data(), value.size());
  return *this;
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

std::string seal(std::string_view state) {
  if (state.size() > kMaxMessageSize) throw std::length_error("cannot encode more than 2 GiB");
  std::string envelope;
  envelope.reserve(state.size() + 16);
  protozero::pbf_writer writer(envelope);
  writer.add_uint64(1, kVersion);
  writer.add_bytes(2, state.data(), state.size());
  envelope.append(checksum_field(envelope).data(), kChecksumFieldSize);
  return envelope;
}

bool has_checksum(std::string_view envelope) {
  if (envelope.size() < kChecksumFieldSize) return false;
  const auto field = checksum_field(envelope.substr(0, envelope.size() - kChecksumFieldSize));
  return envelope.ends_with({field.data(), field.size()});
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
  std::string bytes;
  protozero::add_varint_to_buffer(&bytes, number);
  return bytes;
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
