// Any bytes are refused as a HyperLogLog, or give registers that survive being written again.

#include "keyspace/types/sketch.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace sketch = joinery::keyspace::sketch;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  sketch::Registers registers{};
  if (sketch::is_value(input) && !sketch::is_value(sketch::united(input, input))) std::abort();
  if (!sketch::is_hyperloglog(input)) return 0;

  const auto index = static_cast<std::uint16_t>(size * 37 % sketch::kRegisters);
  const bool is_whole = sketch::unite_with_text(registers, input);
  if (sketch::register_in_text(input, index) !=
      (is_whole ? std::optional(registers[index]) : std::nullopt))
    std::abort();
  sketch::Registers again{};
  if (!sketch::unite_with_text(again, sketch::text_of(registers)) || again != registers)
    std::abort();
  sketch::estimate(registers);
  return 0;
}
