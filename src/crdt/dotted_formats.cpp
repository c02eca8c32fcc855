#include <joinery/detail/dotted_formats.hpp>

namespace joinery::detail {
namespace {

std::uint64_t checked_sum(std::uint64_t a, std::uint64_t b) {
  require(a + b >= a, "a dot's counter is past 2^64 - 1");
  return a + b;
}

CounterSet unpack_runs(std::span<const std::uint64_t> steps) {
  require(!steps.empty() && steps.size() % 2 == 0, "a replica's runs are not pairs of numbers");
  CounterSet counters;
  for (std::size_t i = 0; i < steps.size(); i += 2) {
    require(steps[i + 1] > 0, "a run is empty");
    const std::uint64_t before = checked_sum(counters.highest(), steps[i]);
    counters.insert({.first = before + 1, .last = checked_sum(before, steps[i + 1])});
  }
  return counters;
}

}  // namespace

std::string ContextFormat::write(const CausalContext& context) {
  Writer writer;
  for (const auto& [replica, counters] : context.counters_) {
    std::vector<std::uint64_t> steps;
    std::uint64_t reached = 0;
    counters.for_each_run([&](Run run) {
      steps.insert(steps.end(), {run.first - 1 - reached, run.last - run.first + 1});
      reached = run.last;
    });
    writer.bytes(1, Writer().bytes(1, replica.name()).numbers(2, steps).take());
  }
  return writer.take();
}

CausalContext ContextFormat::read(std::string_view message) {
  CausalContext context;
  Reader reader(message);
  while (const auto entry = reader.optional_bytes(1)) {
    Reader fields(*entry);
    const ReplicaId replica = fields.bytes(1);
    require(context.counters_.would_come_last(replica), "replicas are out of order");
    context.counters_[replica] = unpack_runs(fields.numbers(2));
    fields.finish();
  }
  reader.finish();
  return context;
}

std::vector<std::uint64_t> ContextFormat::pack(std::span<const Dot> dots) const {
  std::vector<std::uint64_t> steps;
  const auto* replica = context_.counters_.begin();
  std::uint64_t counter = 0;
  for (const Dot& dot : dots) {
    const auto* next = context_.counters_.find(dot.replica);
    if (next != replica) counter = 0;
    steps.insert(steps.end(), {static_cast<std::uint64_t>(next - replica), dot.counter - counter});
    replica = next;
    counter = dot.counter;
  }
  return steps;
}

std::vector<Dot> ContextFormat::unpack(std::span<const std::uint64_t> steps) {
  require(steps.size() % 2 == 0, "dots are not pairs of numbers");
  unpacked_.resize(context_.counters_.size());
  std::vector<Dot> dots;
  std::uint64_t replica = 0;
  std::uint64_t counter = 0;
  for (std::size_t i = 0; i < steps.size(); i += 2) {
    require(steps[i] < unpacked_.size() - replica, "a dot names a replica that is not listed");
    replica += steps[i];
    counter = checked_sum(steps[i] == 0 ? counter : 0, steps[i + 1]);
    const auto& [name, seen] = context_.counters_.begin()[replica];
    require(seen.contains(counter), "a dot is not in the context");
    require(unpacked_[replica].insert({.first = counter, .last = counter}), "a dot is repeated");
    dots.push_back({.replica = name, .counter = counter});
  }
  return dots;
}

std::string Format<Summary>::write(const Summary& summary) {
  Writer writer;
  writer.bytes(1, ContextFormat::write(summary.seen_));
  writer.bytes(2, ContextFormat::write(summary.removed_));
  if (summary.deleted_.size() > 0) writer.bytes(3, ContextFormat::write(summary.deleted_));
  return writer.take();
}

Summary Format<Summary>::read(Reader& reader) {
  Summary summary;
  summary.seen_ = ContextFormat::read(reader.bytes(1));
  summary.removed_ = ContextFormat::read(reader.bytes(2));
  summary.deleted_ = ContextFormat::read(reader.bytes(3));
  return summary;
}

}  // namespace joinery::detail
