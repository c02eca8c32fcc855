#include "storage/keys.hpp"

#include "keyspace/bytes.hpp"
#include "storage/error.hpp"

#include <boost/endian/conversion.hpp>

namespace joinery::storage {

std::string key_of(std::uint64_t number) {
  std::string key(sizeof(number), '\0');
  boost::endian::store_big_u64(reinterpret_cast<unsigned char*>(key.data()), number);
  return key;
}

std::uint64_t number_in(std::string_view key) {
  if (key.size() < sizeof(std::uint64_t))
    throw Corruption("Corruption: a record's key is too short");
  return boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(key.data()));
}

std::string closing_record(const Checkpoint& checkpoint) {
  std::string record;
  for (const std::uint64_t number :
       {checkpoint.replay_from, checkpoint.replay_to, checkpoint.chunks, checkpoint.bytes}) {
    keyspace::append_varint(record, number);
  }
  return record + checkpoint.header;
}

Checkpoint read_closing_record(std::uint64_t number, std::string_view record) {
  keyspace::ByteReader in(record);
  return {.number = number,
          .replay_from = in.varint(),
          .replay_to = in.varint(),
          .chunks = in.varint(),
          .bytes = in.varint(),
          .header = std::string(in.rest())};
}

}  // namespace joinery::storage
