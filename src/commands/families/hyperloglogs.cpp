#include "commands/table.hpp"
#include "keyspace/types/hyperloglog.hpp"

namespace joinery::commands {
namespace {

namespace sketch = keyspace::sketch;
using keyspace::HyperLogLog;

constexpr const char* kNotHyperLogLog = "WRONGTYPE Key is not a valid HyperLogLog string value.";
constexpr const char* kCorruptHyperLogLog = "INVALIDOBJ Corrupted HLL object detected";

// Returns whether it has changed the key.
bool raise_registers(const Call& call, std::vector<sketch::Raise> raises) {
  Key key = call.key(1, Kind::string);
  HyperLogLog counter(key);
  require(counter.is_valid(), kNotHyperLogLog);
  require(counter.keep_higher(raises), kCorruptHyperLogLog);
  if (raises.empty() && key.exists()) return false;
  counter.raise(raises);
  return true;
}

sketch::Registers union_of_keys(const Call& call) {
  sketch::Registers registers{};
  for (std::size_t at = 1; at < call.size(); ++at) {
    Key key = call.key(at, Kind::string);
    const HyperLogLog counter(key);
    require(counter.is_valid(), kNotHyperLogLog);
    require(counter.add_to(registers), kCorruptHyperLogLog);
  }
  return registers;
}

void notify_added(const Call& call) {
  call.keyspace.events().tell({EventClass::string, "pfadd"}, call.session.db, call[1]);
}

void add_to_estimate(Call& call) {
  std::vector<sketch::Raise> raises;
  for (const std::string_view element : call.words.subspan(2))
    raises.push_back(sketch::raise_for(element));
  const bool has_changed = raise_registers(call, std::move(raises));
  if (has_changed) notify_added(call);
  call.reply.integer(has_changed);
}

void get_estimate(Call& call) { call.reply.integer(sketch::estimate(union_of_keys(call))); }

void merge_estimates(Call& call) {
  const sketch::Registers registers = union_of_keys(call);
  std::vector<sketch::Raise> raises;
  for (std::uint16_t index = 0; index < sketch::kRegisters; ++index) {
    if (registers[index] != 0) raises.push_back({index, registers[index]});
  }
  raise_registers(call, std::move(raises));
  notify_added(call);
  call.reply.ok();
}

}  // namespace

Family hyperloglog_commands() {
  static constexpr Keys kMerged{{{{kRW | kAccess | kInsert, 1, 1}, {kRO | kAccess, 2, -1}}}};
  static constexpr auto kCommands = std::to_array<Command>({
      {"pfadd", -2, add_to_estimate, kGrows | kLevelTwo | kFast, one_key(kRW | kInsert)},
      {"pfcount", -2, get_estimate, kReads, all_keys(kRW | kAccess)},
      {"pfmerge", -2, merge_estimates, kGrows | kLevelTwo, kMerged},
  });
  return {kCommands, Category::hyperloglog};
}

}  // namespace joinery::commands
