#include <joinery/detail/formats.hpp>

namespace joinery::detail {

std::string Format<GCounter>::write(const GCounter& counter) {
  Writer writer;
  std::vector<std::uint64_t> counts;
  for (const auto& [replica, count] : counter.slots_) {
    writer.bytes(1, replica.name());
    counts.push_back(count);
  }
  return writer.numbers(2, counts).take();
}

GCounter Format<GCounter>::read(Reader& reader) {
  std::vector<ReplicaId> replicas;
  while (const auto name = reader.optional_bytes(1)) {
    require(replicas.empty() || replicas.back().name() < *name, "replicas are out of order");
    replicas.emplace_back(*name);
  }
  const std::vector<std::uint64_t> counts = reader.numbers(2);
  require(counts.size() == replicas.size(), "a counter has not one count for each replica");
  GCounter counter;
  for (std::size_t i = 0; i < counts.size(); ++i) counter.grow(replicas[i], counts[i]);
  return counter;
}

namespace {

void write_unless_empty(Writer& writer, Field field, const GCounter& counter) {
  if (counter != GCounter()) writer.bytes(field, Format<GCounter>::write(counter));
}

}  // namespace

std::string Format<PnCounter>::write(const PnCounter& counter) {
  Writer writer;
  write_unless_empty(writer, 1, counter.up_);
  write_unless_empty(writer, 2, counter.down_);
  return writer.take();
}

PnCounter Format<PnCounter>::read(Reader& reader) {
  PnCounter counter;
  counter.up_ = read_message<GCounter>(reader.bytes(1));
  counter.down_ = read_message<GCounter>(reader.bytes(2));
  return counter;
}

std::string Format<BoundedCounter>::write(const BoundedCounter& counter) {
  Writer writer;
  write_unless_empty(writer, 1, counter.added_);
  write_unless_empty(writer, 2, counter.spent_);
  for (const auto& [giver, gifts] : counter.given_) {
    writer.bytes(3,
                 Writer().bytes(1, giver.name()).bytes(2, Format<GCounter>::write(gifts)).take());
  }
  return writer.take();
}

BoundedCounter Format<BoundedCounter>::read(Reader& reader) {
  BoundedCounter counter;
  counter.added_ = read_message<GCounter>(reader.bytes(1));
  counter.spent_ = read_message<GCounter>(reader.bytes(2));
  while (const auto message = reader.optional_bytes(3)) {
    Reader fields(*message);
    const ReplicaId giver = fields.bytes(1);
    require(counter.given_.would_come_last(giver), "replicas are out of order");
    auto gifts = read_message<GCounter>(fields.bytes(2));
    fields.finish();
    require(gifts != GCounter(), "a giver has given nothing");
    counter.given_[giver] = std::move(gifts);
  }
  return counter;
}

}  // namespace joinery::detail
