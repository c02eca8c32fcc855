#include "keyspace/paging/page.hpp"

#include "keyspace/packing.hpp"

namespace joinery::keyspace {

void name_page(std::string& name, Db db, std::string_view key, Place place) {
  name.assign(1, static_cast<char>(db + (static_cast<unsigned>(place.kind) * kDatabases)));
  if (!place.is_own()) append_varint(name, key.size());
  name.append(key).append(place.element);
}

PageWriter::PageWriter(std::uint64_t due, const State& state, Writers& writers)
    : writers_(&writers) {
  append_varint(bytes_, due);
  add(state);
}

void PageWriter::add_element(Place place, const State& state) {
  bytes_ += static_cast<char>(place.kind);
  append_sized(bytes_, place.element);
  add(state);
}

void PageWriter::add(const State& state) {
  const Packed packed(state, *writers_, times_);
  bytes_.append(packed.head()).append(packed.value()).append(packed.tail());
}

PageReader::PageReader(const Page& page, const Writers& writers)
    : writers_(&writers), in_(page.bytes), due_(in_.varint()) {
  ByteReader name(page.name);
  const unsigned first = name.byte();
  db_ = static_cast<Db>(first % kDatabases);
  first_place_.kind = static_cast<Kind>(first / kDatabases);
  key_ = first_place_.is_own() ? name.rest() : name.sized();
  first_place_.element = name.rest();
}

Delta PageReader::next() {
  const Place place = epoch_ ? Place{static_cast<Kind>(in_.byte()), in_.sized()} : first_place_;
  Delta delta{.db = db_, .key = key_, .place = place, .state = unpack(in_, *writers_, times_)};
  if (!epoch_) epoch_ = delta.state.number();
  detail::Assembler::renumber(delta.state, *epoch_);
  return delta;
}

}  // namespace joinery::keyspace
